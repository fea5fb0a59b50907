package sqlite

import (
	"context"
	"sync/atomic"
)

// checkpointAfter is how many rows may be written before the log is copied into the database.
// Rare checkpoints copy a busy page once rather than often.
const checkpointAfter = 15_000

// checkpointer copies the log on a connection of its own, while commits go on. The writer then
// has only the last few pages to copy before it can start the log again from its beginning.
type checkpointer struct {
	db   *statements
	rows int // written since the last checkpoint, or -1 while one runs
	done atomic.Bool
}

// wrote is called by the writer after each commit. A checkpoint that fails loses nothing, and the next one makes up for it.
func (c *checkpointer) wrote(rows int, writer *statements) {
	const checkpoint = "PRAGMA wal_checkpoint(PASSIVE)"
	switch {
	case c.done.Swap(false):
		_, _ = writer.exec(checkpoint)
		c.rows = 0
	case c.rows < 0:
	case c.rows < checkpointAfter:
		c.rows += rows
	default:
		c.rows = -1
		go func() {
			defer c.done.Store(true)
			_, _ = c.db.db.ExecContext(context.Background(), checkpoint)
		}()
	}
}
