package mongodb

import (
	"context"
	"errors"
	"time"

	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/mongo/readconcern"
	"go.mongodb.org/mongo-driver/v2/mongo/readpref"

	"dompet/store"
)

const (
	maxCommitTries = 5
	commitPause    = 50 * time.Millisecond
	abortTimeout   = 2 * time.Second
)

var snapshotTransaction = options.Transaction().
	SetReadConcern(readconcern.Snapshot()).SetReadPreference(readpref.Primary()).SetWriteConcern(durable)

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
	// A router's snapshot can predate a commit acknowledged by another router. A write
	// would find that out by conflicting, but a comparison needs a linearizable read.
	if e.sharded || len(p.writes) == 0 {
		if err := e.current.compare(ctx, p.unwritten); err != nil || len(p.writes) == 0 {
			return err
		}
		p.unwritten = nil
	}

	session, err := e.client.StartSession()
	if err != nil {
		return err
	}
	defer func() {
		// This aborts a transaction that is still open, which would otherwise hold its locks for a minute.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), abortTimeout)
		defer cancel()
		session.EndSession(ctx)
	}()
	if err := session.StartTransaction(snapshotTransaction); err != nil {
		return err
	}
	if err = e.apply(mongo.NewSessionContext(ctx, session), p); err == nil {
		err = commit(ctx, session)
	}
	if hasLabel(err, "TransientTransactionError") && ctx.Err() == nil {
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
	if err := e.recent.compare(ctx, append(p.unwritten, p.replaced...)); err != nil {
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

// commit asks again while the outcome is unknown, which is safe: a transaction commits at most once.
func commit(ctx context.Context, session *mongo.Session) error {
	for try := 1; ; try++ {
		err := session.CommitTransaction(ctx)
		if !hasLabel(err, "UnknownTransactionCommitResult") || try == maxCommitTries || ctx.Err() != nil {
			return err
		}
		time.Sleep(commitPause)
	}
}
