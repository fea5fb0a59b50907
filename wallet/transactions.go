package wallet

import (
	"cmp"
	"context"
	"slices"

	"dompet/auth"
	"dompet/ledger"
	"dompet/store"
)

// FindTransactions returns transactions by id.
func (s *Service) FindTransactions(ctx context.Context, caller auth.Caller, ids ...string) (map[string]*Transaction, error) {
	receiptIDs := make([]string, len(ids))
	for i, id := range ids {
		receiptIDs[i] = ledger.ReceiptOf(id)
	}
	visible, err := findVisible(ctx, s, store.Receipts, receiptIDs, transactionViewer(caller))
	transactions := make(map[string]*Transaction, len(visible))
	for _, transaction := range visible {
		transactions[transaction.ID] = transaction
	}
	return transactions, err
}

// Transactions lists every transaction, or those with a reference.
func (s *Service) Transactions(ctx context.Context, caller auth.Caller, reference *string, period Period, paging store.Paging) (store.Page[*Transaction], error) {
	if err := cmp.Or(need(caller, auth.Read, "listing all transactions"), checkReference(reference)); err != nil {
		return store.Page[*Transaction]{}, err
	}
	listing := store.TransactionsByTime.List()
	if reference != nil {
		listing = store.TransactionsByReference.List(*reference)
	}
	listing.Since, listing.Until, listing.Descending = period.Since, period.Until, period.NewestFirst
	page, err := store.Receipts.Page(ctx, s.store, listing, paging)
	return store.MapPage(page, transactionViewer(caller)), err
}

// Refunds lists the transactions that refund legs that the caller sees in another, newest first.
func (s *Service) Refunds(ctx context.Context, caller auth.Caller, of *Transaction, paging store.Paging) (store.Page[*Transaction], error) {
	owner := caller.Subject
	if caller.Has(auth.Read) {
		owner = ""
	}
	listing := store.RefundsByOriginal.List(of.ID, owner)
	listing.Descending = true
	if !slices.ContainsFunc(of.Legs, func(leg Leg) bool { return !leg.Refunded.IsZero() }) {
		listing.Sections = nil // Most transactions have no refund, and their legs say so.
	}
	links, err := store.Refunds.Page(ctx, s.store, listing, paging)
	if err != nil {
		return store.Page[*Transaction]{}, err
	}
	ids := store.MapPage(links, func(link *ledger.Refund) string { return link.By })
	refunds, err := s.FindTransactions(ctx, caller, ids.Items...)
	return store.MapPage(ids, func(id string) *Transaction { return refunds[id] }), err
}

// Outcome is what became of an idempotency key: the id of what it made or ended, or a refusal.
type Outcome struct {
	Result  string
	Refusal *ledger.Refusal
}

// Outcome looks a key up in the owner's space. With no owner it looks in the caller's,
// or for the read role in the services'. It returns nil while nothing is committed.
func (s *Service) Outcome(ctx context.Context, caller auth.Caller, key string, owner *string) (*Outcome, error) {
	whose := *cmp.Or(owner, &caller.Subject)
	if err := checkKey(key); err != nil || !mayRead(caller, whose) {
		return nil, err
	}
	origin := ledger.Origin{Space: ownerSpace(whose), Key: key}
	if owner == nil && caller.Has(auth.Read) {
		origin.Space = servicesSpace
	}
	switch receipt, err := store.Receipts.Find(ctx, s.store, origin.ReceiptID()); {
	case receipt == nil:
		return nil, err
	case receipt.Transaction != nil:
		return &Outcome{Result: receipt.Transaction.ID}, nil
	default:
		return &Outcome{Result: receipt.Result, Refusal: viewRefusal(caller, receipt.Refusal)}, nil
	}
}

func transactionViewer(caller auth.Caller) func(*ledger.Receipt) *Transaction {
	return func(receipt *ledger.Receipt) *Transaction { return viewTransaction(caller, receipt.Transaction) }
}

func checkReference(reference *string) error {
	if reference == nil {
		return nil
	}
	return ledger.Note{Reference: *reference}.Check()
}
