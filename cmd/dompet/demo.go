package main

import (
	"context"
	"strconv"
	"time"

	"dompet/auth"
	"dompet/ledger"
	"dompet/store"
	"dompet/wallet"
)

var (
	operator = auth.Caller{Subject: "operator", Role: auth.Admin}
	budi     = auth.Caller{Subject: "budi"}
)

var demoAssets = []ledger.AssetDefinition{
	{Code: "POINTS", Name: new("Loyalty points"), OwnersMayTransfer: new(true)},
	{Code: "SWORD", Name: new("Iron sword"), OwnersMayTransfer: new(true)},
}

// demoHistory has an empty from for money that comes in, and an empty to for money that leaves.
var demoHistory = []struct{ from, to, amount, asset, memo string }{
	{"", "budi", "2500000", "IDR", "Top-up by bank transfer"},
	{"", "siti", "1750000", "IDR", "Top-up by bank transfer"},
	{"", "warung", "500000", "IDR", "Opening balance"},
	{"", "budi", "1000", "POINTS", "Welcome bonus"},
	{"", "siti", "1000", "POINTS", "Welcome bonus"},
	{"", "budi", "3", "SWORD", "Quest reward"},
	{"budi", "warung", "35000", "IDR", "Nasi goreng"},
	{"siti", "warung", "18000", "IDR", "Kopi susu"},
	{"", "budi", "35", "POINTS", "Points for lunch"},
	{"budi", "siti", "240000", "IDR", "My half of the train tickets"},
	{"budi", "siti", "1", "SWORD", "For the next raid"},
	{"siti", "budi", "75000", "IDR", "Cinema"},
	{"budi", "", "500", "POINTS", "Redeemed for a voucher"},
	{"budi", "", "300000", "IDR", "Cash withdrawal"},
	{"", "budi", "450000", "IDR", "Sold a bicycle"},
	{"warung", "", "400000", "IDR", "Payout to the bank"},
}

// seed leaves a store that has any wallet alone, so demo money never lands among real money.
func seed(ctx context.Context, wallets *wallet.Service) error {
	existing, err := wallets.Wallets(ctx, operator, nil, nil, store.Paging{First: 1})
	if err != nil || len(existing.Items) > 0 {
		return err
	}
	for _, asset := range demoAssets {
		if _, err := wallets.DefineAsset(ctx, operator, asset); err != nil {
			return err
		}
	}
	if err := seedHistory(ctx, wallets); err != nil {
		return err
	}
	return seedPromises(ctx, wallets)
}

func seedHistory(ctx context.Context, wallets *wallet.Service) error {
	var requests []wallet.PostRequest
	for i, line := range demoHistory {
		move := demoMove(line.from, line.to, line.amount, line.asset)
		if move.To != nil {
			move.To.OpenIfMissing = true
		}
		requests = append(requests, wallet.PostRequest{Key: "demo-" + strconv.Itoa(i), Moves: []ledger.Move{move}, Note: ledger.Note{Memo: line.memo}})
	}
	answers, err := wallets.PostMany(ctx, operator, requests)
	for _, answer := range answers {
		if answer.Refusal != nil {
			return answer.Refusal
		}
	}
	return err
}

// seedPromises gives Budi a pending hold, and a standing order that begins next month.
func seedPromises(ctx context.Context, wallets *wallet.Service) error {
	_, err := wallets.PlaceHold(ctx, budi, wallet.HoldRequest{
		Key: "demo-hold", Move: demoMove("budi", "warung", "150000", "IDR"), Note: ledger.Note{Memo: "Catering for Saturday"},
	})
	if err != nil {
		return err
	}
	year, month, _ := clock().UTC().Date()
	_, err = wallets.CreateSchedule(ctx, budi, "demo-schedule", ledger.Plan{
		Moves:    []ledger.Move{demoMove("budi", "siti", "175000", "IDR")},
		Start:    time.Date(year, month+1, 1, 0, 0, 0, 0, time.UTC).Format(time.DateOnly) + "T09:00",
		TimeZone: "Asia/Jakarta",
		Repeat:   &ledger.Repeat{Every: 1, Unit: ledger.Month},
		Note:     ledger.Note{Memo: "My half of the internet bill"},
	})
	return err
}

func demoMove(from, to, amount, asset string) ledger.Move {
	return ledger.Movement(ledger.OwnerRef(from), ledger.OwnerRef(to), asset, ledger.Decimal(amount))
}
