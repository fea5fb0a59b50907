// Package wallet holds the use cases: what each caller may see and do. Resolvers, jobs and
// commands all come through here. An error that is a [*ledger.Refusal] is a definite answer;
// any other is not. What a caller may not read is returned as if it did not exist.
package wallet

import (
	"context"
	"errors"

	"dompet/auth"
	"dompet/ledger"
	"dompet/store"
)

// Options are a service's hooks. The zero value has none.
type Options struct {
	// OnRefusal hears of each refusal of a change.
	OnRefusal func(ledger.Code)
}

// Service is safe for concurrent use.
type Service struct {
	store   *store.Store
	options Options
}

// New returns the use cases of a store.
func New(store *store.Store, options Options) *Service { return &Service{store, options} }

// write takes requests down the store's write path, in order.
func (s *Service) write(ctx context.Context, requests ...store.Request) error {
	for {
		made, err := s.store.WriteSeries(ctx, requests)
		backlog, ok := errors.AsType[*ledger.BacklogError](err)
		if !ok {
			return err
		}
		if _, err := s.settle(ctx, backlog.Wallet); err != nil {
			return err
		}
		requests = requests[made:]
	}
}

// change makes one change that needs no idempotency key, because repeating it does no more.
func change[T any](ctx context.Context, s *Service, caller auth.Caller, decide func(book) (T, error), keys ...store.Key) (*T, error) {
	var result T
	err := s.write(ctx, store.Request{Caller: caller.Subject, Keys: keys, Decide: func(tx *store.Tx) (err error) {
		result, err = decide(book{tx})
		return err
	}})
	if err != nil {
		return nil, s.refused(caller, err)
	}
	return &result, nil
}

// once does act at most once for an idempotency key, and returns its refusal as an error. After a success
// or its replay it calls read, in the same commit. Both may read what reads names, and may run more than once.
func (s *Service) once(ctx context.Context, caller auth.Caller, intent store.Intent, reads decision,
	act func(book, *ledger.Receipt) error, read func(book),
) (answer store.Answer, err error) {
	reads.keys = append(reads.keys, store.Receipts.Key(intent.ReceiptID))
	reads.decide = func(b book) (err error) {
		answer, err = b.once(intent, func(receipt *ledger.Receipt) error { return act(b, receipt) })
		if err == nil && answer.Refusal == nil {
			read(b)
		}
		return err
	}
	if err := s.submit(ctx, caller, reads); err != nil {
		return store.Answer{}, err
	}
	if answer.Refusal != nil {
		return answer, s.refused(caller, answer.Refusal)
	}
	return answer, nil
}

// refused is the way out for the error of any change: it counts a refusal, and shows what the caller may see of it.
func (s *Service) refused(caller auth.Caller, err error) error {
	refusal := ledger.RefusalOf(err)
	if refusal == nil {
		return err
	}
	if s.options.OnRefusal != nil {
		s.options.OnRefusal(refusal.Code)
	}
	return viewRefusal(caller, refusal)
}
