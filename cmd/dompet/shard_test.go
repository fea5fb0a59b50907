package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dompet/internal/gateway"
)

// The chaos package runs it on real shards.
func TestShardRefusesAnyStoreButACluster(t *testing.T) {
	gateway.EachEngine(t, func(t *testing.T, store string) {
		shard, err := gateway.Command(t.Context(), store, "shard")
		require.NoError(t, err)

		output, err := shard.CombinedOutput()

		assert.Error(t, err)
		assert.Contains(t, string(output), "a mongos")
		assert.NoFileExists(t, store)
	})
}
