package server

import (
	"context"
	"net/netip"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"dompet/auth"
)

const (
	trackedAccounts = 50_000

	pointTime = time.Second / (requestsPerSecond * requestPoints)
	burstTime = burstRequests * requestPoints * pointTime
	// refusalPause holds back the answer to a caller who is over the rate, or refusing a flood would itself take the CPU.
	refusalPause = 250 * time.Millisecond
)

// account is one caller's share of the gateway: a bucket of points that refills steadily.
// Work is charged once its size is known, so the bucket can go into debt. A nil account has no limits.
type account struct {
	turns  chan struct{} // one for each running request
	costly chan struct{} // one for the running costly request

	mu   sync.Mutex
	full time.Time // when the bucket will be full again
}

// shortfall returns how long it will be until the bucket holds points. The caller holds mu.
func (a *account) shortfall(points int, now time.Time) time.Duration {
	if a.full.Before(now) {
		a.full = now
	}
	return a.full.Sub(now) + time.Duration(points)*pointTime - burstTime
}

// until returns how long it will be until the bucket holds points, or zero if it does now.
func (a *account) until(points int) time.Duration {
	if a == nil {
		return 0
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	return max(a.shortfall(points, time.Now()), 0)
}

// take removes points if the bucket holds them, and otherwise returns how long it will be until it does.
func (a *account) take(points int) time.Duration {
	if a == nil {
		return 0
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if wait := a.shortfall(points, time.Now()); wait > 0 {
		return wait
	}
	a.full = a.full.Add(time.Duration(points) * pointTime)
	return 0
}

// charge removes points whether or not the bucket holds them.
func (a *account) charge(points int) {
	if a == nil || points == 0 {
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.shortfall(0, time.Now())
	a.full = a.full.Add(time.Duration(points) * pointTime)
}

// await returns once the bucket holds points, or ctx has ended.
func (a *account) await(ctx context.Context, points int) {
	for wait := a.until(points); wait > 0 && ctx.Err() == nil; wait = a.until(points) {
		pause(ctx, wait)
	}
}

func pause(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}

// accounts holds the accounts of recent callers, and counts their open streams.
type accounts struct {
	mu      sync.Mutex
	recent  *simplelru.LRU[accountKey, *account]
	streams map[streamKey]int
}

type accountKey struct {
	subject string
	network netip.Prefix
}

type streamKey struct{ subject, kind string }

func newAccounts() *accounts {
	recent, _ := simplelru.NewLRU[accountKey, *account](trackedAccounts, nil)
	return &accounts{recent: recent, streams: map[streamKey]int{}}
}

// of returns the account of an owner, or of the address of a caller with no token. Roles have none.
func (a *accounts) of(caller auth.Caller, address string) *account {
	if caller.Has(auth.Read) {
		return nil
	}
	key := accountKey{subject: caller.Subject}
	if caller.Anonymous() {
		key.network = networkOf(address)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	found, ok := a.recent.Get(key)
	if !ok {
		found = &account{turns: make(chan struct{}, requestsAtOnce), costly: make(chan struct{}, 1)}
		a.recent.Add(key, found)
	}
	return found
}

// networkOf treats an IPv6 /64 as one address, since that is what one subscriber gets.
func networkOf(address string) netip.Prefix {
	peer, _ := netip.ParseAddrPort(address)
	ip := peer.Addr().Unmap()
	network, _ := ip.Prefix(min(ip.BitLen(), 64))
	return network
}

// openStream counts one more of the caller's sockets or subscriptions, until release is called.
func (a *accounts) openStream(caller auth.Caller, kind string) (release func(), _ *failure) {
	limit := maxOwnerStreams
	if caller.Has(auth.Read) {
		limit = maxRoleStreams
	}
	key := streamKey{caller.Subject, kind}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.streams[key] >= limit {
		return nil, rateLimited("too many open "+kind, time.Second)
	}
	a.streams[key]++
	return func() {
		a.mu.Lock()
		defer a.mu.Unlock()
		if a.streams[key]--; a.streams[key] == 0 {
			delete(a.streams, key)
		}
	}, nil
}
