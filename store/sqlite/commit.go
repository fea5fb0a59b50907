package sqlite

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"dompet/store"
)

// write is a statement that changes one row if the record is at its expected version, and else none.
type write struct {
	store.Key
	query string
	args  []any
	err   error // from encoding
}

// Commit implements [store.Engine].
func (e *Engine) Commit(ctx context.Context, changes []store.Change) error {
	written := slices.DeleteFunc(slices.Clone(changes), func(change store.Change) bool { return !change.Writes() })
	if len(written) == 0 {
		return conflictOver(compare(e.readers, changes))
	}
	writes := encode(written)

	e.writing.Lock()
	defer e.writing.Unlock()
	if err := cmp.Or(ctx.Err(), e.log.failure()); err != nil {
		return err
	}
	if _, err := e.writer.exec("BEGIN IMMEDIATE"); err != nil {
		return err
	}
	err := e.apply(changes, writes)
	if err == nil {
		_, err = e.writer.exec("COMMIT")
	}
	if err != nil {
		_, _ = e.writer.exec("ROLLBACK") // It fails only if SQLite has rolled back by itself.
		return err
	}
	e.log.wrote(len(written), e.writer)
	return nil
}

func (e *Engine) apply(changes []store.Change, writes <-chan write) error {
	moved, err := compare(e.writer, changes)
	if err != nil {
		return err
	}
	// It goes on after a conflict, so that one retry can refresh all that has moved.
	for w := range writes {
		if w.err != nil {
			return &store.RecordError{Key: w.Key, Err: w.err}
		}
		result, err := e.writer.exec(w.query, w.args...)
		if cause, ok := errors.AsType[*sqlite.Error](err); ok && cause.Code()&0xff == codes.SQLITE_CONSTRAINT {
			return &store.RecordError{Key: w.Key, Err: err}
		} else if err != nil {
			return err
		}
		if rows, _ := result.RowsAffected(); rows == 0 {
			moved = append(moved, w.Key)
		}
	}
	return conflictOver(moved, e.logChanges(changes))
}

func conflictOver(moved []store.Key, err error) error {
	if len(moved) > 0 {
		return &store.ConflictError{Moved: moved}
	}
	return err
}

// compare returns the records that the changes only read, and that have moved since.
func compare(db *statements, changes []store.Change) (moved []store.Key, err error) {
	for _, change := range changes {
		if change.Writes() {
			continue
		}
		rows, err := db.query(tables[change.Kind].version, change.ID)
		if err != nil {
			return nil, err
		}
		var version int64
		if err := each(rows, func() error { return nil }, &version); err != nil {
			return nil, err
		}
		if version != change.Expected() {
			moved = append(moved, change.Key)
		}
	}
	return moved, nil
}

// encode works ahead of the one writer, which is what bounds the rate.
func encode(changes []store.Change) <-chan write {
	const worthWaking = 16 // another thread
	writes := make(chan write, len(changes))
	fill := func() {
		defer close(writes)
		for _, change := range changes {
			writes <- writeOf(change)
		}
	}
	if len(changes) < worthWaking {
		fill()
	} else {
		go fill()
	}
	return writes
}

func writeOf(change store.Change) write {
	table, guard := tables[change.Kind], []any{change.ID, change.Expected()}
	if change.New == nil {
		return write{Key: change.Key, query: table.delete, args: guard}
	}
	text, err := json.Marshal(change.New)
	content, keys := []any{change.New.Header().Version, string(text)}, indexKeys(change.Kind, change.New)
	switch {
	case change.Old == nil:
		return write{change.Key, table.insert, slices.Concat([]any{change.ID}, content, keys), err}
	case slices.Equal(keys, indexKeys(change.Kind, change.Old)):
		// SQLite rewrites the index of each column that a statement sets, changed or not.
		return write{change.Key, table.update, slices.Concat(content, guard), err}
	default:
		return write{change.Key, table.reindex, slices.Concat(content, keys, guard), err}
	}
}

func indexKeys(kind *store.Kind, record store.Record) []any {
	keys := make([]any, len(kind.Indexes))
	for i, index := range kind.Indexes {
		if key := index.Key(record); key != "" {
			keys[i] = key
		}
	}
	return keys
}
