//go:build linux

package chaos

import (
	"flag"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

var (
	long = flag.Bool("long", false, "run every scenario at full size")
	seed = flag.Uint64("seed", rand.Uint64(), "what chooses the requests and the faults")
)

type scenario struct {
	name   string
	deploy func(*testing.T) deployment
	// Each round strikes with every fault in turn.
	faults []fault
	// A scenario with no short size is left to the long run.
	short, long size
	// graceful says that no request that a gateway has accepted may fail.
	graceful bool

	// sticky sends most of a circle's requests to one gateway, which spends less time on lost races.
	sticky bool

	clients int             // in a circle
	mix     []func(*client) // of turns
	batch   int
}

// size says how long a scenario goes on, and under what load.
type size struct {
	rounds, operations int // at least
	circles            int // at once
	batch              int // postings in a postMany
}

var scenarios = []scenario{
	{
		name: "sqlite/volume", deploy: sqliteFile, sticky: true, mix: append(slices.Repeat([]func(*client){(*client).postMany}, 10), everything...),
		faults: []fault{killGateway},
		long:   size{rounds: 60, operations: 900_000, circles: 2, batch: 200},
	},
	{
		name: "sqlite/crashes", deploy: sqliteFile,
		faults: []fault{killGateway, killGateway, killGateway, killGateway, pauseGateway},
		short:  size{rounds: 1}, long: size{rounds: 30, operations: 100_000, circles: 3, batch: 400},
	},
	{
		name: "mongodb/failovers", deploy: replicaSet(3),
		faults: []fault{stepDown, killPrimary},
		short:  size{rounds: 1}, long: size{rounds: 10, circles: 2, batch: 50},
	},
	{
		name: "mongodb/crashes", deploy: replicaSet(1),
		faults: []fault{killGateway, killGateway, pauseGateway, loseCommitReplies},
		short:  size{rounds: 1}, long: size{rounds: 12, circles: 2, batch: 100},
	},
	{
		name: "mongodb/outage", deploy: replicaSet(1),
		faults: []fault{outage(time.Minute)},
		long:   size{rounds: 1},
	},
	{
		name: "mongodb/restarts", deploy: replicaSet(1), graceful: true,
		faults: []fault{restartGateways},
		long:   size{rounds: 5},
	},
	{
		name: "mongodb/clocks", deploy: replicaSet(1),
		faults: []fault{skewClock},
		long:   size{rounds: 15},
	},
	{
		name: "shards/crashes", deploy: shardedCluster,
		faults: []fault{killGateway, killRouter, killGateway, pauseGateway, killShard},
		long:   size{rounds: 3, circles: 2, batch: 50},
	},
	{
		name: "shards/moves", deploy: cluster,
		faults: []fault{shardStore, moveRanges},
		long:   size{rounds: 4},
	},
	{
		// With no other traffic, nothing tells one router what the other has just committed.
		name: "shards/relay", deploy: shardedCluster, clients: 1, mix: []func(*client){(*client).relay, (*client).readAny},
		short: size{operations: 100, circles: 1}, long: size{operations: 300, circles: 1},
	},
	{
		name: "sqlite/restarts", deploy: sqliteFile, graceful: true,
		faults: []fault{restartGateways},
		short:  size{rounds: 1}, long: size{rounds: 10},
	},
	{
		name: "sqlite/disk", deploy: sqliteFile,
		faults: []fault{fillDisk, holdLock},
		long:   size{rounds: 2},
	},
	{
		name: "sqlite/clocks", deploy: sqliteFile,
		faults: []fault{skewClock},
		long:   size{rounds: 15},
	},
}

func TestNoMoneyIsLostOrDoubled(t *testing.T) {
	var total tally
	t.Cleanup(func() { t.Logf("in all, with -seed %d: %v", *seed, &total) })
	for _, s := range scenarios {
		chosen := s.short
		if *long {
			chosen = s.long
		}
		if chosen == (size{}) {
			continue
		}
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			for name, n := range s.perform(t, chosen).figures {
				total.count(name, n)
			}
		})
	}
}
