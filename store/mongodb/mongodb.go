// Package mongodb keeps records in a replica set or a sharded cluster: a collection for each kind.
package mongodb

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/mongo/readconcern"
	"go.mongodb.org/mongo-driver/v2/mongo/readpref"
	"go.mongodb.org/mongo-driver/v2/mongo/writeconcern"
	"go.mongodb.org/mongo-driver/v2/x/mongo/driver/connstring"
	"golang.org/x/time/rate"

	"dompet/store"
)

// Before 8.0.12, upserts in transactions could break uniqueness.
var oldestServer = []int{8, 0, 12}

const (
	connectTimeout = 15 * time.Second
	closeTimeout   = 5 * time.Second
)

var durable = &writeconcern.WriteConcern{W: writeconcern.WCMajority, Journal: new(true)}

// Engine implements [store.Engine].
type Engine struct {
	client  *mongo.Client
	db      *mongo.Database
	sharded bool
	sweeps  *rate.Limiter

	reader reader
}

// Open connects to the database that the URI's path names. Whatever the URI
// says, it reads from the primary and writes to a majority's journals.
func Open(ctx context.Context, uri string) (*Engine, error) {
	parsed, err := connstring.ParseAndValidate(uri)
	if err != nil {
		return nil, fmt.Errorf("MongoDB URI: %w", err)
	}
	if parsed.Database == "" {
		return nil, errors.New("the MongoDB URI names no database: add a path, as in mongodb://host/dompet")
	}
	client, err := mongo.Connect(options.Client().ApplyURI(uri).SetDriverInfo(signature(parsed.Database)).
		SetReadPreference(readpref.Primary()).SetReadConcern(readconcern.Majority()).SetWriteConcern(durable))
	if err != nil {
		return nil, err
	}
	e := &Engine{client: client, db: client.Database(parsed.Database), sweeps: rate.NewLimiter(rate.Every(sweepInterval), 1)}
	if err := e.checkServer(ctx); err != nil {
		return nil, errors.Join(err, e.Close())
	}
	e.reader = newReader(e.db)
	return e, nil
}

// server is what the commands hello and buildInfo tell.
type server struct {
	SetName      string `bson:"setName"`
	Msg          string `bson:"msg"`
	Version      string `bson:"version"`
	VersionArray []int  `bson:"versionArray"`
}

func (s server) isRouter() bool { return s.Msg == "isdbgrid" }

func (s server) check() error {
	switch {
	case slices.Compare(s.VersionArray, oldestServer) < 0:
		return fmt.Errorf("MongoDB %s is too old for safe transactions: upgrade to 8.0.12 or later", s.Version)
	case s.SetName == "" && !s.isRouter():
		return errors.New("this MongoDB is a standalone server, which has no transactions: " +
			"restart mongod with --replSet rs0 and run rs.initiate() once; one member is enough")
	}
	return nil
}

func (e *Engine) checkServer(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	var s server
	for _, command := range []string{"hello", "buildInfo"} {
		if err := e.db.RunCommand(ctx, bson.D{{Key: command, Value: 1}}).Decode(&s); err != nil {
			return fmt.Errorf("cannot reach a MongoDB primary (a new replica set needs rs.initiate() once): %w", err)
		}
	}
	e.sharded = s.isRouter()
	return s.check()
}

// Prepare implements [store.Engine].
func (e *Engine) Prepare(ctx context.Context, kinds ...*store.Kind) error {
	for _, kind := range kinds {
		if err := e.prepare(ctx, kind); err != nil {
			return fmt.Errorf("prepare %s: %w", kind.Name, err)
		}
	}
	return nil
}

func (e *Engine) prepare(ctx context.Context, kind *store.Kind) error {
	settings := options.CreateCollection()
	if floor := kind.Floor; floor != nil {
		settings.SetValidator(bson.M{"$expr": bson.M{"$gte": bson.A{"$" + floor.Field, "$" + floor.Bound}}})
	}
	if err := e.db.CreateCollection(ctx, kind.Name, settings); err != nil && !hasCode(err, codeNamespaceExists) {
		return err
	}
	var indexes []mongo.IndexModel
	for _, index := range kind.Indexes {
		indexes = append(indexes, mongo.IndexModel{Keys: bson.D{{Key: index.Name, Value: 1}}, Options: options.Index().SetSparse(true)})
	}
	if len(indexes) == 0 {
		return nil
	}
	_, err := e.db.Collection(kind.Name).Indexes().CreateMany(ctx, indexes)
	return err
}

// Watch implements [store.Engine] with a change stream.
func (e *Engine) Watch(ctx context.Context, kind *store.Kind, changed func(ids []string)) error {
	stream, err := e.db.Collection(kind.Name).Watch(ctx, bson.A{bson.M{"$project": bson.M{"documentKey": 1}}})
	if err != nil {
		return err
	}
	defer stream.Close(context.WithoutCancel(ctx))
	ids := []string(nil)
	for changed(nil); stream.Next(ctx); {
		if id, ok := stream.Current.Lookup("documentKey", "_id").StringValueOK(); ok {
			ids = append(ids, id)
		}
		if stream.RemainingBatchLength() == 0 {
			changed(ids)
			ids = nil
		}
	}
	return stream.Err()
}

// Close implements [store.Engine].
func (e *Engine) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), closeTimeout)
	defer cancel()
	return e.client.Disconnect(ctx)
}

// MongoDB's error codes.
const (
	codeBadValue         = 2
	codeNamespaceExists  = 48
	codeWriteConflict    = 112
	codeFailedValidation = 121
	codeSnapshotTooOld   = 239
	codeDuplicateKey     = 11000
)

func hasCode(err error, code int) bool {
	cause, ok := errors.AsType[mongo.ServerError](err)
	return ok && cause.HasErrorCode(code)
}

func hasLabel(err error, label string) bool {
	cause, ok := errors.AsType[mongo.LabeledError](err)
	return ok && cause.HasErrorLabel(label)
}

var _ store.Engine = (*Engine)(nil)
