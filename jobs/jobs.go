// Package jobs does the work that falls due: schedule runs, hold expiry and webhook deliveries.
// Every gateway runs all of it. There is no leader: the store's version guard lets only one do each piece.
package jobs

import (
	"context"
	"log/slog"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"dompet/ledger"
	"dompet/wallet"
)

const (
	pollInterval   = 200 * time.Millisecond
	expiryInterval = time.Second
	pruneInterval  = 10 * time.Minute
	// failurePause keeps a store that is down from filling the log.
	failurePause = 2 * time.Second
)

// Options are a runner's settings.
type Options struct {
	// AllowPrivate lets webhooks reach private and loopback addresses.
	AllowPrivate bool
}

// Runner runs a gateway's jobs.
type Runner struct {
	wallets *wallet.Service
	options Options

	oldestRun, oldestDelivery oldest

	couriers sync.WaitGroup
	busy     sync.Map // the ids of the endpoints that have a courier
}

// New returns a runner that has not started.
func New(wallets *wallet.Service, options Options) *Runner {
	return &Runner{wallets: wallets, options: options}
}

// Run works until ctx ends. Then it waits for the webhook requests in flight, and records what came of them.
func (r *Runner) Run(ctx context.Context) {
	var loops sync.WaitGroup
	loops.Go(func() { repeat(ctx, "schedules", pollInterval, r.runSchedules) })
	loops.Go(func() { repeat(ctx, "webhooks", pollInterval, r.dispatchCouriers) })
	loops.Go(func() { repeat(ctx, "hold expiry", expiryInterval, r.wallets.ExpireHolds) })
	loops.Go(func() { repeat(ctx, "pruning", pruneInterval, r.wallets.PruneDeliveries) })
	loops.Wait()
	r.couriers.Wait()
}

// ScheduleLag is how many seconds ago the earliest owed run fell due.
func (r *Runner) ScheduleLag() float64 { return r.oldestRun.age() }

// WebhookLag is how many seconds the earliest due delivery to an enabled endpoint has waited for a claim.
func (r *Runner) WebhookLag() float64 { return r.oldestDelivery.age() }

// runSchedules goes on while runs are owed. A gateway that is overtaken
// leaves them to the winner until its next poll, so that both do not work on each batch.
func (r *Runner) runSchedules(ctx context.Context) error {
	for {
		round, err := r.wallets.RunSchedules(ctx)
		if err == nil || round.Oldest != 0 {
			r.oldestRun.Store(int64(round.Oldest))
		}
		if err != nil || round.Oldest == 0 || round.Overtaken {
			return err
		}
	}
}

// dispatchCouriers gives each endpoint with a backlog a courier of its own, so that none waits for another.
func (r *Runner) dispatchCouriers(ctx context.Context) error {
	backlogs, err := r.wallets.Backlogs(ctx)
	if err != nil {
		return err
	}
	var earliest ledger.Instant
	for endpoint, due := range backlogs {
		if earliest == 0 || due < earliest {
			earliest = due
		}
		if _, taken := r.busy.LoadOrStore(endpoint, true); !taken {
			r.couriers.Go(func() {
				defer r.busy.Delete(endpoint)
				newCourier(r.wallets, endpoint, r.options).run(ctx)
			})
		}
	}
	r.oldestDelivery.Store(int64(earliest))
	return nil
}

// repeat calls job until ctx ends. Its pauses vary, so that gateways started together drift apart.
func repeat(ctx context.Context, name string, interval time.Duration, job func(context.Context) error) {
	for ctx.Err() == nil {
		pause := interval/2 + rand.N(interval)
		if err := job(ctx); err != nil && ctx.Err() == nil {
			slog.WarnContext(ctx, "a job failed, and will be tried again", "job", name, "error", err)
			pause = max(pause, failurePause)
		}
		sleep(ctx, pause)
	}
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}

// oldest is the [ledger.Instant] at which the earliest waiting work fell due, or zero.
type oldest struct{ atomic.Int64 }

func (o *oldest) age() float64 {
	if due := ledger.Instant(o.Load()); due != 0 {
		return time.Since(due.Time()).Seconds()
	}
	return 0
}
