package mongodb

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"dompet/store"
)

// guard is how a commit makes sure that a record is as its change expects.
type guard int

const (
	// A new record is guarded by its unique _id.
	byUniqueID guard = iota
	// Any other is compared in the transaction's snapshot, and then written by _id alone, which is
	// the server's fast path. If it changes after the snapshot, the server refuses the write.
	byComparison
	// In a small commit, naming the version in each update's filter costs less than that round trip.
	byFilter
	// Settings, which nearly every commit reads, would cost that round trip too: see [probe].
	byProbe
)

// maxFiltered is how many stored records a small commit has at most, settings apart.
const maxFiltered = 4

// errUnexplained is a conflict whose records must be looked for once the transaction has ended.
var errUnexplained = errors.New("a write did not find its record as expected")

// commit is one attempt at some changes.
type commit struct {
	changes []store.Change
	small   bool
}

// Commit implements [store.Engine]. It tries once: the store retries, within its own bounds.
func (e *Engine) Commit(ctx context.Context, changes []store.Change) error {
	c := newCommit(changes)
	compared, encoded := c.compared(), sync.OnceValues(func() (*bulk, error) { return c.encode(e.db.Name()) })
	if len(compared) > 0 {
		go encoded() //nolint:errcheck // It works while the server compares, and is asked again below.
	}
	err := e.transact(ctx, func(ctx context.Context) error {
		compareErr := e.reader.compare(ctx, compared)
		writes, err := encoded()
		if err = cmp.Or(err, compareErr); err != nil {
			return err
		}
		return writes.send(ctx, e.client)
	})
	if errors.Is(err, errUnexplained) {
		err = cmp.Or[error](e.reader.compare(ctx, changes), &store.ConflictError{})
	}
	if hasLabel(err, labelTransient) && ctx.Err() == nil {
		err = &store.ConflictError{}
	}
	if _, lost := errors.AsType[*store.ConflictError](err); lost {
		e.suspectAbandoned()
	}
	return err
}

func newCommit(changes []store.Change) commit {
	stored := 0
	for _, change := range changes {
		if change.Old != nil && !change.Kind.Shared {
			stored++
		}
	}
	return commit{changes, stored <= maxFiltered}
}

func (c commit) guardOf(change store.Change) guard {
	switch {
	case !change.Writes() && change.Kind.Shared:
		return byProbe
	case change.Writes() && change.Old == nil:
		return byUniqueID
	case change.Writes() && change.New != nil && c.small:
		return byFilter
	default:
		return byComparison
	}
}

func (c commit) compared() (changes []store.Change) {
	for _, change := range c.changes {
		if c.guardOf(change) == byComparison {
			changes = append(changes, change)
		}
	}
	return changes
}

// encode goes kind by kind: the server batches neighbouring inserts, and a lost race for a wallet shows before any of them.
func (c commit) encode(database string) (*bulk, error) {
	byKind := map[*store.Kind][]store.Change{}
	for _, change := range c.changes {
		byKind[change.Kind] = append(byKind[change.Kind], change)
	}
	writes := &bulk{database: database, small: c.small}
	for _, kind := range store.Kinds {
		movesMoney := kind.Floor != nil && slices.ContainsFunc(byKind[kind], store.Change.Writes)
		for _, change := range byKind[kind] {
			switch guard := c.guardOf(change); {
			case change.Writes():
				if err := write(writes, change, guard); err != nil {
					return nil, &store.RecordError{Key: change.Key, Err: err}
				}
			case guard == byProbe:
				probe(writes, change)
			case movesMoney:
				lock(writes, change)
			}
		}
	}
	return writes, nil
}
