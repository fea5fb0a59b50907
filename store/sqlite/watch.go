package sqlite

import (
	"context"
	"strings"
	"time"

	"dompet/store"
)

// SQLite tells no process of another's commits, so each commit lists
// the watched records that it changed in a short log, which watchers poll.
const (
	createChangeLog = "CREATE TABLE IF NOT EXISTS change_log (position INTEGER PRIMARY KEY, kind TEXT NOT NULL, ids TEXT NOT NULL) STRICT"
	changeLogLength = 512
	pollInterval    = 15 * time.Millisecond
)

func (e *Engine) logChanges(changes []store.Change) error {
	changed := map[*store.Kind][]string{}
	for _, change := range changes {
		if change.Kind.Watched && change.Writes() {
			changed[change.Kind] = append(changed[change.Kind], change.ID)
		}
	}
	for kind, ids := range changed {
		result, err := e.writer.exec("INSERT INTO change_log (kind, ids) VALUES (?, ?)", kind.Name, strings.Join(ids, " "))
		if err != nil {
			return err
		}
		if position, _ := result.LastInsertId(); position%changeLogLength == 0 {
			if _, err := e.writer.exec("DELETE FROM change_log WHERE position <= ?", position-changeLogLength); err != nil {
				return err
			}
		}
	}
	return nil
}

// Watch implements [store.Engine].
func (e *Engine) Watch(ctx context.Context, kind *store.Kind, changed func(ids []string)) error {
	var seen int64
	if err := e.readers.db.QueryRowContext(ctx, "SELECT coalesce(max(position), 0) FROM change_log").Scan(&seen); err != nil {
		return err
	}
	changed(nil)
	poll := time.NewTicker(pollInterval)
	defer poll.Stop()
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-poll.C:
		}
		rows, err := e.readers.query("SELECT position, kind, ids FROM change_log WHERE position > ? ORDER BY position", seen)
		if err != nil {
			return err
		}
		var position int64
		var name, ids string
		err = each(rows, func() error {
			if position != seen+1 {
				changed(nil)
			} else if name == kind.Name {
				changed(strings.Fields(ids))
			}
			seen = position
			return nil
		}, &position, &name, &ids)
		if err != nil {
			return err
		}
	}
}
