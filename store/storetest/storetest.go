// Package storetest runs a test on a fresh database of each engine. Its own tests are the suite that both engines pass.
package storetest

import (
	"context"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"dompet/internal/mongotest"
	"dompet/store"
	"dompet/store/mongodb"
	"dompet/store/sqlite"
)

// Database is an empty database that lasts as long as its test.
type Database struct {
	// Location is the value of DOMPET_STORE that names it.
	Location string
	// MongoDB is false for SQLite.
	MongoDB bool
}

// Each runs test once for each engine.
func Each(t *testing.T, test func(t *testing.T, db Database)) {
	t.Helper()
	t.Run("sqlite", func(t *testing.T) { test(t, SQLite(t)) })
	t.Run("mongodb", func(t *testing.T) { test(t, MongoDB(t)) })
}

// SQLite returns a fresh SQLite database.
func SQLite(t testing.TB) Database {
	return Database{Location: filepath.Join(t.TempDir(), "dompet.db")}
}

// MongoDB returns a fresh MongoDB database, or skips the test if there is no server.
func MongoDB(t testing.TB) Database { return Database{Location: mongotest.URI(t), MongoDB: true} }

// Engine connects one more engine. The caller closes it, or hands it to [store.Open].
func (db Database) Engine(t testing.TB) store.Engine {
	t.Helper()
	engine, err := db.Connect(t.Context())
	require.NoError(t, err)
	return engine
}

// Connect is [Database.Engine] for a TestMain, which has no test to fail.
func (db Database) Connect(ctx context.Context) (store.Engine, error) {
	if db.MongoDB {
		return mongodb.Open(ctx, db.Location)
	}
	return sqlite.Open(ctx, db.Location)
}

// Open opens one more store, which shares nothing with the others but the database.
func (db Database) Open(t testing.TB, options store.Options) *store.Store {
	t.Helper()
	return OpenOn(t, db.Engine(t), options)
}

// OpenOn opens a store on an engine, and closes it when the test ends.
func OpenOn(t testing.TB, engine store.Engine, options store.Options) *store.Store {
	t.Helper()
	s, err := store.Open(t.Context(), engine, options)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	return s
}
