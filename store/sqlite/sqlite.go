// Package sqlite keeps records in one file: a table for each kind, with each record as JSON.
package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"sync"

	"modernc.org/sqlite"

	"dompet/store"
)

const (
	readers = 4

	// FULL syncs the log at every commit. On macOS only fullfsync reaches the disk.
	commonSettings = "_busy_timeout=5000&_synchronous=FULL&_pragma=fullfsync(1)"
	// SQLite's own checkpoint is only a backstop for the checkpointer.
	writerSettings = commonSettings + "&_journal_mode=WAL" +
		"&_pragma=cache_size(-32000)&_pragma=wal_autocheckpoint(50000)&_pragma=journal_size_limit(134217728)"
)

// A commit needs its pages on the disk, but not the file's times. Where there is no such call, fsync stays.
func init() { _, _ = sqlite.Fdatasync(true) }

// Engine implements [store.Engine]. Other processes may use the same file.
type Engine struct {
	// SQLite has one writer at a time, so the engine has one connection that writes.
	writing sync.Mutex
	writer  *statements
	readers *statements
	log     *checkpointer
}

// Open opens the database at path, and creates it if need be.
func Open(ctx context.Context, path string) (*Engine, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if err := create(path); err != nil {
		return nil, err
	}
	writer, err := connect(ctx, path, writerSettings, 1)
	if err != nil {
		return nil, err
	}
	readers, err := connect(ctx, path, commonSettings, readers)
	if err != nil {
		return nil, errors.Join(err, writer.db.Close())
	}
	return &Engine{writer: writer, readers: readers, log: newCheckpointer(readers, path)}, nil
}

// create makes a missing file readable by its owner alone, where SQLite would let everyone read it.
// It must not open one that exists: closing it would drop the locks that this process holds on it.
func create(path string) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, os.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	return file.Close()
}

func connect(ctx context.Context, path, settings string, connections int) (*statements, error) {
	source := url.URL{Scheme: "file", Opaque: (&url.URL{Path: filepath.ToSlash(path)}).EscapedPath(), RawQuery: settings}
	db, err := sql.Open("sqlite", source.String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	if err := db.PingContext(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("open %s: %w", path, err), db.Close())
	}
	return &statements{db: db}, nil
}

// Close implements [store.Engine]. The last connection to close moves the whole log into the database.
func (e *Engine) Close() error {
	e.writing.Lock()
	defer e.writing.Unlock()
	e.log.running.Wait()
	if err := e.log.failure(); err != nil {
		return err
	}
	return errors.Join(e.readers.db.Close(), e.writer.db.Close())
}

// statements is a pool of connections that prepares each statement once.
type statements struct {
	db       *sql.DB
	prepared sync.Map
}

func (s *statements) prepare(query string) (*sql.Stmt, error) {
	if statement, ok := s.prepared.Load(query); ok {
		return statement.(*sql.Stmt), nil
	}
	statement, err := s.db.PrepareContext(context.Background(), query)
	if err == nil {
		s.prepared.Store(query, statement)
	}
	return statement, err
}

// Statements are short, and a context that can end would cost the driver a goroutine for each.
func (s *statements) exec(query string, args ...any) (sql.Result, error) {
	statement, err := s.prepare(query)
	if err != nil {
		return nil, err
	}
	return statement.ExecContext(context.Background(), args...)
}

func (s *statements) query(query string, args ...any) (*sql.Rows, error) {
	statement, err := s.prepare(query)
	if err != nil {
		return nil, err
	}
	return statement.QueryContext(context.Background(), args...)
}

// each calls visit after it has scanned each row of a query's result into columns.
func each(rows *sql.Rows, visit func() error, columns ...any) error {
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(columns...); err != nil {
			return err
		}
		if err := visit(); err != nil {
			return err
		}
	}
	return rows.Err()
}

var _ store.Engine = (*Engine)(nil)
