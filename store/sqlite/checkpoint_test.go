package sqlite

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"dompet/ledger"
	"dompet/store"
)

// nearCheckpoint returns an engine whose next commit starts a checkpoint, and a way to commit.
func nearCheckpoint(t *testing.T) (engine *Engine, path string, commit func() error) {
	path = filepath.Join(t.TempDir(), "dompet.db")
	engine, err := Open(t.Context(), path)
	require.NoError(t, err)
	require.NoError(t, engine.Prepare(t.Context(), store.Kinds...))
	engine.log.rows = checkpointAfter
	commits := 0
	return engine, path, func() error {
		commits++
		entry := &ledger.Entry{Head: ledger.Head{ID: fmt.Sprint(commits), Version: 1}}
		return engine.Commit(t.Context(), []store.Change{{Key: store.Entries.Key(entry.ID), New: entry}})
	}
}

func TestClosingDuringACheckpointLeavesOneFile(t *testing.T) {
	engine, path, commit := nearCheckpoint(t)
	require.NoError(t, commit())
	require.NoError(t, engine.Close())
	require.True(t, engine.log.done.Load())
	require.NoFileExists(t, path+"-wal")
}

func TestTheLogStartsAgainAfterACheckpoint(t *testing.T) {
	engine, _, commit := nearCheckpoint(t)
	defer engine.Close()
	logged := func() (pages int) {
		require.NoError(t, engine.readers.db.QueryRow("PRAGMA wal_checkpoint(NOOP)").Scan(new(int), &pages, new(int)))
		return pages
	}
	require.NoError(t, commit())
	engine.log.running.Wait()
	before := logged()
	require.NoError(t, commit())
	require.NoError(t, commit())
	require.Less(t, logged(), before)
}

func TestAFailedSyncStopsCommitsAndKeepsTheLog(t *testing.T) {
	engine, path, commit := nearCheckpoint(t)
	closed, err := os.CreateTemp(t.TempDir(), "")
	require.NoError(t, err)
	require.NoError(t, closed.Close())
	engine.log.file = func() (*os.File, error) { return closed, nil }

	require.NoError(t, commit())
	engine.log.running.Wait()
	require.ErrorIs(t, commit(), os.ErrClosed)
	require.ErrorIs(t, engine.Close(), os.ErrClosed)
	require.FileExists(t, path+"-wal")
}
