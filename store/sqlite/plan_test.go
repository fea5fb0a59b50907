package sqlite

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"dompet/store"
)

func open(t *testing.T, path string) *Engine {
	engine, err := Open(t.Context(), path)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, engine.Close()) })
	require.NoError(t, engine.Prepare(t.Context(), store.Kinds...))
	return engine
}

// These are all the shapes of query that the engine has, so no API call can scan a table.
func TestEveryQueryUsesAnIndex(t *testing.T) {
	engine := open(t, filepath.Join(t.TempDir(), "dompet.db"))
	requireIndexed := func(kind *store.Kind, query string) {
		args := make([]any, strings.Count(query, "?"))
		for i := range args {
			args[i] = "1"
		}
		rows, err := engine.writer.query("EXPLAIN QUERY PLAN "+query, args...)
		require.NoError(t, err)
		var plan, step string
		require.NoError(t, each(rows, func() error { plan += step + "\n"; return nil }, new(int), new(int), new(int), &step))
		require.Contains(t, plan, "SEARCH "+kind.Name+" USING", query)
		require.NotContains(t, plan, "SCAN "+kind.Name, query)
		require.NotContains(t, plan, "TEMP B-TREE", query)
	}
	for kind, table := range tables {
		for _, query := range []string{table.get, table.version, table.update, table.reindex, table.delete} {
			requireIndexed(kind, query)
		}
		for _, index := range append([]*store.Index{kind.ByID}, kind.Indexes...) {
			for _, span := range []store.Range{{}, {To: "z"}, {Descending: true}, {To: "z", Descending: true}} {
				span.Index = index
				query, _ := scanQuery(span)
				requireIndexed(kind, query)
			}
		}
	}
}

func TestANewFileIsPrivateAndDurable(t *testing.T) {
	path := filepath.Join(t.TempDir(), "50% off? #1.db")
	engine := open(t, path)

	var journal string
	var synchronous int
	row := engine.writer.db.QueryRowContext(t.Context(), "SELECT * FROM pragma_journal_mode, pragma_synchronous")
	require.NoError(t, row.Scan(&journal, &synchronous))
	require.Equal(t, "wal", journal)
	require.Equal(t, 2, synchronous, "FULL")

	file, err := os.Stat(path + "-wal")
	require.NoError(t, err)
	require.True(t, runtime.GOOS == "windows" || file.Mode().Perm() == 0o600, file.Mode())
}
