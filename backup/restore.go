package backup

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"golang.org/x/sync/errgroup"

	"dompet/ledger"
	"dompet/store"
)

const (
	maxCommitBytes = 1 << 20
	commitsAtOnce  = 2
)

// Restored is what a restore wrote.
type Restored struct {
	Records int
	// DisabledEndpoints counts the webhook endpoints that were enabled in the backup.
	DisabledEndpoints int
}

// A store with no records but its format is refused too: a gateway may be serving it.
var errNotEmpty = errors.New("a store exists here already: restore only into a new SQLite file or MongoDB database")

// Restore fills an empty database from a backup. Until it has succeeded, nothing will open that store.
func Restore(ctx context.Context, engine store.Engine, file io.Reader) (Restored, error) {
	restoring := &store.Format{Head: ledger.Head{ID: store.FormatID, Version: 1}, Format: store.CurrentFormat, Restoring: true}
	if err := claim(ctx, engine, restoring); err != nil {
		return Restored{}, err
	}
	restored, err := fill(ctx, engine, file)
	if err == nil {
		ready := *restoring
		ready.Version, ready.Restoring = 2, false
		err = engine.Commit(ctx, []store.Change{{Key: store.Formats.Key(store.FormatID), Old: restoring, New: &ready}})
	}
	if err != nil {
		return Restored{}, fmt.Errorf("the restore did not finish, so delete this store before trying again: %w", err)
	}
	return restored, nil
}

func claim(ctx context.Context, engine store.Engine, format *store.Format) error {
	if err := engine.Prepare(ctx, store.Formats.Kind); err != nil {
		return err
	}
	if exists, err := store.Exists(ctx, engine); exists || err != nil {
		return cmp.Or(err, errNotEmpty)
	}
	if err := engine.Prepare(ctx, store.Kinds...); err != nil {
		return err
	}
	for _, kind := range store.Kinds {
		if records, err := engine.Current().Scan(ctx, kind.ByID.Under("", 1)); len(records) > 0 || err != nil {
			return cmp.Or(err, errNotEmpty)
		}
	}
	err := engine.Commit(ctx, []store.Change{{Key: store.Formats.Key(format.ID), New: format}})
	if _, raced := errors.AsType[*store.ConflictError](err); raced {
		return errNotEmpty
	}
	return err
}

func fill(ctx context.Context, engine store.Engine, file io.Reader) (restored Restored, err error) {
	commits, ctx := errgroup.WithContext(ctx)
	commits.SetLimit(commitsAtOnce)
	var batch []store.Change
	var batchBytes int
	var endpoints ledger.Webhooks // A backup has them before the deliveries.
	commit := func() {
		changes := batch
		commits.Go(func() error { return engine.Commit(ctx, changes) })
		batch, batchBytes = nil, 0
	}
	err = readRecords(file, func(kind *store.Kind, text []byte) error {
		record := kind.New()
		if err := json.Unmarshal(text, record); err != nil {
			return damaged(err)
		}
		if webhooks := store.Webhooks.Of(record); webhooks != nil {
			restored.DisabledEndpoints += disable(webhooks)
			endpoints = *webhooks
		}
		if delivery := store.Deliveries.Of(record); delivery != nil {
			endpoint, _ := endpoints.Find(delivery.Endpoint)
			delivery.Restore(endpoint.Mode)
		}
		restored.Records++
		batch = append(batch, store.Change{Key: store.Key{Kind: kind, ID: record.Header().ID}, New: record})
		if batchBytes += len(text); batchBytes >= maxCommitBytes {
			commit()
		}
		return ctx.Err()
	})
	if err == nil && len(batch) > 0 {
		commit()
	}
	return restored, cmp.Or(commits.Wait(), err)
}

// disable keeps a copy of a store from calling the original's receivers.
func disable(webhooks *ledger.Webhooks) (count int) {
	for i := range webhooks.Endpoints {
		if endpoint := &webhooks.Endpoints[i]; endpoint.Enabled {
			endpoint.Enabled = false
			count++
		}
	}
	return count
}
