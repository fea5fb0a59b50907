package audit

import (
	"context"
	"errors"
	"iter"
	"slices"

	"dompet/store"
)

const batchSize = 1_000

// tolerantReader reports a record that no longer decodes, and reads on as if it were absent.
type tolerantReader struct {
	store.Reader
	auditor *auditor
}

func (a *auditor) tolerate(r store.Reader) store.Reader { return tolerantReader{r, a} }

func (a *auditor) current() store.Reader { return a.tolerate(a.engine.Current()) }

func (r tolerantReader) damaged(err error) (id string, is bool) {
	damage, is := errors.AsType[*store.RecordError](err)
	if !is || damage.ID == "" {
		return "", false
	}
	r.auditor.fault(damage.Key, "it cannot be read: %v", damage.Err)
	return damage.ID, true
}

func (r tolerantReader) Get(ctx context.Context, kind *store.Kind, ids []string) ([]store.Record, error) {
	records, err := r.Reader.Get(ctx, kind, ids)
	if id, is := r.damaged(err); is {
		return r.Get(ctx, kind, slices.DeleteFunc(slices.Clone(ids), func(other string) bool { return other == id }))
	}
	return records, err
}

// Scan can step over a damaged record only in the order of ids, since its other keys are unknown.
func (r tolerantReader) Scan(ctx context.Context, span store.Range) ([]store.Record, error) {
	var records []store.Record
	for {
		found, err := r.Reader.Scan(ctx, span)
		id, is := r.damaged(err)
		if !is || span.Index != span.Index.Kind.ByID {
			return append(records, found...), err
		}
		before := span
		before.To = id
		if found, err = r.Reader.Scan(ctx, before); err != nil {
			return nil, err
		}
		records, span = append(records, found...), span.After(id)
		if span.Limit -= len(found); span.Limit == 0 {
			return records, nil
		}
	}
}

// inBatches calls visit with every record of a table, in the order of their ids.
func inBatches[T any](ctx context.Context, r store.Reader, table store.Table[T], visit func([]*T) error) error {
	return chunked(func(yield func(*T, error) bool) {
		for record, err := range store.Walk(ctx, r, table.ByID.Under("", batchSize)) {
			if !yield(table.Of(record), err) {
				return
			}
		}
	}, visit)
}

func chunked[T any](items iter.Seq2[T, error], visit func([]T) error) error {
	batch := make([]T, 0, batchSize)
	for item, err := range items {
		if err != nil {
			return err
		}
		if batch = append(batch, item); len(batch) == batchSize {
			if err := visit(batch); err != nil {
				return err
			}
			batch = batch[:0]
		}
	}
	return visit(batch)
}
