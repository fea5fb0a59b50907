package jobs

import (
	"context"
	"log/slog"
	"time"

	"dompet/ledger"
	"dompet/wallet"
)

const (
	// sendTimeout is how long a receiver has to answer.
	sendTimeout = 15 * time.Second
	// leaseMargin is left of a lease for recording the outcome, and for clocks that differ.
	leaseMargin = 5 * time.Second

	// A courier holds as many claims as it has connections. While the receiver answers
	// promptly it takes more, since the commit that claims them is then the slow part.
	maxClaims = 512
	prompt    = 500 * time.Millisecond

	// linger keeps an idle courier's connections open for the next event.
	linger = 2 * time.Second
	// failureRest spares the store a stream of retries for an endpoint that is down.
	failureRest = 500 * time.Millisecond
)

// courier delivers to one endpoint. Each of its commits records
// the requests that have finished and claims their successors.
type courier struct {
	wallets  *wallet.Service
	endpoint string
	sender   *sender

	window   int // how many claims it may hold
	sending  int
	finished chan sent
	reports  []wallet.Report
}

type sent struct {
	wallet.Report
	took time.Duration
}

func newCourier(wallets *wallet.Service, endpoint string, options Options) *courier {
	return &courier{
		wallets: wallets, endpoint: endpoint, sender: newSender(options.AllowPrivate),
		window: maxConnections, finished: make(chan sent, maxClaims),
	}
}

// run returns when it has had nothing to do for a while, or ctx has ended and its requests have too.
func (c *courier) run(ctx context.Context) {
	defer c.sender.close()
	for busyAt := time.Now(); ctx.Err() == nil && time.Since(busyAt) < linger; {
		if err := c.exchange(ctx, max(0, c.window-c.sending)); err != nil {
			sleep(ctx, failurePause)
		}
		if c.sending > 0 || len(c.reports) > 0 {
			busyAt = time.Now()
		}
		if c.collect(); allFailed(c.reports) {
			sleep(ctx, failureRest)
		}
	}
	for c.sending > 0 {
		c.take(<-c.finished)
	}
	_ = c.exchange(ctx, 0) // If it fails, the leases run out as after a crash.
}

// exchange records the reports, and claims and starts up to limit requests.
func (c *courier) exchange(ctx context.Context, limit int) error {
	if len(c.reports) == 0 && limit == 0 {
		return nil
	}
	// A stop must not cut a request short, or each deploy would leave deliveries uncertain.
	ctx = context.WithoutCancel(ctx)
	leaseEnds := time.Now().Add(ledger.Lease - leaseMargin)
	claims, err := c.wallets.Exchange(ctx, c.endpoint, c.reports, limit)
	if err != nil {
		slog.WarnContext(ctx, "could not record or claim deliveries", "endpoint", c.endpoint, "error", err)
		return err
	}
	c.reports, c.sending = nil, c.sending+len(claims)
	for _, claim := range claims {
		go func() {
			began := time.Now()
			ctx, cancel := context.WithTimeout(ctx, min(sendTimeout, leaseEnds.Sub(began)))
			defer cancel()
			attempt := c.sender.send(ctx, claim)
			c.finished <- sent{wallet.Report{Claim: claim, Attempt: attempt}, time.Since(began)}
		}()
	}
	return nil
}

// collect waits until half of the requests in flight have finished, or it is time to poll.
func (c *courier) collect() {
	poll := time.After(pollInterval)
	for half := c.sending / 2; c.sending == 0 && len(c.reports) == 0 || c.sending > half || len(c.finished) > 0; {
		select {
		case s := <-c.finished:
			c.take(s)
		case <-poll:
			return
		}
	}
}

func (c *courier) take(s sent) {
	c.sending--
	c.reports = append(c.reports, s.Report)
	// What may be sent only once never waits for a connection: a crash would leave it uncertain for nothing.
	if s.Accepted() && s.took < prompt && !s.AtMostOnce {
		c.window = min(c.window+1, maxClaims)
	} else {
		c.window = max(c.window/2, maxConnections)
	}
}

func allFailed(reports []wallet.Report) bool {
	for _, report := range reports {
		if report.Accepted() {
			return false
		}
	}
	return len(reports) >= maxConnections/2
}
