package mongodb

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/x/bsonx/bsoncore"

	"dompet/store"
)

// fullBatch leaves room for one more record under the server's 16 MiB for a command.
const fullBatch = 4 << 20

// bulk is a commit's writes, as bulkWrite commands. The driver's
// BulkWrite would copy and parse each document again, while every other write waits.
type bulk struct {
	database string
	small    bool // so its updates name versions in their filters
	batches  []*batch
	expected counts
}

// batch is one command.
type batch struct {
	operations []byte      // the elements of an array
	keys       []store.Key // of the operations
	kinds      []*store.Kind
}

// counts is what writes did to records that they did not simply insert or delete.
type counts struct {
	Matched  int `bson:"nMatched"`
	Modified int `bson:"nModified"`
	Upserted int `bson:"nUpserted"`
}

func (c *counts) add(more counts) {
	*c = counts{c.Matched + more.Matched, c.Modified + more.Modified, c.Upserted + more.Upserted}
}

func (b *bulk) insert(key store.Key, document []byte) {
	b.add("insert", key, bsoncore.AppendDocumentElement(nil, "document", document))
}

func (b *bulk) update(key store.Key, filter, update []byte, expected counts, options ...byte) {
	b.add("update", key, bsoncore.AppendDocumentElement(nil, "filter", filter), bsoncore.AppendDocumentElement(nil, "updateMods", update), options)
	b.expected.add(expected)
}

func (b *bulk) upsert(key store.Key, filter, update []byte) {
	b.update(key, filter, update, counts{Upserted: 1}, bsoncore.AppendBooleanElement(nil, "upsert", true)...)
}

func (b *bulk) delete(key store.Key, filter []byte) {
	b.add("delete", key, bsoncore.AppendDocumentElement(nil, "filter", filter))
}

func (b *bulk) add(verb string, key store.Key, fields ...[]byte) {
	if n := len(b.batches); n == 0 || len(b.batches[n-1].operations) >= fullBatch {
		b.batches = append(b.batches, new(batch))
	}
	last := b.batches[len(b.batches)-1]
	if !slices.Contains(last.kinds, key.Kind) {
		last.kinds = append(last.kinds, key.Kind)
	}
	target := bsoncore.AppendInt32Element(nil, verb, int32(slices.Index(last.kinds, key.Kind)))
	last.operations = bsoncore.BuildDocumentElement(last.operations, strconv.Itoa(len(last.keys)), append([][]byte{target}, fields...)...)
	last.keys = append(last.keys, key)
}

// send runs the writes in order, and stops at the first that fails.
func (b *bulk) send(ctx context.Context, client *mongo.Client) error {
	var done counts
	for _, batch := range b.batches {
		var reply struct {
			Counts counts `bson:",inline"`
			Errors int    `bson:"nErrors"`
			Cursor struct {
				Failures []failure `bson:"firstBatch"`
			}
		}
		if err := client.Database("admin").RunCommand(ctx, batch.command(b.database)).Decode(&reply); err != nil {
			return err
		}
		if failures := reply.Cursor.Failures; len(failures) > 0 && uint(failures[0].Index) < uint(len(batch.keys)) {
			return b.explain(failures[0], batch.keys[failures[0].Index])
		} else if reply.Errors > 0 {
			return fmt.Errorf("MongoDB refused a write without naming it: %v", failures)
		}
		done.add(reply.Counts)
	}
	if done != b.expected {
		return errUnexplained
	}
	return nil
}

func (b *batch) command(database string) bson.D {
	var collections bson.A
	for _, kind := range b.kinds {
		collections = append(collections, bson.D{{Key: "ns", Value: database + "." + kind.Name}})
	}
	return bson.D{
		{Key: "bulkWrite", Value: 1},
		{Key: "ops", Value: bson.RawValue{Type: bson.TypeArray, Value: bsoncore.BuildDocument(nil, b.operations)}},
		{Key: "nsInfo", Value: collections},
		{Key: "ordered", Value: true},
		{Key: "errorsOnly", Value: true},
	}
}

// failure is a write that the server refused.
type failure struct {
	Index   int    `bson:"idx"`
	Code    int    `bson:"code"`
	Message string `bson:"errmsg"`
}

func (b *bulk) explain(f failure, key store.Key) error {
	cause := mongo.WriteError{Index: f.Index, Code: f.Code, Message: f.Message}
	switch {
	case f.Code == codeDuplicateKey && b.small:
		return errUnexplained // The cause may be an earlier update that matched nothing.
	case f.Code == codeDuplicateKey, f.Code == codeWriteConflict, f.Code == codeBadValue && key.Kind.Shared: // the last from a probe
		return &store.ConflictError{Moved: []store.Key{key}}
	case f.Code == codeFailedValidation:
		return &store.RecordError{Key: key, Err: cause}
	default:
		return cause
	}
}
