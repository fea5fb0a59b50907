package main

import (
	"context"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"time"
)

const allowLoopbackWebhooks = "DOMPET_WEBHOOK_ALLOW_PRIVATE=true"

// receiver accepts every webhook at once, and counts distinct events.
type receiver struct {
	*httptest.Server

	events atomic.Int64
}

func newReceiver() *receiver {
	var (
		hooks receiver
		seen  sync.Map
	)
	hooks.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if _, repeated := seen.LoadOrStore(request.Header.Get("Webhook-Id"), true); !repeated {
			hooks.events.Add(1)
		}
		w.WriteHeader(http.StatusNoContent)
	}))
	return &hooks
}

func webhooks(ctx context.Context, r *rig) error { return r.withWebhooks(ctx, "transfers") }

// withWebhooks runs uniform with an endpoint attached, then waits until every transfer has been announced.
func (r *rig) withWebhooks(ctx context.Context, name string) error {
	hooks := newReceiver()
	defer hooks.Close()
	endpoint, err := r.repeat(ctx, 1, createEndpoint.with(values{"url": constant(hooks.URL)}))
	if err != nil {
		return err
	}
	defer r.prepare(deleteEndpoint)(r.client(0), endpoint[0]) //nolint:errcheck // only a kept store outlives the run

	return r.audited(func(b *book) error {
		start := time.Now()
		if err := r.measureAs(ctx, name, uniform.load(r, b)); err != nil {
			return err
		}
		loadEnd, underLoad := time.Now(), hooks.events.Load()
		if err := await(ctx, func() (bool, error) { return hooks.events.Load() >= int64(b.movements), nil }); err != nil {
			return err
		}
		r.report(name+", sent", "%7.0f/s under load, %.0f/s over all %d; the last came %.1f s after the load",
			float64(underLoad)/loadEnd.Sub(start).Seconds(), float64(b.movements)/time.Since(start).Seconds(), b.movements, time.Since(loadEnd).Seconds())
		return nil
	})
}
