// Package model holds the API's output types, as thin views of what package wallet returns.
package model

import (
	"context"
	"sync"

	"dompet/auth"
	"dompet/wallet"
)

// Node is an object with a global id.
type Node interface{ IsNode() }

// Batch makes objects that are read together, such as the items of a page. When one of them is asked
// for a related object, that relation is loaded for all of them, so nested reads cost one store call a level.
type Batch struct {
	service *wallet.Service
	caller  auth.Caller

	assets       relation[*Asset]
	transactions relation[*Transaction]
	holds        relation[*Hold]
	schedules    relation[*Schedule]
}

// NewBatch returns an empty batch. Make all of its objects before resolving any of their fields.
func NewBatch(service *wallet.Service, caller auth.Caller) *Batch {
	return &Batch{service: service, caller: caller}
}

func (b *Batch) next() *Batch { return NewBatch(b.service, b.caller) }

type relation[T any] struct {
	wanted []string
	once   sync.Once
	found  map[string]T
	err    error
}

func (r *relation[T]) want(id string) {
	if id != "" {
		r.wanted = append(r.wanted, id)
	}
}

// related returns one of a relation's objects, or nil for an empty id. The first call finds and wraps them all.
func related[Record, T any](r *relation[T], id string, find func(...string) (map[string]Record, error), wrap func(Record) T) (object T, err error) {
	if id == "" {
		return object, nil
	}
	r.once.Do(func() {
		var records map[string]Record
		records, r.err = find(r.wanted...)
		r.found = make(map[string]T, len(records))
		for id, record := range records {
			r.found[id] = wrap(record)
		}
	})
	return r.found[id], r.err
}

// as binds a finder to the batch's caller.
func as[Record any](ctx context.Context, b *Batch, find func(context.Context, auth.Caller, ...string) (Record, error)) func(...string) (Record, error) {
	return func(ids ...string) (Record, error) { return find(ctx, b.caller, ids...) }
}

func (b *Batch) asset(ctx context.Context, code string) (*Asset, error) {
	return related(&b.assets, code, as(ctx, b, b.service.FindAssets), NewAsset)
}

func (b *Batch) transaction(ctx context.Context, id string) (*Transaction, error) {
	return related(&b.transactions, id, as(ctx, b, b.service.FindTransactions), b.next().Transaction)
}

func (b *Batch) hold(ctx context.Context, id string) (*Hold, error) {
	return related(&b.holds, id, as(ctx, b, b.service.FindHolds), b.next().Hold)
}

func (b *Batch) schedule(ctx context.Context, id string) (*Schedule, error) {
	return related(&b.schedules, id, as(ctx, b, b.service.FindSchedules), b.next().Schedule)
}

// FindAsset returns the asset with an upper-case code, or nil. It uses up the batch.
func (b *Batch) FindAsset(ctx context.Context, code string) (*Asset, error) {
	b.assets.want(code)
	return b.asset(ctx, code)
}

// FindTransaction returns a transaction, or nil. It uses up the batch.
func (b *Batch) FindTransaction(ctx context.Context, id string) (*Transaction, error) {
	b.transactions.want(id)
	return b.transaction(ctx, id)
}

// FindHold returns a hold, or nil. It uses up the batch.
func (b *Batch) FindHold(ctx context.Context, id string) (*Hold, error) {
	b.holds.want(id)
	return b.hold(ctx, id)
}

// FindSchedule returns a schedule, or nil. It uses up the batch.
func (b *Batch) FindSchedule(ctx context.Context, id string) (*Schedule, error) {
	b.schedules.want(id)
	return b.schedule(ctx, id)
}

// All wraps each of some records.
func All[Record, T any](records []Record, wrap func(Record) T) []T {
	objects := make([]T, len(records))
	for i, record := range records {
		objects[i] = wrap(record)
	}
	return objects
}
