package store

import (
	"context"
	"fmt"
)

// Engine is a database of versioned records. It knows no rule of money.
type Engine interface {
	// Prepare creates whatever the kinds need and the database lacks.
	Prepare(ctx context.Context, kinds ...*Kind) error

	// Current sees every commit that was acknowledged before the read began, in any process.
	Current() Reader
	// Recent sees only durable commits, but may miss the latest. It is cheaper,
	// and enough for a decision, since Commit checks what the decision read.
	Recent() Reader
	// Snapshot calls read with a reader that sees one moment throughout, or fails.
	Snapshot(ctx context.Context, read func(Reader) error) error

	// Commit makes all of the changes durable, or none. If any record is not as its change's Old says,
	// it returns a [*ConflictError]. After a [*RecordError] nothing was written either.
	// After any other error the outcome is unknown.
	Commit(ctx context.Context, changes []Change) error

	// Watch calls changed with the ids of a watched kind's records that any process commits, until it fails or ctx ends.
	// It passes nil once it has started, and whenever it may have missed some.
	Watch(ctx context.Context, kind *Kind, changed func(ids []string)) error

	Close() error
}

// Reader reads records, which its callers must not change.
type Reader interface {
	// Get returns those of the records that exist, in any order. An id that is asked for twice may come twice.
	Get(ctx context.Context, kind *Kind, ids []string) ([]Record, error)
	// Scan returns the records in a range, in the byte order of their keys.
	Scan(ctx context.Context, r Range) ([]Record, error)
}

// Range is a stretch of an index.
type Range struct {
	Index *Index
	// From is inclusive and To exclusive. An empty To is no bound.
	From, To   string
	Descending bool
	Limit      int
}

// Key names a record.
type Key struct {
	Kind *Kind
	ID   string
}

func (k Key) String() string { return k.Kind.Name + " " + k.ID }

// Change is what a commit expects of one record, and what it leaves. Nil is absent.
// When New is Old, the record is only compared.
type Change struct {
	Key
	Old, New Record
}

// Writes reports whether the change does more than compare.
func (c Change) Writes() bool { return c.New != c.Old }

// Expected is the version that the record must be at: zero if it must be absent.
func (c Change) Expected() int64 { return versionOf(c.Old) }

func versionOf(record Record) int64 {
	if record == nil {
		return 0
	}
	return record.Header().Version
}

// ConflictError is a commit that lost a race, and wrote nothing.
type ConflictError struct {
	// Moved holds the records that have changed, as far as the engine can tell. It can be empty.
	Moved []Key
}

func (e *ConflictError) Error() string {
	return fmt.Sprint("another commit came first: ", e.Moved)
}

// RecordError is a record that the database refuses to store, or that no longer decodes.
type RecordError struct {
	Key
	Err error
}

func (e *RecordError) Error() string { return fmt.Sprintf("%v: %v", e.Key, e.Err) }
func (e *RecordError) Unwrap() error { return e.Err }
