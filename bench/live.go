package main

import (
	"context"
	"errors"
	"time"

	"dompet/auth"
	"dompet/internal/gateway"
)

// subscriber is an owner's browser, watching its wallet over a socket of its own.
type subscriber struct {
	wallet  int
	changed chan struct{}
}

// subscribe opens a subscription for each of the first count wallets. They last as long as ctx.
func (r *rig) subscribe(ctx context.Context, g *gateway.Gateway, count int) ([]subscriber, error) {
	subscribers := make([]subscriber, count)
	return subscribers, r.each(ctx, 16, count, func(_ *client, i int) error {
		stream, err := g.Client(owner(i), auth.Owner).Subscribe(ctx, `subscription{walletChanged{balance version}}`, nil)
		if err != nil {
			return err
		}
		if err := stream.Next(ctx, nil); err != nil { // the wallet as it is now
			stream.Close()
			return err
		}
		subscribers[i] = subscriber{wallet: i, changed: make(chan struct{}, 1)}
		go func() {
			defer stream.Close()
			for stream.Next(ctx, nil) == nil {
				select {
				case subscribers[i].changed <- struct{}{}:
				default:
				}
			}
		}()
		return nil
	})
}

func live(ctx context.Context, r *rig) error {
	if err := r.notify(ctx, "one gateway", r.gateways[0]); err != nil {
		return err
	}
	other, err := gateway.Start(ctx, r.scratch, r.db.store, r.settings...)
	if err != nil {
		return err
	}
	defer other.Kill()
	return r.notify(ctx, "two gateways", other)
}

// notify times a deposit from its sending until its subscriber hears of it, so the commit itself is included.
func (r *rig) notify(ctx context.Context, name string, watched *gateway.Gateway) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	before, err := watched.Usage()
	if err != nil {
		return err
	}
	subscribers, err := r.subscribe(ctx, watched, min(r.Wallets, r.scaled(5000)))
	if err != nil {
		return err
	}
	idle := make(chan subscriber, len(subscribers))
	for _, s := range subscribers {
		idle <- s
	}
	res, err := r.measure(ctx, load{clients: min(16, len(subscribers)), pause: 10 * time.Millisecond, step: func(c *client) error {
		s := <-idle
		defer func() { idle <- s }()
		if err := c.postMany([]movement{{freshKey(), outside, s.wallet, 1}}); err != nil {
			return err
		}
		select {
		case <-s.changed:
			return nil
		case <-time.After(time.Minute):
			return errors.New("a subscriber missed a change")
		}
	}})
	if err != nil {
		return err
	}
	after, err := watched.Usage()
	if err == nil {
		r.report(name, "%v  %d subscriptions took %s more", res, len(subscribers), megabytes(max(after.RSS, before.RSS)-before.RSS))
	}
	return err
}
