package main

import (
	"context"
	"fmt"
	"math/rand/v2"
)

// workload is a load of transfers, each with a fresh key, to random wallets.
type workload struct {
	name           string
	clients, batch int
	payer          func(wallets int) int
}

var (
	uniform = workload{name: "uniform", clients: 64, batch: 1, payer: rand.IntN}
	hot     = workload{name: "hot", clients: 64, batch: 1, payer: always(0)}
	single  = workload{name: "single", clients: 1, batch: 1, payer: rand.IntN}
	bulk    = workload{name: "bulk", clients: 4, batch: 100, payer: rand.IntN}
)

func always(wallet int) func(int) int { return func(int) int { return wallet } }

func (r *rig) randomTransfer(from int) movement {
	return movement{key: freshKey(), from: from, to: (from + 1 + rand.IntN(r.Wallets-1)) % r.Wallets, cents: 1 + rand.Int64N(100)}
}

func (w workload) load(r *rig, b *book) load {
	return load{clients: w.clients, batch: w.batch, step: func(c *client) (err error) {
		movements := make([]movement, w.batch)
		for i := range movements {
			movements[i] = r.randomTransfer(w.payer(r.Wallets))
		}
		if w.batch == 1 {
			err = c.transfer(movements[0])
		} else {
			err = c.postMany(movements)
		}
		if err == nil {
			b.record(movements...)
		}
		return err
	}}
}

func (w workload) run(ctx context.Context, r *rig) error {
	return r.audited(func(b *book) error {
		before, err := r.db.size(ctx)
		if err != nil {
			return err
		}
		res, err := r.measure(ctx, w.load(r, b))
		if err != nil {
			return err
		}
		after, err := r.db.size(ctx)
		if err == nil {
			r.report(w.name, "%v  stored %.0f B each", res, (after-before)/float64(b.movements))
		}
		return err
	})
}

func runAll(ctx context.Context, r *rig, workloads ...workload) error {
	for _, w := range workloads {
		if err := w.run(ctx, r); err != nil {
			return err
		}
	}
	return nil
}

func baseline(ctx context.Context, r *rig) error { return runAll(ctx, r, uniform, hot) }

func threeGateways(ctx context.Context, r *rig) error {
	for range 2 {
		if err := r.addGateway(ctx); err != nil {
			return err
		}
	}
	return runAll(ctx, r, uniform, hot)
}

func read(ctx context.Context, r *rig) error {
	const request = `{"query":"query($owner:String!){wallet(asset:\"USD\",owner:$owner){balance}}","variables":{"owner":"u%d"}}`
	balances, err := r.balances()
	if err != nil {
		return err
	}
	return r.measureAs(ctx, "read", load{clients: 64, step: func(c *client) error {
		wallet := rand.IntN(r.Wallets)
		cents := balances[owner(wallet)]
		c.body = fmt.Appendf(c.body[:0], request, wallet)
		_, err := c.send(fmt.Sprintf(`"balance":"%d.%02d"`, cents/100, cents%100), 1)
		return err
	}})
}

// heavyWallets burdens two wallets first, so that all three payers are measured on a store of one size.
func heavyWallets(ctx context.Context, r *rig) error {
	holds, entries := r.scaled(100_000), r.scaled(1_000_000)
	if _, err := r.repeat(ctx, holds, placeHold.with(values{"payer": constant(owner(1))})); err != nil {
		return err
	}
	if err := r.postAll(ctx, entries, func(int) movement { return r.randomTransfer(0) }); err != nil {
		return err
	}
	newWallet := r.Wallets
	if err := r.postAll(ctx, 1, func(int) movement { return movement{freshKey(), outside, newWallet, funding} }); err != nil {
		return err
	}
	return runAll(ctx, r,
		workload{name: "new wallet", clients: 64, batch: 1, payer: always(newWallet)},
		workload{name: fmt.Sprint(holds, " holds"), clients: 64, batch: 1, payer: always(1)},
		workload{name: fmt.Sprint(entries, " entries"), clients: 64, batch: 1, payer: always(0)},
	)
}
