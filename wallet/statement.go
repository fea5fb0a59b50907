package wallet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"time"

	"dompet/auth"
	"dompet/ledger"
)

const statementPage = 500

// ParsePeriod reads bounds that a person typed: RFC 3339 times, or dates for their midnight in UTC. Empty is no bound.
func ParsePeriod(since, until string) (period Period, err error) {
	var badSince, badUntil error
	period.Since, badSince = parseBound(since)
	period.Until, badUntil = parseBound(until)
	if err := cmp.Or(ledger.Invalid("since", badSince), ledger.Invalid("until", badUntil)); err != nil {
		return Period{}, err
	}
	if period.Since != nil && period.Until != nil && *period.Until < *period.Since {
		return Period{}, ledger.Invalid("until", errors.New("must not be before since"))
	}
	return period, nil
}

func parseBound(text string) (*ledger.Instant, error) {
	if text == "" {
		return nil, nil
	}
	if len(text) == len(time.DateOnly) {
		text += "T00:00:00Z"
	}
	at, err := ledger.ParseInstant(text)
	if err != nil {
		return nil, errors.New("must be a date such as 2027-01-31, or a time with an offset such as 2027-01-31T09:00:00+07:00")
	}
	return &at, nil
}

// Statement is a wallet's entries in a period, as of one moment, between its balances before and after.
type Statement struct {
	Wallet           *ledger.Wallet
	Opening, Closing ledger.Amount
	// Pages reads the lines, oldest first. It ends after an error.
	Pages iter.Seq2[[]StatementLine, error]
}

// StatementLine is an entry, with what every party may know of its transaction.
type StatementLine struct {
	*ledger.Entry
	Kind ledger.LegKind
	// Counterparty is an owner, or empty for the outside.
	Counterparty    string
	Memo, Reference string
}

// Statement returns that of a wallet, or nil if there is no such wallet.
func (s *Service) Statement(ctx context.Context, caller auth.Caller, walletID string, period Period) (*Statement, error) {
	w, err := s.Wallet(ctx, caller, walletID)
	if w == nil {
		return nil, err
	}
	first, last, err := s.sequencesIn(ctx, w, period)
	if err != nil {
		return nil, err
	}
	opening, badOpening := s.balanceAfter(ctx, w, first-1)
	closing, badClosing := s.balanceAfter(ctx, w, last)
	if err := cmp.Or(badOpening, badClosing); err != nil {
		return nil, err
	}
	pages := func(yield func([]StatementLine, error) bool) {
		for from := first; from <= last; from += statementPage {
			lines, err := s.statementLines(ctx, caller, w, from, min(from+statementPage-1, last))
			if !yield(lines, err) || err != nil {
				return
			}
		}
	}
	return &Statement{Wallet: w, Opening: opening, Closing: closing, Pages: pages}, nil
}

func (s *Service) statementLines(ctx context.Context, caller auth.Caller, w *ledger.Wallet, first, last int64) ([]StatementLine, error) {
	entries, err := s.entriesBetween(ctx, w, first, last)
	if err != nil {
		return nil, err
	}
	ids := make([]string, len(entries))
	for i, entry := range entries {
		ids[i] = entry.Transaction
	}
	transactions, err := s.FindTransactions(ctx, caller, ids...)
	if err != nil {
		return nil, err
	}
	lines := make([]StatementLine, len(entries))
	for i, entry := range entries {
		var found bool
		if lines[i], found = lineOf(entry.Entry, transactions[entry.Transaction]); !found {
			return nil, fmt.Errorf("the transaction of entry %s is missing: run dompet verify", entry.ID)
		}
	}
	return lines, nil
}

func lineOf(entry *ledger.Entry, transaction *Transaction) (line StatementLine, found bool) {
	if transaction == nil {
		return line, false
	}
	for _, leg := range transaction.Legs {
		if leg.Index != entry.Leg {
			continue
		}
		other := leg.From
		if entry.Amount.IsNegative() {
			other = leg.To
		}
		return StatementLine{entry, leg.Kind, cmp.Or(other, &ledger.Side{}).Owner, transaction.Memo, transaction.Reference}, true
	}
	return line, false
}
