package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"dompet/internal/process"
)

// load is a closed loop: each client takes its next step when its last one ends, and takes at least one.
type load struct {
	clients int
	batch   int           // operations in a step; 0 means 1
	pause   time.Duration // between a client's steps
	step    func(*client) error
}

// result describes the steps that ended after the warm-up. Failures count from the very start.
type result struct {
	rate                  float64 // operations a second
	p50, p99              time.Duration
	gatewayCPU, mongodCPU time.Duration // per operation
	peakRSS               uint64        // of the largest gateway
	failed                int
	firstFailure          error
}

func (r result) String() string {
	cpu := fmt.Sprintf("%d µs", r.gatewayCPU.Microseconds())
	if r.mongodCPU > 0 {
		cpu += fmt.Sprintf(" + mongod %d µs", r.mongodCPU.Microseconds())
	}
	text := fmt.Sprintf("%7.0f/s  p50 %9s  p99 %9s  failed %d  cpu %s  rss %s",
		r.rate, milliseconds(r.p50), milliseconds(r.p99), r.failed, cpu, megabytes(r.peakRSS))
	if r.failed > 0 {
		text += fmt.Sprintf("  (%v)", r.firstFailure)
	}
	return text
}

func (r *rig) measure(ctx context.Context, l load) (result, error) {
	var (
		res       result
		latencies []time.Duration
		mu        sync.Mutex
		clients   sync.WaitGroup
	)
	from := time.Now().Add(r.Duration / 5)
	until := from.Add(r.Duration)
	for number := range l.clients {
		clients.Go(func() {
			c := r.client(number)
			defer c.Close()
			for more := true; more; more = time.Now().Before(until) && ctx.Err() == nil {
				start := time.Now()
				err := l.step(c)
				end := time.Now()
				mu.Lock()
				if err != nil {
					res.failed++
					res.firstFailure = cmp.Or(res.firstFailure, err)
				} else if end.After(from) && end.Before(until) {
					latencies = append(latencies, end.Sub(start))
				}
				mu.Unlock()
				time.Sleep(l.pause)
			}
		})
	}
	time.Sleep(time.Until(from))
	var unprofiled error
	if r.Profile != "" {
		clients.Go(func() { unprofiled = r.profiler.take(r.Duration) })
	}
	used, err := r.watch(ctx, until)
	clients.Wait()

	r.failed += res.failed
	res.peakRSS = used.rss
	if operations := len(latencies) * max(1, l.batch); operations > 0 {
		slices.Sort(latencies)
		res.rate = float64(operations) / r.Duration.Seconds()
		res.p50, res.p99 = latencies[len(latencies)/2], latencies[len(latencies)*99/100]
		res.gatewayCPU, res.mongodCPU = used.gatewayCPU/time.Duration(operations), used.mongodCPU/time.Duration(operations)
	}
	return res, cmp.Or(err, unprofiled)
}

// measureAs measures a load and reports it.
func (r *rig) measureAs(ctx context.Context, name string, l load) error {
	res, err := r.measure(ctx, l)
	if err == nil {
		r.report(name, "%v", res)
	}
	return err
}

// usage is the CPU time of all gateways and of mongod, and the memory of the largest gateway.
type usage struct {
	gatewayCPU, mongodCPU time.Duration
	rss                   uint64
}

func (r *rig) usage() (total usage, err error) {
	var used process.Usage
	for _, g := range r.gateways {
		if used, err = g.Usage(); err != nil {
			return total, err
		}
		total.gatewayCPU += used.CPU
		total.rss = max(total.rss, used.RSS)
	}
	if r.db.mongod != nil {
		used, err = r.db.mongod.Usage()
		total.mongodCPU = used.CPU
	}
	return total, err
}

// watch returns the CPU time spent from now until then, and the peak of memory.
func (r *rig) watch(ctx context.Context, until time.Time) (usage, error) {
	first, err := r.usage()
	last, peak := first, first.rss
	for err == nil && time.Now().Before(until) {
		time.Sleep(min(100*time.Millisecond, time.Until(until)))
		last, err = r.usage()
		peak, err = max(peak, last.rss), cmp.Or(err, ctx.Err())
	}
	return usage{last.gatewayCPU - first.gatewayCPU, last.mongodCPU - first.mongodCPU, peak}, err
}

// await waits for the gateways' background work, however long that takes.
func await(ctx context.Context, done func() (bool, error)) error {
	for ctx.Err() == nil {
		if finished, err := done(); finished || err != nil {
			return err
		}
		time.Sleep(50 * time.Millisecond)
	}
	return ctx.Err()
}
