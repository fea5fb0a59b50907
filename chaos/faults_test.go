//go:build linux

package chaos

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"
	"golang.org/x/sys/unix"

	"dompet/auth"
	"dompet/internal/gateway"
	"dompet/internal/mongotest"
	"dompet/store"
)

// A fault breaks something, and mends it before it returns.
type fault func(*run)

func (r *run) must(err error) {
	r.t.Helper()
	require.NoError(r.t, err)
}

func killGateway(r *run) {
	r.must(pick(r, r.gateways).Restart(r.t.Context()))
	r.count("gateway kills", 1)
}

// pauseGateway outlasts the clients' patience, so the gateway wakes with requests that others have since answered.
func pauseGateway(r *run) {
	g := pick(r, r.gateways)
	r.must(g.Signal(syscall.SIGSTOP))
	time.Sleep(firstTimeout)
	r.linger(firstTimeout)
	r.must(g.Signal(syscall.SIGCONT))
	r.count("gateway pauses", 1)
}

func restartGateways(r *run) {
	for _, g := range r.gateways {
		r.must(g.Stop())
		r.must(g.Start(r.t.Context()))
		r.count("graceful restarts", 1)
	}
}

// skewClock restarts a gateway with its clock up to five minutes fast or slow.
func skewClock(r *run) {
	const most = 5 * time.Minute
	if r.skewed == "" {
		r.skewed = filepath.Join(r.t.TempDir(), "dompet")
		output, err := exec.Command("go", "build", "-tags", "clockskew", "-o", r.skewed, "dompet/cmd/dompet").CombinedOutput()
		require.NoError(r.t, err, "%s", output)
	}
	g := pick(r, r.gateways)
	r.must(g.Stop())
	g.Program, g.Env = r.skewed, append(g.Env, fmt.Sprint("DOMPET_CLOCK_SKEW=", time.Duration(r.dice.Int64N(int64(2*most)))-most))
	r.must(g.Start(r.t.Context()))
	time.Sleep(time.Second) // for holds to lapse
	r.count("clock jumps", 1)
}

// fillDisk makes every write to a file fail, in the gateways alone.
func fillDisk(r *run) {
	var roomy unix.Rlimit
	r.must(unix.Getrlimit(unix.RLIMIT_FSIZE, &roomy))
	limit := func(size uint64) {
		for _, g := range r.gateways {
			r.must(unix.Prlimit(g.PID(), unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: size, Max: roomy.Max}, nil))
		}
	}
	limit(0)
	r.expectUnavailable()
	time.Sleep(time.Second)
	limit(roomy.Cur)
	r.count("full disks", 1)
}

// holdLock keeps SQLite's write lock until a gateway has given up waiting for it.
func holdLock(r *run) {
	db, err := sql.Open("sqlite", "file:"+r.stores[0]+"?_txlock=immediate&_busy_timeout=60000")
	r.must(err)
	defer db.Close()
	lock, err := db.BeginTx(r.t.Context(), nil)
	r.must(err)
	r.expectUnavailable()
	r.must(lock.Rollback())
	r.count("long locks", 1)
}

// loseCommitReplies has MongoDB make each commit and then report a failure, and later hang up instead of making some.
func loseCommitReplies(r *run) {
	server := r.set.Members[0]
	commits := bson.A{"commitTransaction"}
	r.failPoint(server, "failCommand", "alwaysOn", bson.M{
		"failCommands": commits, "writeConcernError": bson.M{"code": 64, "errmsg": "the reply was lost"},
	})
	r.expectUnavailable()
	r.failPoint(server, "failCommand", bson.M{"times": 5}, bson.M{"failCommands": commits, "closeConnection": true})
	r.count("spells of lost commit replies", 1)
}

func outage(lasting time.Duration) fault {
	return func(r *run) {
		server, over := r.set.Members[0], time.After(lasting)
		server.Kill()
		r.expectUnavailable()
		for _, g := range r.gateways {
			assert.Error(r.t, g.Ready(r.t.Context()), "a gateway with no database is ready")
			response, err := http.Get(g.URL("/healthz"))
			r.must(err)
			response.Body.Close()
			assert.Equal(r.t, http.StatusOK, response.StatusCode)
		}
		<-over
		r.must(server.Start(r.t.Context()))
		for _, g := range r.gateways {
			r.await(g.Ready)
		}
		r.count("outages", 1)
	}
}

// stepDown hands over to one secondary while the other lags.
func stepDown(r *run) {
	primary, secondaries := r.members()
	r.failPoint(secondaries[0], "stopReplProducer", "alwaysOn", bson.M{})
	r.linger(time.Second)
	r.await(func(ctx context.Context) error {
		if current, _ := r.members(); current != primary {
			return nil
		}
		return primary.Admin(ctx, bson.D{{Key: "replSetStepDown", Value: 3}, {Key: "secondaryCatchUpPeriodSecs", Value: 2}}, nil)
	})
	r.failPoint(secondaries[0], "stopReplProducer", "off", bson.M{})
	r.awaitSuccessor(primary)
	r.count("failovers by step-down", 1)
}

// killPrimary lets the secondaries fall behind first, so that the primary dies with writes that are then rolled back.
func killPrimary(r *run) {
	primary, secondaries := r.members()
	for _, secondary := range secondaries {
		r.failPoint(secondary, "stopReplProducer", "alwaysOn", bson.M{})
		r.linger(time.Second)
	}
	primary.Kill()
	for _, secondary := range secondaries {
		r.failPoint(secondary, "stopReplProducer", "off", bson.M{})
	}
	r.awaitSuccessor(primary)
	r.must(primary.Start(r.t.Context()))
	r.await(func(ctx context.Context) error {
		var hello struct{ Secondary, IsWritablePrimary bool }
		if err := primary.Admin(ctx, bson.M{"hello": 1}, &hello); err != nil || hello.Secondary || hello.IsWritablePrimary {
			return err
		}
		return errors.New("the old primary has not rejoined")
	})
	r.count("failovers by kill", 1)
}

func killRouter(r *run) {
	r.must(pick(r, r.routers).Restart(r.t.Context()))
	r.count("router kills", 1)
}

func killShard(r *run) {
	r.must(pick(r, r.shards).Restart(r.t.Context()))
	r.count("shard kills", 1)
}

func shardStore(r *run) { dompet(r.t, r.stores[0], "shard") }

// moveRanges gives each shard the next sixteenth of the hashes of wallets and of idempotency keys.
func moveRanges(r *run) {
	const sixteenth = 1 << 60
	for _, shard := range shardNames {
		from := int64(r.figure("ranges placed")-7) * sixteenth
		for _, kind := range []*store.Kind{store.Wallets.Kind, store.Receipts.Kind} {
			move := bson.D{
				{Key: "moveRange", Value: database + "." + kind.Name}, {Key: "toShard", Value: shard},
				{Key: "min", Value: bson.M{"_id": from}}, {Key: "max", Value: bson.M{"_id": from + sixteenth}},
			}
			r.await(func(ctx context.Context) error { return pick(r, r.routers).Admin(ctx, move, nil) })
		}
		r.count("ranges placed", 1)
	}
}

func (r *run) members() (primary *mongotest.Server, secondaries []*mongotest.Server) {
	primary, err := r.set.Primary(r.t.Context())
	r.must(err)
	return primary, slices.DeleteFunc(slices.Clone(r.set.Members), func(s *mongotest.Server) bool { return s == primary })
}

// awaitSuccessor asks the other members to stand for election, which they would do by themselves after ten seconds.
func (r *run) awaitSuccessor(old *mongotest.Server) {
	r.await(func(ctx context.Context) (err error) {
		for _, member := range r.set.Members {
			if member != old {
				if err = member.Admin(ctx, bson.M{"replSetStepUp": 1}, nil); err == nil {
					break
				}
			}
		}
		return err
	})
}

func (r *run) failPoint(server *mongotest.Server, name string, mode any, data bson.M) {
	command := bson.D{{Key: "configureFailPoint", Value: name}, {Key: "mode", Value: mode}, {Key: "data", Value: data}}
	r.await(func(ctx context.Context) error { return server.Admin(ctx, command, nil) })
}

// expectUnavailable waits for the answer to a write that moves no money.
func (r *run) expectUnavailable() {
	client := pick(r, r.gateways).Client(rand.Text(), auth.Write)
	defer client.Close()
	var failure *gateway.Error
	require.ErrorAs(r.t, client.Do(`mutation { openWallet(input: {asset: "JPY"}) { created } }`, nil, nil), &failure)
	assert.Equal(r.t, "UNAVAILABLE", failure.Code)
}
