package graph_test

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"testing"

	"dompet/store"
	"dompet/store/storetest"
)

// tapped is a real engine whose commits a test can get between, and whose reads it can count or fail.
type tapped struct {
	store.Engine
	around atomic.Pointer[func(commit func() error) error]
	reads  atomic.Int32
	// failures is how many of the next reads fail.
	failures atomic.Int32
}

// withTap adds a gateway on a tapped engine, and returns its index.
func (w *world) withTap(t *testing.T, options store.Options) (*tapped, int) {
	engine := &tapped{Engine: w.db.Engine(t)}
	w.gateways = append(slices.Clone(w.gateways), newGateway(storetest.OpenOn(t, engine, options)))
	return engine, len(w.gateways) - 1
}

func (e *tapped) aroundCommits(around func(commit func() error) error) { e.around.Store(&around) }
func (e *tapped) heal()                                                { e.around.Store(nil) }

func (e *tapped) Commit(ctx context.Context, changes []store.Change) error {
	commit := func() error { return e.Engine.Commit(ctx, changes) }
	if around := e.around.Load(); around != nil {
		return (*around)(commit)
	}
	return commit()
}

func (e *tapped) Current() store.Reader { return tappedReader{e.Engine.Current(), e} }
func (e *tapped) Recent() store.Reader  { return tappedReader{e.Engine.Recent(), e} }

func (e *tapped) read(read func() ([]store.Record, error)) ([]store.Record, error) {
	e.reads.Add(1)
	if e.failures.Add(-1) >= 0 {
		return nil, errConnectionLost
	}
	return read()
}

type tappedReader struct {
	store.Reader
	tap *tapped
}

func (r tappedReader) Get(ctx context.Context, kind *store.Kind, ids []string) ([]store.Record, error) {
	return r.tap.read(func() ([]store.Record, error) { return r.Reader.Get(ctx, kind, ids) })
}

func (r tappedReader) Scan(ctx context.Context, span store.Range) ([]store.Record, error) {
	return r.tap.read(func() ([]store.Record, error) { return r.Reader.Scan(ctx, span) })
}

var errConnectionLost = errors.New("connection to db.internal lost")
