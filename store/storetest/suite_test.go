package storetest

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"dompet/ledger"
	"dompet/store"
)

// suite runs cases side by side on one database of each engine. Each case keeps to records named after it.
func suite(t *testing.T, cases map[string]func(*testing.T, Database)) {
	t.Parallel()
	Each(t, func(t *testing.T, db Database) {
		db.Open(t, store.Options{})
		for name, test := range cases {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				test(t, db)
			})
		}
	})
}

func wallet(t *testing.T, name string, version, balance int64) *ledger.Wallet {
	return &ledger.Wallet{Head: ledger.Head{ID: idOf(t, name), Version: version}, Owner: t.Name(), Name: name, Balance: ledger.Units(balance)}
}

func idOf(t *testing.T, name string) string { return ledger.WalletID(t.Name(), "", name) }

func keyOf(t *testing.T, name string) store.Key { return store.Wallets.Key(idOf(t, name)) }

func insert(w *ledger.Wallet) store.Change { return store.Change{Key: store.Wallets.Key(w.ID), New: w} }

func replace(before, after *ledger.Wallet) store.Change {
	return store.Change{Key: store.Wallets.Key(before.ID), Old: before, New: after}
}

func commit(t *testing.T, engine store.Engine, changes ...store.Change) {
	t.Helper()
	require.NoError(t, engine.Commit(t.Context(), changes))
}

func stored(t *testing.T, engine store.Engine, name string) *ledger.Wallet {
	t.Helper()
	w, err := store.Wallets.Find(t.Context(), engine.Current(), idOf(t, name))
	require.NoError(t, err)
	return w
}

func requireErrorAs[E error](t *testing.T, err error) (target E) {
	t.Helper()
	require.ErrorAs(t, err, &target)
	return target
}

// race runs n calls at once, and returns their errors.
func race(n int, call func(i int) error) []error {
	errs := make([]error, n)
	var calls sync.WaitGroup
	for i := range n {
		calls.Go(func() { errs[i] = call(i) })
	}
	calls.Wait()
	return errs
}
