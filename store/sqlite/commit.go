package sqlite

import (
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
}

// Commit implements [store.Engine].
func (e *Engine) Commit(ctx context.Context, changes []store.Change) error {
	// Encoding comes before the lock, so that it overlaps another group's commit.
	writes, err := writesOf(changes)
	if err != nil {
		return err
	}
	if len(writes) == 0 {
		moved, err := compare(e.readers, changes)
		return conflictOver(moved, err)
	}

	e.writing.Lock()
	defer e.writing.Unlock()
	if err := ctx.Err(); err != nil {
		return err
	}
	if _, err := e.writer.exec("BEGIN IMMEDIATE"); err != nil {
		return err
	}
	if err = e.apply(changes, writes); err == nil {
		_, err = e.writer.exec("COMMIT")
	}
	if err != nil {
		_, _ = e.writer.exec("ROLLBACK") // It fails only if SQLite has rolled back by itself.
		return err
	}
	e.log.wrote(len(writes), e.writer)
	return nil
}

func (e *Engine) apply(changes []store.Change, writes []write) error {
	moved, err := compare(e.writer, changes)
	if err != nil {
		return err
	}
	// It goes on after a conflict, so that one retry can refresh all that has moved.
	for _, w := range writes {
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

func writesOf(changes []store.Change) ([]write, error) {
	writes := make([]write, 0, len(changes))
	for _, change := range changes {
		if !change.Writes() {
			continue
		}
		w, err := writeOf(change)
		if err != nil {
			return nil, &store.RecordError{Key: change.Key, Err: err}
		}
		writes = append(writes, w)
	}
	return writes, nil
}

func writeOf(change store.Change) (write, error) {
	table := tables[change.Kind]
	if change.New == nil {
		return write{change.Key, table.delete, []any{change.ID, change.Expected()}}, nil
	}
	text, err := json.Marshal(change.New)
	if err != nil {
		return write{}, err
	}
	version, keys := change.New.Header().Version, indexKeys(change.Kind, change.New)
	if change.Old == nil {
		return write{change.Key, table.insert, append([]any{change.ID, version, string(text)}, keys...)}, nil
	}
	// SQLite rewrites the index of each column that a statement sets, changed or not.
	if slices.Equal(keys, indexKeys(change.Kind, change.Old)) {
		return write{change.Key, table.update, []any{version, string(text), change.ID, change.Expected()}}, nil
	}
	return write{change.Key, table.reindex, slices.Concat([]any{version, string(text)}, keys, []any{change.ID, change.Expected()})}, nil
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
