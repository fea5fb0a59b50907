package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"time"

	"github.com/alecthomas/kong"
	"golang.org/x/sync/errgroup"

	"dompet/auth"
	"dompet/graph"
	"dompet/jobs"
	"dompet/ledger"
	"dompet/server"
	"dompet/store"
	"dompet/wallet"
	"dompet/web"
)

type serveCommand struct {
	storeFlags
	Dev            bool     `help:"Try Dompet out: listen on loopback only, make up a secret, seed demo wallets and print signed-in links. The store defaults to dompet-dev.db."`
	Listen         string   `default:"127.0.0.1:8080" help:"The address of the API and the console."`
	MetricsListen  string   `placeholder:"ADDRESS" help:"The address of Prometheus's /metrics. Off by default."`
	AllowedOrigins []string `placeholder:"ORIGIN" help:"Other origins that may call from a browser."`

	WebhookAllowPrivate bool `help:"Let webhooks reach private and loopback addresses."`

	JWTSecret     string `group:"Identity" placeholder:"SECRET" help:"Accept HS256 tokens signed with this, of at least 32 bytes."`
	JWKSURL       string `group:"Identity" name:"jwks-url" placeholder:"URL" help:"Accept tokens signed with an identity provider's keys."`
	JWTIssuer     string `group:"Identity" placeholder:"ISSUER" help:"The iss of the provider's tokens."`
	JWTAudience   string `group:"Identity" placeholder:"AUDIENCE" help:"The aud of the provider's tokens."`
	JWTRolesClaim string `group:"Identity" placeholder:"PATH" help:"The claim that lists roles in the provider's tokens. By default they have none."`
}

func (c *serveCommand) Run(ctx context.Context, line *kong.Context) (err error) {
	if c.Dev {
		if err := c.prepareDev(line); err != nil {
			return err
		}
	}
	verifier, err := auth.NewVerifier(ctx, auth.Config{
		Secret: c.JWTSecret, JWKSURL: c.JWKSURL, Issuer: c.JWTIssuer, Audience: c.JWTAudience, RolesClaim: c.JWTRolesClaim,
	})
	if err != nil {
		return err
	}
	tracer, flushTraces, err := startTracing(ctx)
	if err != nil {
		return err
	}
	defer flushTraces()

	metrics := server.NewMetrics()
	records, err := c.openStore(ctx, store.Options{OnCommit: countCommits(metrics)})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, records.Close()) }()
	metrics.Gauge("dompet_queue_depth", "Requests that wait for a commit.", func() float64 { return float64(records.QueueDepth()) })
	wallets := wallet.New(records, wallet.Options{OnRefusal: func(code ledger.Code) { metrics.Refused(string(code)) }})
	runner := jobs.New(wallets, jobs.Options{AllowPrivate: c.WebhookAllowPrivate})
	metrics.Gauge("dompet_schedule_lag_seconds", "How long ago the earliest owed schedule run fell due.", runner.ScheduleLag)
	metrics.Gauge("dompet_webhook_lag_seconds", "How long the earliest due webhook delivery has waited.", runner.WebhookLag)

	gateway, err := server.New(server.Options{
		Schema:         graph.NewSchema(wallets),
		PresentError:   graph.PresentError,
		Verifier:       verifier,
		Wallets:        wallets,
		Ping:           records.Ping,
		Pages:          web.Handler(),
		AllowedOrigins: c.AllowedOrigins,
		Metrics:        metrics,
		Tracer:         tracer,
	})
	if err != nil {
		return err
	}

	listener, err := listen("DOMPET_LISTEN", c.Listen)
	if err != nil {
		return err
	}
	if c.Dev {
		if err := c.startDemo(ctx, wallets, listener.Addr()); err != nil {
			return err
		}
	}
	tasks, ctx := errgroup.WithContext(ctx)
	if c.MetricsListen != "" {
		listener, err := listen("DOMPET_METRICS_LISTEN", c.MetricsListen)
		if err != nil {
			return err
		}
		tasks.Go(func() error { return metrics.Serve(ctx, listener) })
	}
	tasks.Go(func() error { return gateway.Serve(ctx, listener) })
	tasks.Go(func() error {
		runner.Run(ctx)
		return nil
	})

	slog.InfoContext(ctx, "serving", "address", listener.Addr().String(), "version", version)
	defer slog.InfoContext(ctx, "stopped")
	return tasks.Wait()
}

func listen(setting, address string) (net.Listener, error) {
	if address == "" {
		// net.Listen would take this for any port on every interface.
		return nil, fmt.Errorf("%s is empty: give an address such as 127.0.0.1:8080", setting)
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%w (%s chooses the address)", err, setting)
	}
	return listener, nil
}

func countCommits(metrics *server.Metrics) func(int, time.Duration, error) {
	return func(requests int, took time.Duration, err error) {
		if _, lost := errors.AsType[*store.ConflictError](err); lost {
			metrics.Conflicted()
		} else if err == nil {
			metrics.Committed(requests, took)
		}
	}
}
