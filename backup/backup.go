// Package backup copies a store to a file and back, in one format for both engines.
// It knows records only by their kinds, so a new feature is covered as soon as it declares one.
package backup

import (
	"context"
	"encoding/json"
	"io"

	"golang.org/x/sync/errgroup"

	"dompet/store"
)

const batchSize = 1_000

type kindedRecord struct {
	kind   *store.Kind
	record store.Record
}

// Write copies one moment of a store that others may be writing to, and returns the number of records.
func Write(ctx context.Context, engine store.Engine, file io.Writer) (count int, err error) {
	// Encoding runs beside the reading, to keep the snapshot short.
	records := make(chan kindedRecord, batchSize)
	tasks, ctx := errgroup.WithContext(ctx)
	tasks.Go(func() error {
		defer close(records)
		return engine.Snapshot(ctx, func(snapshot store.Reader) error { return readAll(ctx, snapshot, records) })
	})
	out := newFileWriter(file)
	tasks.Go(func() error {
		encoder := json.NewEncoder(out)
		for r := range records {
			count++
			_, _ = out.WriteString(r.kind.Name + " ") // The next write repeats its error.
			if err := encoder.Encode(r.record); err != nil {
				return err
			}
		}
		return nil
	})
	if err := tasks.Wait(); err != nil {
		return 0, err
	}
	return count, out.finish()
}

func readAll(ctx context.Context, snapshot store.Reader, records chan<- kindedRecord) error {
	for _, kind := range store.Kinds {
		if kind == store.Formats.Kind {
			continue // The file's title has the format.
		}
		for record, err := range store.Walk(ctx, snapshot, kind.ByID.Under("", batchSize)) {
			if err != nil {
				return err
			}
			select {
			case records <- kindedRecord{kind, record}:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
	}
	return nil
}
