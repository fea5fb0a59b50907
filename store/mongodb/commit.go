package mongodb

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"dompet/store"
)

const maxFiltered = 4

// errUnexplained is a conflict whose records must be looked for once the transaction has ended.
var errUnexplained = errors.New("a write did not find its record as expected")

// plan is a commit as one bulk write, and the comparisons that come before it.
//
// A record that is replaced is compared in the transaction's snapshot, and then written by _id alone,
// which is the server's fast path. If it changes after the snapshot, the server refuses the write.
// For a few records, naming the version in each filter costs less than that round trip.
// A new record is guarded by its unique _id. Settings are compared by probes within the bulk write.
type plan struct {
	compared []store.Change
	filtered bool
	writes   []mongo.ClientBulkWrite
	keys     []store.Key // of writes
	expected counts
}

// counts is what a bulk write did to records that it did not simply insert or delete.
type counts struct{ matched, modified, upserted int64 }

// Commit implements [store.Engine]. It tries once: the store retries, within its own bounds.
func (e *Engine) Commit(ctx context.Context, changes []store.Change) error {
	p, err := e.plan(changes)
	if err != nil {
		return err
	}
	err = e.transact(ctx, func(ctx context.Context) error { return e.apply(ctx, p) })
	if errors.Is(err, errUnexplained) {
		err = cmp.Or[error](e.reader.compare(ctx, changes), &store.ConflictError{})
	}
	if hasLabel(err, labelTransient) && ctx.Err() == nil {
		err = &store.ConflictError{}
	}
	if _, lost := errors.AsType[*store.ConflictError](err); lost {
		e.suspectAbandoned()
	}
	return err
}

func (e *Engine) plan(changes []store.Change) (*plan, error) {
	byKind, replaced := map[*store.Kind][]store.Change{}, 0
	for _, change := range changes {
		byKind[change.Kind] = append(byKind[change.Kind], change)
		if change.Old != nil && !change.Kind.Shared {
			replaced++
		}
	}
	// The server batches neighbouring inserts, and a lost race for a wallet shows before any of them.
	p := plan{filtered: replaced <= maxFiltered}
	for _, kind := range store.Kinds {
		locking := kind.Floor != nil && slices.ContainsFunc(byKind[kind], store.Change.Writes)
		for _, change := range byKind[kind] {
			if locking && !change.Writes() {
				p.lock(e.db.Name(), change)
			}
			if err := p.add(e.db.Name(), change); err != nil {
				return nil, &store.RecordError{Key: change.Key, Err: err}
			}
		}
	}
	return &p, nil
}

func (p *plan) add(database string, change store.Change) error {
	switch {
	case !change.Writes() && change.Kind.Shared: // Its probe is below.
	case !change.Writes():
		p.compared = append(p.compared, change)
		return nil
	case change.Old != nil && (!p.filtered || change.New == nil):
		p.compared = append(p.compared, change)
	case upserts(change):
		p.expected.upserted++
	}
	if change.Old != nil && change.New != nil {
		p.expected.matched++
		if change.Writes() {
			p.expected.modified++
		}
	}
	model, err := modelOf(change, p.filtered)
	p.write(database, change.Key, model)
	return err
}

// lock writes to a wallet that is only read by a commit that changes others, and leaves its version alone.
// A read locks nothing, so two such commits could each rest on what the other replaces.
func (p *plan) lock(database string, change store.Change) {
	id := bson.M{"_id": change.ID}
	if change.Old == nil {
		p.write(database, change.Key, &mongo.ClientInsertOneModel{Document: id})
		p.write(database, change.Key, &mongo.ClientDeleteOneModel{Filter: id})
		return
	}
	p.write(database, change.Key, &mongo.ClientUpdateOneModel{Filter: id, Update: bson.M{"$inc": bson.M{"locks": int64(1)}}})
	p.expected.matched++
	p.expected.modified++
}

func (p *plan) write(database string, key store.Key, model mongo.ClientWriteModel) {
	p.writes = append(p.writes, mongo.ClientBulkWrite{Database: database, Collection: key.Kind.Name, Model: model})
	p.keys = append(p.keys, key)
}

func (e *Engine) apply(ctx context.Context, p *plan) error {
	if err := e.reader.compare(ctx, p.compared); err != nil || len(p.writes) == 0 {
		return err
	}
	result, err := e.client.BulkWrite(ctx, p.writes)
	if failure, ok := errors.AsType[mongo.ClientBulkWriteException](err); ok {
		return p.explain(failure)
	}
	if err == nil && p.expected != (counts{result.MatchedCount, result.ModifiedCount, result.UpsertedCount}) {
		return errUnexplained
	}
	return err
}

// explain reads a failed bulk write, to which the driver gives no labels.
func (p *plan) explain(failure mongo.ClientBulkWriteException) error {
	for i, cause := range failure.WriteErrors {
		if cause.Code == codeDuplicateKey && p.filtered {
			return errUnexplained // The cause may be an earlier update that matched nothing.
		}
		switch cause.Code {
		case codeDuplicateKey, codeWriteConflict, codeNotAnArray:
			return &store.ConflictError{Moved: p.keys[i : i+1]}
		case codeFailedValidation:
			return &store.RecordError{Key: p.keys[i], Err: cause}
		}
	}
	if failure.WriteError != nil && failure.WriteError.Code == codeWriteConflict {
		return &store.ConflictError{}
	}
	return failure
}
