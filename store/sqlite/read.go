package sqlite

import (
	"context"
	"database/sql"
	"encoding/json"

	"dompet/store"
)

// reader runs queries on the pool, or inside a snapshot's transaction.
type reader func(query string, args ...any) (*sql.Rows, error)

// Current implements [store.Engine].
func (e *Engine) Current() store.Reader { return reader(e.readers.query) }

// Recent implements [store.Engine]. A file has no replica to lag.
func (e *Engine) Recent() store.Reader { return e.Current() }

// Snapshot implements [store.Engine].
func (e *Engine) Snapshot(ctx context.Context, read func(store.Reader) error) error {
	tx, err := e.readers.db.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // It wrote nothing.
	return read(reader(func(query string, args ...any) (*sql.Rows, error) {
		return tx.QueryContext(context.WithoutCancel(ctx), query, args...)
	}))
}

func (r reader) Get(ctx context.Context, kind *store.Kind, ids []string) ([]store.Record, error) {
	list, err := json.Marshal(ids)
	if err != nil {
		return nil, err
	}
	return r.records(ctx, kind, tables[kind].get, string(list))
}

func (r reader) Scan(ctx context.Context, span store.Range) ([]store.Record, error) {
	query, args := scanQuery(span)
	return r.records(ctx, span.Index.Kind, query, args...)
}

func scanQuery(span store.Range) (query string, args []any) {
	column := span.Index.Name
	query, args = "SELECT id, record FROM "+span.Index.Kind.Name+" WHERE "+column+" >= ?", []any{span.From}
	if span.To != "" {
		query, args = query+" AND "+column+" < ?", append(args, span.To)
	}
	query += " ORDER BY " + column
	if span.Descending {
		query += " DESC"
	}
	return query + " LIMIT ?", append(args, span.Limit)
}

func (r reader) records(ctx context.Context, kind *store.Kind, query string, args ...any) ([]store.Record, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	rows, err := r(query, args...)
	if err != nil {
		return nil, err
	}
	var (
		records []store.Record
		id      string
		text    sql.RawBytes
	)
	err = each(rows, func() error {
		record := kind.New()
		if err := json.Unmarshal(text, record); err != nil {
			return &store.RecordError{Key: store.Key{Kind: kind, ID: id}, Err: err}
		}
		record.Header().ID = id
		records = append(records, record)
		return nil
	}, &id, &text)
	return records, err
}
