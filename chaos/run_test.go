//go:build linux

package chaos

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dompet/auth"
	"dompet/internal/gateway"
	"dompet/internal/process"
)

const (
	gatewayCount = 3
	// calmRequests must be answered between two faults.
	calmRequests = 30
)

// The names of those figures that a run acts on.
const (
	requests   = "requests"
	operations = "operations" // idempotency keys
	// lostAnswers counts the requests that took effect before their client heard of it.
	lostAnswers = "lost answers"
)

// run is one scenario at work.
type run struct {
	scenario
	deployment
	tally
	t        *testing.T
	dice     *rand.Rand // for the faults
	began    time.Time
	gateways []*gateway.Gateway
	skewed   string // the path of a dompet whose clock can be set, once it is built

	ending atomic.Bool
	played []*circle
}

// perform starts the servers and the clients, strikes until the scenario has had its size, and checks the outcome.
func (s scenario) perform(t *testing.T, size size) *tally {
	s.clients, s.batch = cmp.Or(s.clients, circleClients), cmp.Or(size.batch, 10)
	if s.mix == nil {
		s.mix = everything
	}
	r := &run{scenario: s, deployment: s.deploy(t), t: t, dice: rand.New(rand.NewPCG(*seed, 0)), began: time.Now()}
	for i := range gatewayCount {
		r.gateways = append(r.gateways, gateway.Serve(t, r.stores[i%len(r.stores)]))
	}
	r.defineAssets()

	stop := r.startClients(cmp.Or(size.circles, 2))
	for round := 0; (round < size.rounds || r.figure(operations) < size.operations) && !t.Failed(); round++ {
		for _, strike := range s.faults {
			r.awaitCalm()
			strike(r)
		}
		r.awaitCalm()
	}
	stop()
	loaded := time.Since(r.began)

	if s.graceful {
		for _, failure := range []string{lostAnswers, "UNAVAILABLE", "CONTENTION"} {
			assert.Zero(t, r.figure(failure), failure)
		}
	}
	r.check()
	t.Logf("after %.0f s of load: %v", loaded.Seconds(), &r.tally)
	return &r.tally
}

func (r *run) defineAssets() {
	admin := r.gateways[0].Client("admin", auth.Admin)
	defer admin.Close()
	for _, a := range assets[1:] {
		input := object{"code": a.code, "scale": 0, "defaultLimits": object{"overdraft": strconv.FormatInt(a.overdraft, 10)}}
		require.NoError(r.t, admin.Do("mutation($input: DefineAssetInput!) { defineAsset(input: $input) { asset { id } } }", object{"input": input}, nil))
	}
}

// startClients keeps that many circles playing. Stop waits until every request has its answer.
func (r *run) startClients(circles int) (stop func()) {
	var playing sync.WaitGroup
	played := make([][]*circle, circles)
	for first := range circles {
		playing.Go(func() {
			for number := first; !r.ending.Load(); number += circles {
				c := &circle{number: number, asset: assets[number%len(assets)]}
				played[first] = append(played[first], c)
				r.play(c)
			}
		})
	}
	stop = func() {
		r.ending.Store(true)
		playing.Wait()
		r.played = slices.Concat(played...)
	}
	r.t.Cleanup(stop)
	return stop
}

func (r *run) now() int64 { return int64(time.Since(r.began)) }

// awaitCalm waits until clients are being answered, and then for a moment more.
func (r *run) awaitCalm() {
	enough := r.figure(requests) + calmRequests
	r.await(func(context.Context) error {
		if r.figure(requests) < enough && !r.t.Failed() {
			return errors.New("the clients get no answers")
		}
		return nil
	})
	r.linger(500 * time.Millisecond)
}

func (r *run) await(check func(context.Context) error) {
	r.t.Helper()
	require.NoError(r.t, process.Await(r.t.Context(), check))
}

func (r *run) linger(most time.Duration) { time.Sleep(time.Duration(r.dice.Int64N(int64(most)))) }

func pick[T any](r *run, choices []T) T { return choices[r.dice.IntN(len(choices))] }

// tally counts what happened, by name.
type tally struct {
	guard   sync.Mutex
	figures map[string]int
}

func (t *tally) count(name string, n int) {
	t.guard.Lock()
	defer t.guard.Unlock()
	if t.figures == nil {
		t.figures = map[string]int{}
	}
	t.figures[name] += n
}

func (t *tally) figure(name string) int {
	t.guard.Lock()
	defer t.guard.Unlock()
	return t.figures[name]
}

func (t *tally) String() string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(t.figures)) {
		parts = append(parts, fmt.Sprint(t.figures[name], " ", name))
	}
	return strings.Join(parts, ", ")
}
