package mongodb

import (
	"context"
	"errors"

	"go.mongodb.org/mongo-driver/v2/mongo"

	"dompet/store"
)

// plan is a commit, sorted by how each record is guarded.
type plan struct {
	// unwritten records are only compared.
	unwritten []store.Change
	// replaced records are compared in the transaction's snapshot, and then written by _id alone, which
	// is the server's fast path. If one changes after the snapshot, the server refuses the write.
	replaced []store.Change
	// written holds the change behind each of writes. New records are guarded by their unique _id.
	written []store.Change
	writes  []mongo.ClientBulkWrite
	upserts int64
}

// Commit implements [store.Engine]. It tries once: the store retries, within its own bounds.
func (e *Engine) Commit(ctx context.Context, changes []store.Change) error {
	p, err := e.plan(changes)
	if err != nil {
		return err
	}
	err = e.transact(ctx, func(ctx context.Context) error { return e.apply(ctx, p) })
	if hasLabel(err, labelTransient) && ctx.Err() == nil {
		return &store.ConflictError{}
	}
	return err
}

func (e *Engine) plan(changes []store.Change) (*plan, error) {
	var p plan
	byKind := map[*store.Kind][]store.Change{}
	for _, change := range changes {
		if change.Writes() {
			byKind[change.Kind] = append(byKind[change.Kind], change)
		} else {
			p.unwritten = append(p.unwritten, change)
		}
	}
	// The server batches neighbouring inserts, and a lost race for a wallet shows before any of them.
	for _, kind := range store.Kinds {
		p.written = append(p.written, byKind[kind]...)
	}
	for _, change := range p.written {
		model, err := modelOf(change)
		if err != nil {
			return nil, &store.RecordError{Key: change.Key, Err: err}
		}
		p.writes = append(p.writes, mongo.ClientBulkWrite{Database: e.db.Name(), Collection: change.Kind.Name, Model: model})
		if change.Old != nil {
			p.replaced = append(p.replaced, change)
		} else if upserts(change) {
			p.upserts++
		}
	}
	return &p, nil
}

func (e *Engine) apply(ctx context.Context, p *plan) error {
	if err := e.reader.compare(ctx, append(p.unwritten, p.replaced...)); err != nil || len(p.writes) == 0 {
		return err
	}
	result, err := e.client.BulkWrite(ctx, p.writes)
	if failure, ok := errors.AsType[mongo.ClientBulkWriteException](err); ok {
		return p.explain(failure)
	}
	if err == nil && result.UpsertedCount != p.upserts {
		return &store.ConflictError{}
	}
	return err
}

// explain reads a failed bulk write, to which the driver gives no labels.
func (p *plan) explain(failure mongo.ClientBulkWriteException) error {
	for i, cause := range failure.WriteErrors {
		switch key := p.written[i].Key; cause.Code {
		case codeDuplicateKey, codeWriteConflict:
			return &store.ConflictError{Moved: []store.Key{key}}
		case codeFailedValidation:
			return &store.RecordError{Key: key, Err: cause}
		}
	}
	if failure.WriteError != nil && failure.WriteError.Code == codeWriteConflict {
		return &store.ConflictError{}
	}
	return failure
}
