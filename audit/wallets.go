package audit

import (
	"bufio"
	"context"
	"encoding/json"
	"hash/maphash"
	"io"
	"iter"
	"math"

	"dompet/internal/scratch"
	"dompet/ledger"
	"dompet/store"
)

// head is where a wallet's history must lead, as of the snapshot.
type head struct {
	ledger.Party
	ledger.Denomination
	Balance  ledger.Amount
	Sequence int64
	Hash     ledger.Digest
	Captured captures
}

// captures sums what was captured from one wallet's holds, in the same room however many there are.
type captures struct {
	Total ledger.Amount
	// Spread weights each amount by its hold, so that it differs if the total is shared out otherwise.
	Spread uint64
}

var spreadSeed = maphash.MakeSeed()

func (c *captures) add(hold string, amount ledger.Amount) {
	_, units := amount.Bits()
	c.Total, c.Spread = c.Total.Add(amount), c.Spread+units*maphash.String(spreadSeed, hold)
}

// holdings is what the holds say about the wallet that pays them.
type holdings struct {
	held     ledger.Amount
	captured captures
}

// checkWallets checks what can change, and keeps each wallet's head for the walk through history.
func (a *auditor) checkWallets(ctx context.Context, snapshot store.Reader, heads *headFile) error {
	scales := map[string]int{}
	err := inBatches(ctx, snapshot, store.Assets, func(assets []*ledger.Asset) error {
		for _, asset := range assets {
			scales[asset.ID] = asset.Scale
		}
		return nil
	})
	if err != nil {
		return err
	}
	payers, err := a.sumHolds(ctx, snapshot)
	if err != nil {
		return err
	}
	err = inBatches(ctx, snapshot, store.Wallets, func(wallets []*ledger.Wallet) error {
		for _, w := range wallets {
			holds := payers[w.ID]
			delete(payers, w.ID)
			switch scale, known := scales[w.Asset]; {
			case w.ID != ledger.WalletID(w.Owner, w.Asset, w.Name):
				a.walletFault(w.ID, "its owner, asset or name is not the one that it was opened with")
			case !known || scale != w.Scale:
				a.walletFault(w.ID, "there is no asset %s with its scale of %d", w.Asset, w.Scale)
			case w.Held != holds.held:
				a.walletFault(w.ID, "it has %s held, but its pending holds reserve %s", w.Show(w.Held), w.Show(holds.held))
			}
			a.result.Wallets++
			a.balances.add(w.Denomination, w.Balance)
			if err := heads.add(head{w.Party(), w.Denomination, w.Balance, w.Sequence, w.Hash, holds.captured}); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	for id := range payers {
		a.walletFault(id, "it has holds, but does not exist")
	}
	return heads.Flush()
}

func (a *auditor) sumHolds(ctx context.Context, snapshot store.Reader) (map[string]holdings, error) {
	payers := map[string]holdings{}
	return payers, inBatches(ctx, snapshot, store.Holds, func(holds []*ledger.Hold) error {
		for _, hold := range holds {
			a.result.Holds++
			payer := payers[hold.From.Wallet]
			if hold.Status == ledger.HoldPending {
				payer.held = payer.held.Add(hold.Remaining())
			}
			if hold.Remaining().IsNegative() {
				a.walletFault(hold.From.Wallet, "hold %s of %s has %s captured", hold.ID, hold.Show(hold.Amount), hold.Show(hold.Captured))
			}
			payer.captured.add(hold.ID, hold.Captured)
			payers[hold.From.Wallet] = payer
		}
		return nil
	})
}

// headFile keeps the heads on disk, since there can be millions.
type headFile struct {
	*scratch.File
	buffer *bufio.Writer
}

func newHeadFile() (*headFile, error) {
	file, err := scratch.New()
	if err != nil {
		return nil, err
	}
	return &headFile{file, bufio.NewWriter(file)}, nil
}

func (f *headFile) add(h head) error { return json.NewEncoder(f.buffer).Encode(h) }

func (f *headFile) Flush() error { return f.buffer.Flush() }

func (f *headFile) all() iter.Seq2[head, error] {
	return func(yield func(head, error) bool) {
		for decoder := json.NewDecoder(io.NewSectionReader(f, 0, math.MaxInt64)); ; {
			var h head
			if err := decoder.Decode(&h); err == io.EOF || !yield(h, err) || err != nil {
				return
			}
		}
	}
}
