package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"time"

	"dompet/auth"
	"dompet/internal/gateway"
	"dompet/internal/process"
)

// rig is a store of funded wallets and the gateways that serve it.
type rig struct {
	*bench

	scratch  string
	db       *database
	settings []string
	gateways []*gateway.Gateway
	fixtures values // what operations can name
}

// onRig runs a scenario with one new gateway.
func onRig(scenario func(context.Context, *rig) error, settings ...string) func(context.Context, *bench) error {
	return func(ctx context.Context, b *bench) (err error) {
		r := &rig{bench: b}
		if r.scratch, err = os.MkdirTemp("", "dompet-bench-"); err != nil {
			return err
		}
		defer os.RemoveAll(r.scratch)
		dir := r.scratch
		if b.Keep != "" {
			dir = filepath.Join(b.Keep, fmt.Sprintf("%s-%d-%d", b.engine, b.Wallets, b.Transactions))
		}
		if r.db, err = b.openDatabase(ctx, dir); err != nil {
			return err
		}
		defer r.db.close()
		defer r.stopGateways()
		if err := r.fill(ctx, filepath.Join(dir, "filled")); err != nil {
			return fmt.Errorf("filling the store: %w", err)
		}
		r.settings = slices.Concat(settings, b.Set)
		if err := r.addGateway(ctx); err != nil {
			return err
		}
		if err := r.warm(ctx); err != nil {
			return err
		}
		return scenario(ctx, r)
	}
}

// warm has the gateway meet the wallets, as one that has been up for a while has.
func (r *rig) warm(ctx context.Context) error {
	const most = 50_000 // what its cache holds
	if r.Cold {
		return nil
	}
	return r.postAll(ctx, min(r.Wallets, most), func(i int) movement { return movement{freshKey(), outside, i, 1} })
}

func (r *rig) addGateway(ctx context.Context) (err error) {
	settings := r.settings
	if r.Profile != "" && len(r.gateways) == 0 {
		if r.profiler.address, err = process.FreeAddress(); err != nil {
			return err
		}
		settings = append(slices.Clip(settings), "DOMPET_METRICS_LISTEN="+r.profiler.address)
	}
	g, err := gateway.Start(ctx, r.scratch, r.db.store, settings...)
	if err == nil {
		r.gateways = append(r.gateways, g)
	}
	return err
}

func (r *rig) stopGateways() {
	for _, g := range r.gateways {
		g.Kill()
	}
	r.gateways = nil
}

// client returns a service's connection. Successive numbers take the gateways in turn.
func (r *rig) client(number int) *client {
	return &client{Client: r.gateways[number%len(r.gateways)].Client("bench", auth.Admin)}
}

// ask runs one operation that is not measured.
func (r *rig) ask(query string, variables object, data any) error {
	c := r.client(0)
	defer c.Close()
	return c.Do(query, variables, data)
}

// fill funds the wallets and posts the store's history, a fifth of it from the first wallet.
// Its keys and content are fixed, so a run that was cut short can be taken up again.
func (r *rig) fill(ctx context.Context, marker string) error {
	if _, err := os.Stat(marker); err == nil {
		return nil
	}
	if err := r.addGateway(ctx); err != nil {
		return err
	}
	defer r.stopGateways()
	start := time.Now()
	err := r.postAll(ctx, r.Wallets, func(i int) movement {
		return movement{key: fmt.Sprint("fund-", i), from: outside, to: i, cents: funding}
	})
	if err != nil {
		return err
	}
	if err := r.postAll(ctx, r.Transactions, r.history); err != nil {
		return err
	}
	if r.Keep != "" {
		r.report("fill", "%d wallets and %d transfers in %.0f s", r.Wallets, r.Transactions, time.Since(start).Seconds())
	}
	return os.WriteFile(marker, nil, 0o600)
}

func (r *rig) history(i int) movement {
	random := rand.New(rand.NewPCG(uint64(i), 0))
	from := random.IntN(r.Wallets)
	if i%5 == 0 {
		from = 0
	}
	to := (from + 1 + random.IntN(r.Wallets-1)) % r.Wallets
	return movement{key: fmt.Sprintf("%016x%016x", random.Uint64(), i), from: from, to: to, cents: 1 + random.Int64N(100)}
}
