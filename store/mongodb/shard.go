package mongodb

import (
	"context"
	"errors"
	"fmt"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"dompet/store"
)

// Shard spreads each kind's prepared collection over the cluster by a hash of _id. It can be repeated.
// Under any other shard key, _id would be unique only within a shard, and a key could pay twice.
func (e *Engine) Shard(ctx context.Context, kinds ...*store.Kind) error {
	if !e.sharded {
		return errors.New("this MongoDB is a replica set: to shard, the URI must name a mongos")
	}
	key := bson.D{{Key: "_id", Value: "hashed"}}
	for _, kind := range kinds {
		// The server makes this index by itself only for an empty collection.
		_, err := e.db.Collection(kind.Name).Indexes().CreateOne(ctx, mongo.IndexModel{Keys: key})
		if err == nil {
			command := bson.D{{Key: "shardCollection", Value: e.db.Name() + "." + kind.Name}, {Key: "key", Value: key}}
			err = e.client.Database("admin").RunCommand(ctx, command).Err()
		}
		if err != nil {
			return fmt.Errorf("shard %s: %w", kind.Name, err)
		}
	}
	return nil
}
