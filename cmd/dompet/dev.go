package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"strconv"
	"time"

	"dompet/auth"
	"dompet/ledger"
	"dompet/store"
	"dompet/wallet"
)

var operator = auth.Caller{Subject: "operator", Role: auth.Admin}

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

// prepareDev keeps a gateway that prints admin tokens off the network.
func (c *serveCommand) prepareDev() error {
	for _, address := range []string{c.Listen, cmp.Or(c.MetricsListen, c.Listen)} {
		if host, _, _ := net.SplitHostPort(address); host != "localhost" && !net.ParseIP(host).IsLoopback() {
			return fmt.Errorf("--dev listens only on a loopback address such as 127.0.0.1:8080, not on %q", address)
		}
	}
	c.JWTSecret = cmp.Or(c.JWTSecret, rand.Text()+rand.Text())
	return nil
}

func (c *serveCommand) startDemo(ctx context.Context, wallets *wallet.Service, address net.Addr) error {
	if err := seed(ctx, wallets); err != nil {
		return fmt.Errorf("seed the demo wallets: %w", err)
	}
	links := []byte("\nDompet is running. These links are signed in for a day:\n")
	for _, link := range []struct {
		label, path string
		as          auth.Caller
	}{
		{"Budi's wallets", "/", auth.Caller{Subject: "budi"}},
		{"Siti's wallets", "/", auth.Caller{Subject: "siti"}},
		{"The operator's console", "/", operator},
		{"GraphiQL as Budi", "/playground", auth.Caller{Subject: "budi"}},
		{"GraphiQL as the operator", "/playground", operator},
	} {
		token, err := auth.Sign(c.JWTSecret, link.as.Subject, link.as.Role, 24*time.Hour)
		if err != nil {
			return err
		}
		links = fmt.Appendf(links, "\n%s\n  http://%s%s#token=%s\n", link.label, address, link.path, token)
	}
	_, err := fmt.Printf("%s\n", links)
	return err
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
	var requests []wallet.PostRequest
	for i, line := range demoHistory {
		move := ledger.Movement(demoWallet(line.from, false), demoWallet(line.to, true), line.asset, ledger.Decimal(line.amount))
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

func demoWallet(owner string, receiving bool) *ledger.WalletRef {
	if owner == "" {
		return nil
	}
	return &ledger.WalletRef{Owner: owner, OpenIfMissing: receiving}
}
