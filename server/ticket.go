package server

import (
	"context"
	"time"

	"dompet/auth"
)

// deepDebt is the balance below which even a request that was let in is refused when its turn comes.
const deepDebt = -burstRequests * requestPoints / 2

// ticket is one request's place in its caller's account.
type ticket struct {
	id      string
	caller  auth.Caller
	account *account
	prepaid int
	held    []chan struct{}
}

// admit charges the least that a request costs, or refuses it.
func (t *ticket) admit(ctx context.Context) *failure {
	if wait := t.account.take(requestPoints); wait > 0 {
		return overRate(ctx, wait)
	}
	t.prepaid = requestPoints
	return nil
}

// spend charges for work beyond what admit covered.
func (t *ticket) spend(points int) {
	covered := min(points, t.prepaid)
	t.prepaid -= covered
	t.account.charge(points - covered)
}

// takeTurn waits until few enough of the caller's requests are running. The turn lasts until leave.
func (t *ticket) takeTurn(ctx context.Context) *failure {
	if t.account == nil {
		return nil
	}
	return t.hold(ctx, t.account.turns)
}

// takeCostlyTurn waits until no other costly request of the caller is running.
func (t *ticket) takeCostlyTurn(ctx context.Context) *failure {
	if t.account == nil {
		return nil
	}
	return t.hold(ctx, t.account.costly)
}

func (t *ticket) hold(ctx context.Context, turns chan struct{}) *failure {
	if !acquire(ctx, turns) {
		return unavailable("earlier requests took too long")
	}
	t.held = append(t.held, turns)
	// The requests ahead of this one have now been charged in full.
	if t.account.until(deepDebt) > 0 {
		t.leave()
		return overRate(ctx, t.account.until(requestPoints))
	}
	return nil
}

func acquire(ctx context.Context, turns chan struct{}) bool {
	select {
	case turns <- struct{}{}: // the usual case, which needs no timer
		return true
	default:
	}
	select {
	case turns <- struct{}{}:
		return true
	case <-time.After(turnTimeout):
	case <-ctx.Done():
	}
	return false
}

// leave ends the turns that the request holds.
func (t *ticket) leave() {
	for _, turns := range t.held {
		<-turns
	}
	t.held = nil
}

func overRate(ctx context.Context, wait time.Duration) *failure {
	pause(ctx, refusalPause)
	return rateLimited("too many requests, or too costly ones", wait)
}
