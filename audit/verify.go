// Package audit recomputes a live store from its records, and sums it up.
package audit

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"math/big"
	"slices"

	"golang.org/x/sync/errgroup"

	"dompet/ledger"
	"dompet/store"
)

// Checkpoints are the files of chain heads that [Verify] compares and writes. Either may be nil.
type Checkpoints struct {
	// Earlier is a checkpoint since which history must only have grown.
	Earlier io.Reader
	// Next receives the present heads. Keep it only if there were no faults.
	Next io.Writer
}

// Result is what an audit covered, and what it found wrong.
type Result struct {
	Wallets, Holds, Entries, Transactions int
	// Totals are the sums of all balances, by asset code.
	Totals []Total
	// Faults has the first fault of each wallet, asset or unreadable record.
	Faults []Fault
}

// Total is how much of an asset the wallets hold, in smallest units.
type Total struct {
	ledger.Denomination
	Units *big.Int
}

// Fault is a record that disagrees with the others.
type Fault struct {
	store.Key
	// Owner is that of the wallet, if it is one and can be read.
	Owner   string
	Problem string
}

func (f Fault) String() string {
	switch {
	case f.Owner != "":
		return fmt.Sprintf("wallet %s (owner %q): %s", f.ID, f.Owner, f.Problem)
	case f.Kind == store.Wallets.Kind:
		return fmt.Sprintf("wallet %s: %s", f.ID, f.Problem)
	}
	return fmt.Sprintf("%s in %s: %s", f.ID, f.Kind.Name, f.Problem)
}

// auditor is one run of [Verify].
type auditor struct {
	engine store.Engine
	result Result
	// balances and netInflow are the two ways to each asset's total, as of the snapshot.
	balances, netInflow sums
	faults              map[store.Key]string
}

func newAuditor(engine store.Engine) *auditor {
	return &auditor{engine: engine, balances: sums{}, netInflow: sums{}, faults: map[store.Key]string{}}
}

// Verify audits a store that others may be writing to. An error means that it could not finish.
//
// Only wallets and holds are read in a snapshot, which MongoDB keeps for minutes. The
// history behind them never changes, so it is read afterwards, however long that takes.
func Verify(ctx context.Context, engine store.Engine, checkpoints Checkpoints) (Result, error) {
	a := newAuditor(engine)
	if checkpoints.Earlier != nil {
		if err := a.compareCheckpoint(ctx, checkpoints.Earlier); err != nil {
			return Result{}, err
		}
	}
	heads, err := newHeadFile()
	if err != nil {
		return Result{}, err
	}
	defer heads.Close()
	if err := engine.Snapshot(ctx, func(r store.Reader) error { return a.checkWallets(ctx, a.tolerate(r), heads) }); err != nil {
		return Result{}, err
	}

	if err := a.checkHistory(ctx, heads); err != nil {
		return Result{}, err
	}
	a.checkTotals()
	if checkpoints.Next != nil {
		if err := writeCheckpoint(checkpoints.Next, heads.all()); err != nil {
			return Result{}, err
		}
	}
	a.result.Faults, err = a.listFaults(ctx)
	return a.result, err
}

// checkHistory reads from the entries to the transactions and the other way round, side by side.
func (a *auditor) checkHistory(ctx context.Context, heads *headFile) error {
	second := newAuditor(a.engine)
	passes, ctx := errgroup.WithContext(ctx)
	passes.Go(func() error { return a.checkChains(ctx, heads.all()) })
	passes.Go(func() error { return second.checkTransactions(ctx) })
	err := passes.Wait()
	a.result.Transactions = second.result.Transactions
	for key, problem := range second.faults {
		a.fault(key, "%s", problem)
	}
	return err
}

func (a *auditor) checkTotals() {
	for _, asset := range a.balances.assets() {
		total, inflow := a.balances.of(asset), a.netInflow.of(asset)
		a.result.Totals = append(a.result.Totals, Total{asset, total})
		if total.Cmp(inflow) != 0 {
			a.fault(store.Assets.Key(asset.Asset), "its wallets hold %s, but money in less money out is %s", Format(total, asset), Format(inflow, asset))
		}
	}
}

func (a *auditor) fault(key store.Key, format string, args ...any) {
	if a.faults[key] == "" {
		a.faults[key] = fmt.Sprintf(format, args...)
	}
}

func (a *auditor) walletFault(id, format string, args ...any) {
	a.fault(store.Wallets.Key(id), format, args...)
}

func (a *auditor) listFaults(ctx context.Context) ([]Fault, error) {
	var faults []Fault
	for key, problem := range maps.Clone(a.faults) {
		fault := Fault{Key: key, Problem: problem}
		if key.Kind == store.Wallets.Kind {
			w, err := store.Wallets.Find(ctx, a.current(), key.ID)
			if err != nil {
				return nil, err
			}
			fault.Owner = cmp.Or(w, &ledger.Wallet{}).Owner
		}
		faults = append(faults, fault)
	}
	slices.SortFunc(faults, func(a, b Fault) int { return cmp.Compare(a.Key.String(), b.Key.String()) })
	return faults, nil
}
