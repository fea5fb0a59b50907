//go:build linux

package chaos

import (
	"context"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"

	"dompet/internal/gateway"
	"dompet/internal/mongotest"
	"dompet/internal/process"
	"dompet/store"
)

const database = "dompet"

// deployment is a database of a scenario's own.
type deployment struct {
	stores  []string // the gateways take these in turn
	set     *mongotest.ReplicaSet
	shards  []*mongotest.Server
	routers []*mongotest.Server
}

func sqliteFile(t *testing.T) deployment {
	return deployment{stores: []string{filepath.Join(t.TempDir(), "dompet.db")}}
}

// replicaSet gives the gateways a URI that asks for stale reads and unsafe writes.
func replicaSet(members int) func(*testing.T) deployment {
	return func(t *testing.T) deployment {
		set := startSet(t, "chaos", members)
		return deployment{set: set, stores: []string{mongotest.WithDatabase(set.URI()+"&readPreference=secondary&w=1", database)}}
	}
}

func startSet(t *testing.T, name string, members int, args ...string) *mongotest.ReplicaSet {
	mongotest.RequireMongod(t)
	set, err := mongotest.StartReplicaSet(t.Context(), t.TempDir(), name, members, args...)
	require.NoError(t, err)
	t.Cleanup(set.Kill)
	return set
}

var shardNames = []string{"east", "west"}

func shardedCluster(t *testing.T) deployment {
	d := cluster(t)
	dompet(t, d.stores[0], "shard")
	return d
}

// cluster is two shards behind two routers. By the end of the test, both must hold wallets.
func cluster(t *testing.T) (d deployment) {
	config := startSet(t, "config", 1, "--configsvr")
	for range 2 {
		router, err := mongotest.Start(t.Context(), "mongos", t.TempDir(), "--configdb", config.Name+"/"+config.Hosts())
		require.NoError(t, err)
		t.Cleanup(router.Kill)
		d.routers = append(d.routers, router)
		d.stores = append(d.stores, "mongodb://"+router.Address+"/"+database)
	}
	for _, name := range shardNames {
		// With no secondary to prompt a flush, each phase of a commit across shards would wait for the journal's timer.
		shard := startSet(t, name, 1, "--shardsvr", "--journalCommitInterval", "5")
		d.shards = append(d.shards, shard.Members[0])
		require.NoError(t, process.Await(t.Context(), func(ctx context.Context) error {
			return d.routers[0].Admin(ctx, bson.M{"addShard": name + "/" + shard.Hosts()}, nil)
		}))
	}
	t.Cleanup(func() {
		var wallets struct {
			Shards map[string]struct{ Count int }
		}
		require.NoError(t, d.routers[0].Run(context.WithoutCancel(t.Context()), database, bson.M{"collStats": store.Wallets.Name}, &wallets))
		assert.Len(t, wallets.Shards, 2)
		for name, shard := range wallets.Shards {
			assert.Positive(t, shard.Count, "wallets on %s", name)
		}
		t.Logf("wallets by shard: %v", wallets.Shards)
	})
	return d
}

// dompet runs a command that must succeed.
func dompet(t *testing.T, store, name string) {
	command, err := gateway.Command(t.Context(), store, name)
	require.NoError(t, err)
	output, err := command.CombinedOutput()
	assert.NoError(t, err, "dompet %s: %.1000s", name, output)
}
