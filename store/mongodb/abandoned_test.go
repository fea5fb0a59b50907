package mongodb

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"dompet/internal/mongotest"
	"dompet/internal/process"
	"dompet/ledger"
	"dompet/store"
)

func TestADeadGatewaysTransactionIsAbortedAndNoOneElses(t *testing.T) {
	t.Parallel()
	uri := mongotest.URI(t)
	dead, alive := open(t, uri), open(t, uri)
	stranger, err := mongo.Connect(options.Client().ApplyURI(uri))
	require.NoError(t, err)
	defer stranger.Disconnect(t.Context())
	leaveOpen := func(client *mongo.Client, id string) *mongo.Session {
		session, err := client.StartSession()
		require.NoError(t, err)
		require.NoError(t, session.StartTransaction())
		assets := client.Database(alive.db.Name()).Collection(store.Assets.Name)
		_, err = assets.InsertOne(mongo.NewSessionContext(t.Context(), session), bson.M{"_id": id})
		require.NoError(t, err)
		return session
	}
	// The stranger's is the older, so the server's own time limit would end it first.
	strangers, abandoned := leaveOpen(stranger, "SILVER"), leaveOpen(dead.client, "GOLD")

	gold := store.Change{Key: store.Assets.Key("GOLD"), New: &ledger.Asset{Head: ledger.Head{ID: "GOLD", Version: 1}}}
	require.NoError(t, process.Await(t.Context(), func(ctx context.Context) error { return alive.Commit(ctx, []store.Change{gold}) }))

	require.Error(t, abandoned.CommitTransaction(t.Context()))
	require.NoError(t, strangers.CommitTransaction(t.Context()))
}
