package sqlite

import (
	"fmt"
	"os"
	"sync"
	"sync/atomic"
)

const (
	// checkpointAfter is how many rows may be written before the log is copied into the database.
	// Rare checkpoints copy a busy page once rather than often.
	checkpointAfter = 12_000
	// Each pass copies what was logged during the one before, so after one of fewPages little is left.
	fewPages  = 2_000
	maxPasses = 4

	// What one checkpoint fails to copy, the next one does.
	checkpoint = "PRAGMA wal_checkpoint(PASSIVE)"
)

// checkpointer copies the log on a connection of its own, while commits go on. The writer then
// has only the last few pages to copy before it can start the log again from its beginning.
type checkpointer struct {
	db      *statements
	file    func() (*os.File, error)
	rows    int // written since the last checkpoint, or -1 while one runs
	running sync.WaitGroup
	done    atomic.Bool
	// After a failed sync the log may hold the only copy of some pages, so nothing may restart or remove it.
	syncFailure atomic.Pointer[error]
}

// keptOpen holds files until the process ends. Closing one would drop the locks that SQLite has on it.
var keptOpen sync.Map

func newCheckpointer(db *statements, path string) *checkpointer {
	return &checkpointer{db: db, file: sync.OnceValues(func() (*os.File, error) {
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		keptOpen.Store(file, nil)
		return file, err
	})}
}

// wrote is called by the writer after each commit.
func (c *checkpointer) wrote(rows int, writer *statements) {
	switch {
	case c.done.Swap(false):
		_, _ = writer.exec(checkpoint)
		c.rows = 0
	case c.rows < 0:
	case c.rows < checkpointAfter:
		c.rows += rows
	default:
		c.rows = -1
		c.running.Go(c.catchUp)
	}
}

func (c *checkpointer) catchUp() {
	var busy, logged, copied int
	for range maxPasses {
		before := copied
		file, err := c.file()
		if err != nil || c.db.db.QueryRow(checkpoint).Scan(&busy, &logged, &copied) != nil {
			break
		}
		// SQLite syncs the database only once the whole log is copied. Without this, the writer would wait for every page.
		if err := file.Sync(); err != nil {
			c.syncFailure.Store(new(fmt.Errorf("the disk did not take the database's pages; repair it, then restart dompet: %w", err)))
			return
		}
		if copied-before < fewPages {
			break
		}
	}
	c.done.Store(true)
}

func (c *checkpointer) failure() error {
	if err := c.syncFailure.Load(); err != nil {
		return *err
	}
	return nil
}
