package storetest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"dompet/ledger"
	"dompet/store"
)

func TestEngine(t *testing.T) {
	onEngine := func(test func(*testing.T, store.Engine)) func(*testing.T, Database) {
		return func(t *testing.T, db Database) { test(t, db.Open(t, store.Options{}).Engine()) }
	}
	suite(t, map[string]func(*testing.T, Database){
		"records come back as they were written":     onEngine(recordsComeBack),
		"a commit on a stale version writes nothing": onEngine(staleCommitWritesNothing),
		"a commit of 20 MB is whole or nothing":      onEngine(largeCommitIsAtomic),
		"settings are compared and never written":    onEngine(settingsAreCompared),
		"of racing commits exactly one wins":         onEngine(oneRacingCommitWins),
		"two commits cannot each miss the other":     onEngine(crossedCommitsConflict),
		"the database refuses an overdraft":          onEngine(databaseRefusesOverdraft),
		"scans follow the byte order of keys":        onEngine(scansFollowKeys),
		"a snapshot does not see later commits":      onEngine(snapshotStandsStill),
		"a watch hears of another engine's commits":  watchHearsOthers,
	})
}

func recordsComeBack(t *testing.T, engine store.Engine) {
	first := wallet(t, `"½" $a.b 💰`, 1, 0)
	first.Balance, first.Floor, first.CreatedAt = ledger.MaxAmount.Neg(), ledger.MaxAmount.Neg(), 1_800_000_000_123
	first.Limits = ledger.Limits{PerDay: new(ledger.Units(0)), TimeZone: "Asia/Jakarta"}
	first.FirstExpiry = 5
	commit(t, engine, insert(first))
	require.Equal(t, first, stored(t, engine, first.Name))

	// A step of 35 digits, a step of one at 34 digits, and fields that come and go.
	second := *first
	second.Version, second.Balance, second.FirstExpiry, second.OwnerHolds, second.Limits = 7, ledger.MaxAmount, 0, 1, ledger.Limits{}
	third := second
	third.Version, third.Balance = 8, ledger.MaxAmount.Sub(ledger.Units(1))
	for _, change := range []store.Change{replace(first, &second), replace(&second, &third)} {
		commit(t, engine, change)
		require.Equal(t, change.New, stored(t, engine, first.Name))
	}

	commit(t, engine, store.Change{Key: keyOf(t, first.Name), Old: &third})
	require.Nil(t, stored(t, engine, first.Name))
}

func staleCommitWritesNothing(t *testing.T, engine store.Engine) {
	old, current := wallet(t, "a", 1, 10), wallet(t, "a", 2, 20)
	entry := store.Change{Key: store.Entries.Key(old.ID), New: &ledger.Entry{Head: old.Head}}
	commit(t, engine, insert(old), entry)
	commit(t, engine, replace(old, current))
	var crowd []store.Change // An engine may guard a large commit in another way than a small one.
	for i := range 8 {
		commit(t, engine, insert(wallet(t, fmt.Sprint(i), 1, 0)))
		crowd = append(crowd, replace(wallet(t, fmt.Sprint(i), 1, 0), wallet(t, fmt.Sprint(i), 2, 5)))
	}

	for name, stale := range map[string]store.Change{
		"update":                    replace(old, wallet(t, "a", 2, 99)),
		"update to the same result": replace(old, wallet(t, "a", 2, 20)),
		"update that skips ahead":   replace(old, wallet(t, "a", 3, 99)),
		"update from the future":    replace(wallet(t, "a", 3, 20), wallet(t, "a", 4, 99)),
		"update of a missing one":   replace(wallet(t, "missing", 1, 0), wallet(t, "missing", 2, 5)),
		"delete":                    {Key: keyOf(t, "a"), Old: old},
		"comparison":                replace(old, old),
		"expected absence":          {Key: keyOf(t, "a")},
		"second wallet":             insert(wallet(t, "a", 1, 99)),
		"second entry":              entry,
	} {
		for _, changes := range [][]store.Change{{stale}, {insert(wallet(t, "neighbour", 1, 1)), stale}, append(crowd, stale)} {
			var conflict *store.ConflictError
			require.ErrorAs(t, engine.Commit(t.Context(), changes), &conflict, name)
			require.Subset(t, []store.Key{stale.Key}, conflict.Moved, name)
			require.Equal(t, current, stored(t, engine, "a"), name)
			require.Nil(t, stored(t, engine, "neighbour"), name)
			require.Nil(t, stored(t, engine, "missing"), name)
		}
	}
	// A stale wallet also numbers its next entry wrongly. The cache must hear of the cause.
	conflict := requireErrorAs[*store.ConflictError](t, engine.Commit(t.Context(), []store.Change{replace(old, wallet(t, "a", 2, 99)), entry}))
	require.Contains(t, conflict.Moved, keyOf(t, "a"))

	commit(t, engine, append(crowd, replace(current, current), store.Change{Key: keyOf(t, "missing")})...)
}

func largeCommitIsAtomic(t *testing.T, engine store.Engine) {
	var changes []store.Change
	var ids []string
	for i := range 100 {
		receipt := &ledger.Receipt{Head: ledger.Head{ID: idOf(t, fmt.Sprint(i)), Version: 1}, Result: strings.Repeat("x", 200_000)}
		changes, ids = append(changes, store.Change{Key: store.Receipts.Key(receipt.ID), New: receipt}), append(ids, receipt.ID)
	}
	requireStored := func(count int) {
		records, err := engine.Current().Get(t.Context(), store.Receipts.Kind, ids)
		require.NoError(t, err)
		require.Equal(t, count, len(records))
	}
	last := changes[99]
	commit(t, engine, last)
	conflict := requireErrorAs[*store.ConflictError](t, engine.Commit(t.Context(), changes))
	require.Equal(t, []store.Key{last.Key}, conflict.Moved)
	requireStored(1)

	commit(t, engine, append(changes[:99], insert(wallet(t, "a", 1, 0)))...)
	requireStored(100)
}

func settingsAreCompared(t *testing.T, engine store.Engine) {
	asset := func(code string, version int64) *ledger.Asset {
		return &ledger.Asset{Head: ledger.Head{ID: code, Version: version}}
	}
	unchanged := func(a *ledger.Asset) store.Change { return store.Change{Key: store.Assets.Key(a.ID), Old: a, New: a} }
	absent := func(code string) store.Change { return store.Change{Key: store.Assets.Key(code)} }
	gold := asset("GOLD", 2)
	commit(t, engine, store.Change{Key: store.Assets.Key("GOLD"), New: gold})

	for _, stale := range [][]store.Change{
		{unchanged(asset("GOLD", 1))}, {absent("GOLD")}, {unchanged(asset("LEAD", 1))}, {absent("GOLD"), unchanged(asset("LEAD", 1))},
	} {
		requireErrorAs[*store.ConflictError](t, engine.Commit(t.Context(), append(stale, insert(wallet(t, "a", 1, 0)))))
		require.Nil(t, stored(t, engine, "a"))
	}
	// One record too many must not make up for one too few.
	commit(t, engine, insert(wallet(t, "b", 2, 0)))
	for _, setting := range []store.Change{absent("GOLD"), unchanged(asset("GOLD", 1))} {
		stale := []store.Change{setting, replace(wallet(t, "b", 1, 0), wallet(t, "b", 2, 5))}
		requireErrorAs[*store.ConflictError](t, engine.Commit(t.Context(), stale))
	}
	// No comparison has changed the setting, and comparisons do not conflict with each other.
	require.NoError(t, errors.Join(race(16, func(i int) error {
		return engine.Commit(t.Context(), []store.Change{unchanged(gold), absent("LEAD"), insert(wallet(t, fmt.Sprint(i), 1, 0))})
	})...))
}

func oneRacingCommitWins(t *testing.T, engine store.Engine) {
	var before store.Record
	for version := int64(1); version <= 3; version++ {
		errs := race(8, func(i int) error {
			return engine.Commit(t.Context(), []store.Change{{Key: keyOf(t, "a"), Old: before, New: wallet(t, "a", version, int64(i))}})
		})
		winner := slices.Index(errs, nil)
		require.NotEqual(t, -1, winner, errs)
		for _, err := range slices.Delete(errs, winner, winner+1) {
			requireErrorAs[*store.ConflictError](t, err)
		}
		before = stored(t, engine, "a")
		require.Equal(t, wallet(t, "a", version, int64(winner)), before)
	}
}

// Each commit rests on the wallet that the other writes. If both won, no order would explain them.
func crossedCommitsConflict(t *testing.T, engine store.Engine) {
	for round := range 20 {
		names := []string{fmt.Sprint("a", round), fmt.Sprint("b", round)}
		before, version := make([]store.Record, 2), int64(1)
		if exist := round%2 == 0; exist {
			a, b := wallet(t, names[0], 1, 0), wallet(t, names[1], 1, 0)
			commit(t, engine, insert(a), insert(b))
			before, version = []store.Record{a, b}, 2
		}
		errs := race(2, func(i int) error {
			return engine.Commit(t.Context(), []store.Change{
				{Key: keyOf(t, names[i]), Old: before[i], New: wallet(t, names[i], version, 5)},
				{Key: keyOf(t, names[1-i]), Old: before[1-i], New: before[1-i]},
			})
		})
		requireErrorAs[*store.ConflictError](t, errors.Join(errs...))
		if winner := slices.Index(errs, nil); winner >= 0 {
			require.Equal(t, store.Wallets.Of(before[1-winner]), stored(t, engine, names[1-winner]))
		}
	}
}

func databaseRefusesOverdraft(t *testing.T, engine store.Engine) {
	for i, row := range []struct {
		balance, floor int64
		allowed        bool
	}{
		{0, 0, true}, {-1, 0, false}, {5, -100, true},
		{-99, -100, true}, {-100, -100, true}, {-101, -100, false}, {-1000, -999, false}, {-9, -10, true},
	} {
		before, after := wallet(t, fmt.Sprint(i), 1, 10), wallet(t, fmt.Sprint(i), 2, row.balance)
		after.Floor = ledger.Units(row.floor)
		commit(t, engine, insert(before))
		if err := engine.Commit(t.Context(), []store.Change{replace(before, after)}); row.allowed {
			require.NoError(t, err, row)
		} else {
			require.Equal(t, keyOf(t, before.Name), requireErrorAs[*store.RecordError](t, err).Key)
			require.Equal(t, before, stored(t, engine, before.Name))
		}
	}
	requireErrorAs[*store.RecordError](t, engine.Commit(t.Context(), []store.Change{insert(wallet(t, "new", 1, -1))}))
}

func scansFollowKeys(t *testing.T, engine store.Engine) {
	names := []string{"%", "|", "B", "a", "é", "\uffee", "💰"}
	for _, name := range names {
		commit(t, engine, insert(wallet(t, name, 1, 0)))
	}
	scan := func(descending bool) (found []string) {
		span := store.WalletsByOwner.Under(store.Prefix(t.Name()), 2)
		span.Descending = descending
		for record, err := range store.Walk(t.Context(), engine.Current(), span) {
			require.NoError(t, err)
			found = append(found, store.Wallets.Of(record).Name)
		}
		return found
	}
	require.Equal(t, names, scan(false))
	slices.Reverse(names)
	require.Equal(t, names, scan(true))

	moved := wallet(t, "💰", 2, 0)
	moved.Owner += "|"
	commit(t, engine, replace(wallet(t, "💰", 1, 0), moved))
	require.Equal(t, names[1:], scan(true))
}

func snapshotStandsStill(t *testing.T, engine store.Engine) {
	before := wallet(t, "a", 1, 10)
	commit(t, engine, insert(before))
	require.NoError(t, engine.Snapshot(t.Context(), func(snapshot store.Reader) error {
		found, err := store.Wallets.Find(t.Context(), snapshot, before.ID)
		require.NoError(t, err)
		require.Equal(t, before, found)
		commit(t, engine, replace(before, wallet(t, "a", 2, 20)), insert(wallet(t, "b", 1, 0)))
		all, err := snapshot.Scan(t.Context(), store.WalletsByOwner.Under(store.Prefix(t.Name()), 10))
		require.Equal(t, []store.Record{before}, all)
		return err
	}))
}

func watchHearsOthers(t *testing.T, db Database) {
	watcher, writer := db.Open(t, store.Options{}).Engine(), db.Open(t, store.Options{}).Engine()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	started, heard := false, false
	_ = watcher.Watch(ctx, store.Wallets.Kind, func(ids []string) {
		if !started {
			require.Nil(t, ids)
			started = true
			commit(t, writer, insert(wallet(t, "a", 1, 0)))
		} else if slices.Contains(ids, idOf(t, "a")) {
			heard = true
			stop()
		}
	})
	require.True(t, heard)
}

func TestStoreRefusesANewerFormat(t *testing.T) {
	t.Parallel()
	Each(t, func(t *testing.T, db Database) {
		engine := db.Open(t, store.Options{}).Engine()
		format, err := store.Formats.Find(t.Context(), engine.Current(), store.FormatID)
		require.NoError(t, err)
		newer := &store.Format{Head: ledger.Head{ID: format.ID, Version: 2}, Format: store.CurrentFormat + 1}
		commit(t, engine, store.Change{Key: store.Formats.Key(format.ID), Old: format, New: newer})

		_, err = store.Open(t.Context(), db.Engine(t), store.Options{})
		require.ErrorContains(t, err, "upgrade dompet")
	})
}

func TestStoresOpenOneNewDatabaseTogether(t *testing.T) {
	t.Parallel()
	Each(t, func(t *testing.T, db Database) {
		for i := range 3 {
			t.Run(fmt.Sprint(i), func(t *testing.T) {
				t.Parallel()
				require.NoError(t, db.Open(t, store.Options{}).Ping(t.Context()))
			})
		}
	})
}
