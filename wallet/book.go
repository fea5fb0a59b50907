package wallet

import (
	"iter"

	"dompet/auth"
	"dompet/ledger"
	"dompet/store"
)

// book is the [ledger.Book] of a group on the write path.
type book struct{ *store.Tx }

// inBook turns a decision on a book into a request's Decide.
func inBook(decide func(book) error) func(*store.Tx) error {
	return func(tx *store.Tx) error { return decide(book{tx}) }
}

func (b book) Asset(code string) (ledger.Asset, bool) { return store.Assets.Get(b.Tx, code) }
func (b book) Wallet(id string) (ledger.Wallet, bool) { return store.Wallets.Get(b.Tx, id) }
func (b book) Hold(id string) (ledger.Hold, bool)     { return store.Holds.Get(b.Tx, id) }

func (b book) PutAsset(asset ledger.Asset)             { store.Assets.Put(b.Tx, asset) }
func (b book) PutWallet(w ledger.Wallet) ledger.Wallet { return store.Wallets.Put(b.Tx, w) }
func (b book) PutHold(hold ledger.Hold)                { store.Holds.Put(b.Tx, hold) }
func (b book) PutEntry(entry ledger.Entry)             { store.Entries.Insert(b.Tx, entry) }
func (b book) PutRefund(refund ledger.Refund)          { store.Refunds.Insert(b.Tx, refund) }

func (b book) Transaction(id string) (ledger.Transaction, bool) {
	receipt, _ := store.Receipts.Get(b.Tx, ledger.ReceiptOf(id))
	if receipt.Transaction == nil {
		return ledger.Transaction{}, false
	}
	return *receipt.Transaction, true
}

func (b book) AmendTransaction(transaction ledger.Transaction) {
	receipt, _ := store.Receipts.Get(b.Tx, ledger.ReceiptOf(transaction.ID))
	receipt.Transaction = &transaction
	store.Receipts.Put(b.Tx, receipt)
}

// ExpiringHolds scans a range that the wallet's version guards, since every change to a hold changes its payer.
func (b book) ExpiringHolds(walletID string) iter.Seq[ledger.Hold] {
	const batch = 50
	index := store.HoldsByPayerExpiry
	return func(yield func(ledger.Hold) bool) {
		for rest := index.Under(store.Prefix(walletID), batch); ; {
			records := b.Scan(rest)
			for _, record := range records {
				if hold, _ := b.Hold(record.Header().ID); hold.Status == ledger.HoldPending && !yield(hold) {
					return
				}
			}
			if len(records) < batch {
				return
			}
			rest = rest.After(index.Key(records[batch-1]))
		}
	}
}

// once is [store.Tx.Once]. A refusal that rests on a hold having lapsed
// stores that expiry, so that a slower clock cannot contradict it.
func (b book) once(intent store.Intent, act func(*ledger.Receipt) error) (store.Answer, error) {
	answer, err := b.Once(intent, act)
	if refusal := answer.Refusal; refusal != nil && refusal.Hold != "" {
		ledger.ExpireHold(b, refusal.Hold)
	}
	return answer, err
}

// readable returns those of the parties' wallets that the caller may read, once each, as they now are.
func (b book) readable(caller auth.Caller, parties ...*ledger.Party) []*ledger.Wallet {
	var wallets []*ledger.Wallet
	seen := make(map[string]bool, len(parties))
	for _, party := range parties {
		if party != nil && mayRead(caller, party.Owner) && !seen[party.Wallet] {
			seen[party.Wallet] = true
			w, _ := b.Wallet(party.Wallet)
			wallets = append(wallets, &w)
		}
	}
	return wallets
}
