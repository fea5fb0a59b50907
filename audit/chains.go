package audit

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"

	"dompet/ledger"
	"dompet/store"
)

// chain is one wallet's history, as far as it has been replayed.
type chain struct {
	head     head
	last     ledger.Entry
	length   int64
	captured captures
}

// chainWalk merges the entries with the heads. Both come in the order of wallet ids.
type chainWalk struct {
	*auditor
	nextHead func() (head, error, bool)
	chain    *chain // nil after the last head
}

// checkChains replays every wallet's entries up to its head.
func (a *auditor) checkChains(ctx context.Context, heads iter.Seq2[head, error]) error {
	next, stop := iter.Pull2(heads)
	defer stop()
	walk := chainWalk{auditor: a, nextHead: next}
	err := walk.advance()
	if err == nil {
		err = inBatches(ctx, a.current(), store.Entries, func(entries []*ledger.Entry) error { return walk.replay(ctx, entries) })
	}
	for err == nil && walk.chain != nil {
		err = walk.advance()
	}
	return err
}

// advance ends the present chain, and starts the next.
func (w *chainWalk) advance() error {
	if w.chain != nil {
		if problem := w.chain.end(); problem != "" {
			w.walletFault(w.chain.head.Wallet, "%s", problem)
		}
	}
	head, err, more := w.nextHead()
	if w.chain = nil; more {
		w.chain = &chain{head: head}
	}
	return err
}

func (w *chainWalk) replay(ctx context.Context, entries []*ledger.Entry) error {
	ids := make([]string, len(entries))
	for i, entry := range entries {
		ids[i] = ledger.ReceiptOf(entry.Transaction)
	}
	receipts, err := store.Receipts.FindAll(ctx, w.current(), ids)
	if err != nil {
		return err
	}
	beyondHead := map[string]int64{}
	for i, entry := range entries {
		wallet := entry.Wallet()
		for w.chain != nil && w.chain.head.Wallet < wallet {
			if err := w.advance(); err != nil {
				return err
			}
		}
		if w.chain == nil || w.chain.head.Wallet != wallet || entry.Sequence() > w.chain.head.Sequence {
			beyondHead[wallet] = entry.Sequence()
			continue
		}
		w.result.Entries++
		if problem := w.extend(entry, receipts[ids[i]]); problem != "" {
			w.walletFault(wallet, "%s", problem)
		}
		w.chain.last, w.chain.length = *entry, entry.Sequence()
	}
	return w.checkLateEntries(ctx, beyondHead)
}

// extend says what is wrong with an entry as the chain's next, if anything is.
func (w *chainWalk) extend(entry *ledger.Entry, receipt *ledger.Receipt) (problem string) {
	c, sequence := w.chain, entry.Sequence()
	if receipt == nil || receipt.Transaction == nil || entry.Leg < 0 || entry.Leg >= len(receipt.Transaction.Legs) {
		return fmt.Sprintf("entry %d belongs to leg %d of %s, which is missing", sequence, entry.Leg, entry.Transaction)
	}
	transaction := receipt.Transaction
	leg := &transaction.Legs[entry.Leg]
	side, other, amount := leg.To, leg.From, leg.Amount
	if entry.Amount.IsNegative() {
		side, other, amount = leg.From, leg.To, leg.Amount.Neg()
	}
	if other == nil {
		w.netInflow.add(leg.Denomination, amount)
	}
	if leg.Kind == ledger.LegCapture && side == leg.From {
		c.captured.add(leg.Hold, leg.Amount)
	}

	switch show, sum := c.head.Show, c.last.BalanceAfter.Add(entry.Amount); {
	case sequence != c.length+1:
		return fmt.Sprintf("entry %d is missing", c.length+1)
	case side == nil || *side != (ledger.Side{Party: c.head.Party, Sequence: sequence}) || leg.Denomination != c.head.Denomination:
		return fmt.Sprintf("entry %d is not one that %s made", sequence, transaction.ID)
	case entry.Amount != amount:
		return fmt.Sprintf("entry %d is for %s, but %s moved %s", sequence, show(entry.Amount), transaction.ID, show(amount))
	case entry.BalanceAfter != sum:
		return fmt.Sprintf("entry %d leaves %s, but the entries add up to %s", sequence, show(entry.BalanceAfter), show(sum))
	case entry.CreatedAt != transaction.CreatedAt || entry.CreatedAt < c.last.CreatedAt:
		return fmt.Sprintf("entry %d is dated before the previous one, or not as %s is", sequence, transaction.ID)
	case entry.Hash != entry.Chain(c.last.Hash, transaction.Digest()):
		return fmt.Sprintf("the hash of entry %d does not match: it or %s was changed", sequence, transaction.ID)
	}
	return ""
}

// end says how the replayed history misses the wallet's head, if it does.
func (c *chain) end() (problem string) {
	switch head := c.head; {
	case c.length != head.Sequence:
		return fmt.Sprintf("entry %d is missing", c.length+1)
	case c.last.BalanceAfter != head.Balance:
		return fmt.Sprintf("its balance is %s, but its entries add up to %s", head.Show(head.Balance), head.Show(c.last.BalanceAfter))
	case c.last.Hash != head.Hash:
		return "its hash is not that of its last entry"
	case c.captured != head.Captured:
		return fmt.Sprintf("its captures (%s in all) are not those that its holds record (%s)", head.Show(c.captured.Total), head.Show(head.Captured.Total))
	}
	return ""
}

// checkLateEntries tells entries posted since the snapshot from those that no wallet accounts for.
func (a *auditor) checkLateEntries(ctx context.Context, sequences map[string]int64) error {
	wallets, err := store.Wallets.FindAll(ctx, a.current(), slices.Collect(maps.Keys(sequences)))
	if err != nil {
		return err
	}
	for id, sequence := range sequences {
		if w := wallets[id]; w == nil {
			a.walletFault(id, "it has entries, but does not exist")
		} else if w.Sequence < sequence {
			a.walletFault(id, "it counts %d entries, but entry %d exists", w.Sequence, sequence)
		}
	}
	return nil
}
