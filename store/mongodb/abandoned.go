package mongodb

import (
	"context"
	"log/slog"
	"regexp"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/mongo/readconcern"
)

const (
	// A live gateway does no work between the statements of a transaction.
	abandonedAfter = 2 * time.Second
	// But one shard can wait while a router works with the others. By this time the store has given up on the attempt.
	abandonedOnShardsAfter = 10 * time.Second

	sweepInterval = time.Second
	sweepTimeout  = 5 * time.Second
)

// signature is how the server tells the sessions of one database's gateways from all others.
func signature(database string) *options.DriverInfo {
	return &options.DriverInfo{Name: "dompet:" + database}
}

// suspectAbandoned is called after a conflict. A gateway that dies in a transaction leaves
// its wallets locked for a minute, which looks like a race that is lost again and again.
func (e *Engine) suspectAbandoned() {
	if !e.sweeps.Allow() {
		return
	}
	go func() {
		ctx, cancel := context.WithTimeout(context.Background(), sweepTimeout)
		defer cancel()
		if err := e.abortAbandoned(ctx); err != nil {
			slog.WarnContext(ctx, "cannot look for transactions that a dead gateway left open", "error", err)
		}
	}()
}

// abortAbandoned is safe even if their gateway lives: it has acknowledged
// nothing, and the server never aborts a transaction that it has prepared or committed.
func (e *Engine) abortAbandoned(ctx context.Context) error {
	idle := abandonedAfter
	if e.sharded {
		idle = abandonedOnShardsAfter
	}
	admin := e.client.Database("admin", options.Database().SetReadConcern(readconcern.Local()))
	cursor, err := admin.Aggregate(ctx, bson.A{
		bson.M{"$currentOp": bson.M{"idleSessions": true}},
		bson.M{"$match": bson.M{
			"type":                           "idleSession",
			"clientMetadata.driver.name":     bson.Regex{Pattern: regexp.QuoteMeta("|"+signature(e.db.Name()).Name) + "$"},
			"transaction.timeInactiveMicros": bson.M{"$gt": idle.Microseconds()},
		}},
		bson.M{"$replaceWith": bson.M{"id": "$lsid.id"}},
	})
	if err != nil {
		return err
	}
	var sessions []bson.Raw
	if err := cursor.All(ctx, &sessions); err != nil || len(sessions) == 0 { // An empty list would mean every session.
		return err
	}
	slog.WarnContext(ctx, "aborting transactions that a dead gateway left open", "count", len(sessions))
	return admin.RunCommand(ctx, bson.M{"killSessions": sessions}).Err()
}
