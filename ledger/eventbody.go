package ledger

import (
	"encoding/json"
	"strings"
)

// Body returns the JSON that webhooks send for the event. The types in this file are a promise to receivers:
// GraphQL's field names, with assets as codes and related objects as ids.
func (e Event) Body() string {
	name := strings.ToLower(string(e.Type))
	last := strings.LastIndexByte(name, '_')
	body, _ := json.Marshal(struct { // Nothing in it can fail to encode.
		Type      string `json:"type"`
		Timestamp string `json:"timestamp"`
		Data      any    `json:"data"`
	}{name[:last] + "." + name[last+1:], e.At.String(), e.data()})
	return string(body)
}

func (e Event) data() any {
	switch {
	case e.Transaction != nil:
		return transactionBodyOf(e.Transaction, e.Entries)
	case e.Hold != nil:
		return holdBodyOf(e.Hold)
	case e.Wallet != nil:
		return walletBodyOf(e.Wallet)
	default:
		return runBodyOf(e.Run)
	}
}

type transactionBody struct {
	ID   string    `json:"id"`
	Legs []legBody `json:"legs"`
	noteBody
	CreatedAt      string      `json:"createdAt"`
	CreatedBy      *string     `json:"createdBy"`
	IdempotencyKey *string     `json:"idempotencyKey"`
	Schedule       *string     `json:"schedule"`
	Entries        []entryBody `json:"entries"`
}

type legBody struct {
	Index    int        `json:"index"`
	Kind     LegKind    `json:"kind"`
	From     *partyBody `json:"from"`
	To       *partyBody `json:"to"`
	Asset    string     `json:"asset"`
	Amount   string     `json:"amount"`
	Refunded string     `json:"refunded"`
	Hold     *string    `json:"hold"`
	RefundOf *string    `json:"refundOf"`
}

type entryBody struct {
	WalletID     string `json:"walletId"`
	Sequence     int64  `json:"sequence"`
	Amount       string `json:"amount"`
	BalanceAfter string `json:"balanceAfter"`
}

func transactionBodyOf(t *Transaction, entries []Entry) transactionBody {
	body := transactionBody{
		ID: t.ID, noteBody: noteBodyOf(t.Note), CreatedAt: t.CreatedAt.String(),
		CreatedBy: orNull(t.Subject), IdempotencyKey: orNull(t.Key), Schedule: orNull(t.Schedule),
	}
	for i, leg := range t.Legs {
		body.Legs = append(body.Legs, legBody{
			Index: i, Kind: leg.Kind, From: partyBodyOf(leg.From.Who()), To: partyBodyOf(leg.To.Who()), Asset: leg.Asset,
			Amount: leg.Amount.Format(leg.Scale), Refunded: leg.Refunded.Format(leg.Scale), Hold: orNull(leg.Hold), RefundOf: orNull(leg.RefundOf),
		})
	}
	for _, entry := range entries {
		scale := t.Legs[entry.Leg].Scale
		body.Entries = append(body.Entries, entryBody{entry.Wallet(), entry.Sequence(), entry.Amount.Format(scale), entry.BalanceAfter.Format(scale)})
	}
	return body
}

type holdBody struct {
	ID       string     `json:"id"`
	From     *partyBody `json:"from"`
	To       *partyBody `json:"to"`
	Asset    string     `json:"asset"`
	Amount   string     `json:"amount"`
	Captured string     `json:"captured"`
	Status   HoldStatus `json:"status"`
	noteBody
	CreatedAt string  `json:"createdAt"`
	ExpiresAt *string `json:"expiresAt"`
}

func holdBodyOf(h *Hold) holdBody {
	body := holdBody{
		ID: h.ID, From: partyBodyOf(&h.From), To: partyBodyOf(h.To), Asset: h.Asset, Amount: h.Amount.Format(h.Scale),
		Captured: h.Captured.Format(h.Scale), Status: h.Status, noteBody: noteBodyOf(h.Note), CreatedAt: h.CreatedAt.String(),
	}
	if h.ExpiresAt != 0 {
		body.ExpiresAt = new(h.ExpiresAt.String())
	}
	return body
}

type walletBody struct {
	ID        string       `json:"id"`
	Owner     string       `json:"owner"`
	Name      string       `json:"name"`
	Asset     string       `json:"asset"`
	Balance   string       `json:"balance"`
	Held      string       `json:"held"`
	Available string       `json:"available"`
	Version   int64        `json:"version"`
	Status    WalletStatus `json:"status"`
	Limits    limitsBody   `json:"limits"`
	CreatedAt string       `json:"createdAt"`
}

type limitsBody struct {
	Overdraft            string  `json:"overdraft"`
	MaxBalance           *string `json:"maxBalance"`
	PerTransaction       *string `json:"perTransaction"`
	PerDay               *string `json:"perDay"`
	PerMonth             *string `json:"perMonth"`
	TimeZone             string  `json:"timeZone"`
	AcceptsOwnerPayments bool    `json:"acceptsOwnerPayments"`
}

func walletBodyOf(w *Wallet) walletBody {
	limit := func(amount *Amount) *string {
		if amount == nil {
			return nil
		}
		return new(amount.Format(w.Scale))
	}
	return walletBody{
		ID: w.ID, Owner: w.Owner, Name: w.Name, Asset: w.Asset, Version: w.Version, Status: w.Status, CreatedAt: w.CreatedAt.String(),
		Balance: w.Balance.Format(w.Scale), Held: w.Held.Format(w.Scale), Available: w.Available().Format(w.Scale),
		Limits: limitsBody{
			Overdraft: w.Limits.Credit().Format(w.Scale), MaxBalance: limit(w.Limits.MaxBalance), PerTransaction: limit(w.Limits.PerTransaction),
			PerDay: limit(w.Limits.PerDay), PerMonth: limit(w.Limits.PerMonth),
			TimeZone: w.Limits.Zone(), AcceptsOwnerPayments: !w.Limits.RefusesOwnerPayments,
		},
	}
}

type runBody struct {
	Schedule    string      `json:"schedule"`
	Number      int         `json:"number"`
	DueAt       string      `json:"dueAt"`
	Status      RunStatus   `json:"status"`
	Transaction *string     `json:"transaction"`
	Error       refusalBody `json:"error"`
}

type refusalBody struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
	Leg     *int   `json:"leg"`
}

func runBodyOf(r *Run) runBody {
	return runBody{
		Schedule: r.Schedule, Number: r.Number, DueAt: r.DueAt.String(), Status: r.Status,
		Error: refusalBody{r.Refusal.Code, r.Refusal.Message, r.Refusal.Leg},
	}
}

type partyBody struct {
	WalletID string `json:"walletId"`
	Owner    string `json:"owner"`
}

func partyBodyOf(p *Party) *partyBody {
	if p == nil {
		return nil
	}
	return &partyBody{p.Wallet, p.Owner}
}

type noteBody struct {
	Memo      *string         `json:"memo"`
	Reference *string         `json:"reference"`
	Metadata  json.RawMessage `json:"metadata"`
}

func noteBodyOf(n Note) noteBody {
	body := noteBody{Memo: orNull(n.Memo), Reference: orNull(n.Reference)}
	if n.Metadata != "" {
		body.Metadata = json.RawMessage(n.Metadata)
	}
	return body
}

func orNull(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}
