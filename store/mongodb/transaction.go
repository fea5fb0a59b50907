package mongodb

import (
	"context"
	"time"

	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/mongo/readconcern"
	"go.mongodb.org/mongo-driver/v2/mongo/readpref"

	"dompet/store"
)

const (
	maxTries     = 5
	retryPause   = 50 * time.Millisecond
	abortTimeout = 2 * time.Second
)

// With the read concern majority, each shard gives a transaction its own latest snapshot. With
// snapshot the router would choose the time, which can predate a commit that another router acknowledged.
var transactionOptions = options.Transaction().
	SetReadConcern(readconcern.Majority()).SetReadPreference(readpref.Primary()).SetWriteConcern(durable)

// transact runs work in one transaction. The driver's WithTransaction would hide two minutes of retries.
func (e *Engine) transact(ctx context.Context, work func(context.Context) error) error {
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
	if err := session.StartTransaction(transactionOptions); err != nil {
		return err
	}
	if err := work(mongo.NewSessionContext(ctx, session)); err != nil {
		return err
	}
	// Asking again is safe: a transaction commits at most once.
	return retryWhile(ctx, labelUnknownOutcome, func() error { return session.CommitTransaction(ctx) })
}

// The labels of an error after which a transaction surely did not commit, or may have.
const (
	labelTransient      = "TransientTransactionError"
	labelUnknownOutcome = "UnknownTransactionCommitResult"
)

func retryWhile(ctx context.Context, label string, try func() error) error {
	for tries := 1; ; tries++ {
		err := try()
		if !hasLabel(err, label) || tries == maxTries || ctx.Err() != nil {
			return err
		}
		time.Sleep(retryPause)
	}
}

// currentReader reads in a transaction, whose commit proves that the server was still the primary.
// A plain majority read can be old on one that has just been elected or deposed,
// and a linearizable read waits up to 100 ms for the journal.
type currentReader struct{ engine *Engine }

func (r currentReader) Get(ctx context.Context, kind *store.Kind, ids []string) ([]store.Record, error) {
	return r.read(ctx, func(ctx context.Context) ([]store.Record, error) { return r.engine.reader.Get(ctx, kind, ids) })
}

func (r currentReader) Scan(ctx context.Context, span store.Range) ([]store.Record, error) {
	return r.read(ctx, func(ctx context.Context) ([]store.Record, error) { return r.engine.reader.Scan(ctx, span) })
}

func (r currentReader) read(ctx context.Context, query func(context.Context) ([]store.Record, error)) (records []store.Record, err error) {
	err = retryWhile(ctx, labelTransient, func() error {
		return r.engine.transact(ctx, func(ctx context.Context) (err error) {
			records, err = query(ctx)
			return err
		})
	})
	if err != nil {
		return nil, err
	}
	return records, nil
}
