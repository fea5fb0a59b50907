package mongodb

import (
	"context"
	"errors"
	"fmt"
	"math"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"dompet/store"
)

// reader reads with one read concern, and in a session if it has one.
type reader struct {
	collections map[*store.Kind]*mongo.Collection
	session     *mongo.Session
}

func newReader(db *mongo.Database) reader {
	collections := map[*store.Kind]*mongo.Collection{}
	for _, kind := range store.Kinds {
		collections[kind] = db.Collection(kind.Name)
	}
	return reader{collections: collections}
}

// Current implements [store.Engine].
func (e *Engine) Current() store.Reader { return currentReader{e} }

// Recent implements [store.Engine].
func (e *Engine) Recent() store.Reader { return e.reader }

// Snapshot implements [store.Engine]. It lasts as long as the
// server's minSnapshotHistoryWindowInSeconds, which is 300 by default.
func (e *Engine) Snapshot(ctx context.Context, read func(store.Reader) error) error {
	// This read makes the router, and the majority's view, catch up with every acknowledged commit.
	_, err := e.Current().Scan(ctx, store.Receipts.ByID.Under("", 1))
	if _, damaged := errors.AsType[*store.RecordError](err); err != nil && !damaged {
		return err
	}
	session, err := e.client.StartSession(options.Session().SetSnapshot(true))
	if err != nil {
		return err
	}
	defer session.EndSession(ctx)
	if err = read(reader{e.reader.collections, session}); hasCode(err, codeSnapshotTooOld) {
		return fmt.Errorf("MongoDB dropped the snapshot before it was read to the end: raise the server's minSnapshotHistoryWindowInSeconds: %w", err)
	}
	return err
}

func (r reader) Get(ctx context.Context, kind *store.Kind, ids []string) ([]store.Record, error) {
	return r.records(ctx, kind, byIDs(ids), options.Find())
}

func (r reader) Scan(ctx context.Context, span store.Range) ([]store.Record, error) {
	filter, order := scanQuery(span)
	return r.records(ctx, span.Index.Kind, filter, options.Find().SetSort(order).SetLimit(int64(span.Limit)))
}

func byIDs(ids []string) bson.D {
	if len(ids) == 1 {
		return bson.D{{Key: "_id", Value: ids[0]}} // The server plans no query for this.
	}
	return bson.D{{Key: "_id", Value: bson.D{{Key: "$in", Value: ids}}}}
}

func scanQuery(span store.Range) (filter, order bson.D) {
	field, direction := span.Index.Name, 1
	if span.Index == span.Index.Kind.ByID {
		field = "_id"
	}
	if span.Descending {
		direction = -1
	}
	bounds := bson.D{{Key: "$gte", Value: span.From}}
	if span.To != "" {
		bounds = append(bounds, bson.E{Key: "$lt", Value: span.To})
	}
	return bson.D{{Key: field, Value: bounds}}, bson.D{{Key: field, Value: direction}}
}

func (r reader) records(ctx context.Context, kind *store.Kind, filter bson.D, find *options.FindOptionsBuilder) (records []store.Record, err error) {
	err = r.each(ctx, kind, filter, find, func(id string, document bson.Raw) error {
		record := kind.New()
		if err := decode(document, record); err != nil {
			return &store.RecordError{Key: store.Key{Kind: kind, ID: id}, Err: err}
		}
		records = append(records, record)
		return nil
	})
	return records, err
}

func (r reader) each(ctx context.Context, kind *store.Kind, filter bson.D, find *options.FindOptionsBuilder, visit func(id string, document bson.Raw) error) error {
	if r.session != nil {
		ctx = mongo.NewSessionContext(ctx, r.session)
	}
	cursor, err := r.collections[kind].Find(ctx, filter, find.SetBatchSize(math.MaxInt32))
	if err != nil {
		return err
	}
	defer cursor.Close(ctx)
	for cursor.Next(ctx) {
		id, _ := cursor.Current.Lookup("_id").StringValueOK()
		if err := visit(id, cursor.Current); err != nil {
			return err
		}
	}
	return cursor.Err()
}

// compare returns a [*store.ConflictError] if any of the records is not at its expected version.
func (r reader) compare(ctx context.Context, changes []store.Change) error {
	ids := map[*store.Kind][]string{}
	for _, change := range changes {
		ids[change.Kind] = append(ids[change.Kind], change.ID)
	}
	versions := make(map[store.Key]int64, len(changes))
	for kind, ids := range ids {
		versionOnly := options.Find().SetProjection(bson.D{{Key: "version", Value: 1}})
		err := r.each(ctx, kind, byIDs(ids), versionOnly, func(id string, document bson.Raw) error {
			versions[store.Key{Kind: kind, ID: id}], _ = document.Lookup("version").AsInt64OK()
			return nil
		})
		if err != nil {
			return err
		}
	}
	var moved []store.Key
	for _, change := range changes {
		if versions[change.Key] != change.Expected() {
			moved = append(moved, change.Key)
		}
	}
	if moved != nil {
		return &store.ConflictError{Moved: moved}
	}
	return nil
}
