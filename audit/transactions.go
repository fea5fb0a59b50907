package audit

import (
	"context"
	"slices"

	"dompet/ledger"
	"dompet/store"
)

// checkTransactions checks that each transaction has its entries and its refunds.
// That the entries say what the transaction does is checked with their chains.
func (a *auditor) checkTransactions(ctx context.Context) error {
	return inBatches(ctx, a.current(), store.Receipts, func(receipts []*ledger.Receipt) error {
		var transactions []*ledger.Transaction
		for _, receipt := range receipts {
			if receipt.Transaction != nil {
				transactions = append(transactions, receipt.Transaction)
			}
		}
		a.result.Transactions += len(transactions)
		if err := a.checkEntriesExist(ctx, transactions); err != nil {
			return err
		}
		return a.checkRefunds(ctx, transactions)
	})
}

// eachSide calls visit for each wallet in each leg.
func eachSide(transactions []*ledger.Transaction, visit func(t *ledger.Transaction, leg int, side *ledger.Side)) {
	for _, t := range transactions {
		for i := range t.Legs {
			for _, side := range []*ledger.Side{t.Legs[i].From, t.Legs[i].To} {
				if side != nil {
					visit(t, i, side)
				}
			}
		}
	}
}

func (a *auditor) checkEntriesExist(ctx context.Context, transactions []*ledger.Transaction) error {
	var ids []string
	eachSide(transactions, func(_ *ledger.Transaction, _ int, side *ledger.Side) {
		ids = append(ids, ledger.EntryID(side.Wallet, side.Sequence))
	})
	entries, err := store.Entries.FindAll(ctx, a.current(), ids)
	if err != nil {
		return err
	}
	eachSide(transactions, func(t *ledger.Transaction, leg int, side *ledger.Side) {
		if entry := entries[ledger.EntryID(side.Wallet, side.Sequence)]; entry == nil {
			a.walletFault(side.Wallet, "entry %d is missing", side.Sequence)
		} else if entry.Transaction != t.ID || entry.Leg != leg {
			a.walletFault(side.Wallet, "%s claims entry %d, which is another's", t.ID, side.Sequence)
		}
	})
	return nil
}

func (a *auditor) legFault(leg *ledger.Leg, format string, args ...any) {
	for _, side := range []*ledger.Side{leg.From, leg.To} {
		if side != nil {
			a.walletFault(side.Wallet, format, args...)
		}
	}
}

// checkRefunds looks both ways: from each refund to its original, and from each refunded transaction to its refunds.
func (a *auditor) checkRefunds(ctx context.Context, transactions []*ledger.Transaction) error {
	var originalIDs, refundedIDs []string
	for _, t := range transactions {
		for i := range t.Legs {
			if leg := &t.Legs[i]; leg.Kind == ledger.LegRefund {
				originalIDs = append(originalIDs, ledger.ReceiptOf(leg.RefundOf))
			} else if !leg.Refunded.IsZero() {
				refundedIDs = append(refundedIDs, ledger.ReceiptOf(t.ID))
			}
		}
	}
	if len(originalIDs)+len(refundedIDs) == 0 {
		return nil
	}
	// Refunded can grow, so it is read again, at one moment with the refunds.
	return a.engine.Snapshot(ctx, func(snapshot store.Reader) error {
		snapshot = a.tolerate(snapshot)
		receipts, err := store.Receipts.FindAll(ctx, snapshot, slices.Concat(originalIDs, refundedIDs))
		if err != nil {
			return err
		}
		for _, t := range transactions {
			for i := range t.Legs {
				if leg := &t.Legs[i]; leg.Kind == ledger.LegRefund && !countsRefund(receipts[ledger.ReceiptOf(leg.RefundOf)], leg) {
					a.legFault(leg, "%s refunds leg %d of %s, which does not count it", t.ID, leg.RefundOfLeg, leg.RefundOf)
				}
			}
		}
		for _, id := range slices.Compact(refundedIDs) {
			if receipt := receipts[id]; receipt != nil && receipt.Transaction != nil {
				if err := a.sumRefunds(ctx, snapshot, receipt.Transaction); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

func countsRefund(original *ledger.Receipt, refund *ledger.Leg) bool {
	if original == nil || original.Transaction == nil {
		return false
	}
	legs, i := original.Transaction.Legs, refund.RefundOfLeg
	return 0 <= i && i < len(legs) && !legs[i].Refunded.Less(refund.Amount)
}

// sumRefunds compares each leg's Refunded with the refunds that are linked to the transaction.
func (a *auditor) sumRefunds(ctx context.Context, snapshot store.Reader, original *ledger.Transaction) error {
	given := map[int]ledger.Amount{}
	links := store.Walk(ctx, snapshot, store.RefundsByOriginal.Under(store.Prefix(original.ID, ""), batchSize))
	err := chunked(links, func(links []store.Record) error {
		ids := make([]string, len(links))
		for i, link := range links {
			ids[i] = ledger.ReceiptOf(store.Refunds.Of(link).By)
		}
		refunds, err := store.Receipts.FindAll(ctx, snapshot, ids)
		for _, refund := range refunds {
			if refund.Transaction == nil {
				continue
			}
			for _, leg := range refund.Transaction.Legs {
				if leg.RefundOf == original.ID {
					given[leg.RefundOfLeg] = given[leg.RefundOfLeg].Add(leg.Amount)
				}
			}
		}
		return err
	})
	if err != nil {
		return err
	}
	for i := range original.Legs {
		if leg := &original.Legs[i]; leg.Refunded != given[i] || leg.Amount.Less(given[i]) {
			a.legFault(leg, "leg %d of %s paid %s and counts %s as refunded, but its refunds add up to %s",
				i, original.ID, leg.Show(leg.Amount), leg.Show(leg.Refunded), leg.Show(given[i]))
		}
	}
	return nil
}
