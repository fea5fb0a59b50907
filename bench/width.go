package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync/atomic"

	"dompet/auth"
)

const poolSize = 100 // of each kind of record that the catalogue names

// widthRig is a rig whose gateway also trusts an identity provider.
type widthRig struct {
	*rig

	provider *provider
}

func width(ctx context.Context, b *bench) error {
	provider, err := newProvider()
	if err != nil {
		return err
	}
	defer provider.Close()
	return onRig(func(ctx context.Context, r *rig) error {
		hooks := newReceiver()
		defer hooks.Close()
		if err := r.makeFixtures(ctx, hooks); err != nil {
			return fmt.Errorf("making fixtures: %w", err)
		}
		for _, row := range catalogue {
			if !r.Only.MatchString(row.name) {
				continue
			}
			if err := row.run(ctx, &widthRig{r, provider}, row.name); err != nil {
				return fmt.Errorf("%s: %w", row.name, err)
			}
		}
		return nil
	}, append(provider.settings(), allowLoopbackWebhooks)...)(ctx, b)
}

func (r *rig) makeFixtures(ctx context.Context, hooks *receiver) error {
	keys := make([]string, poolSize)
	for i := range keys {
		keys[i] = freshKey()
	}
	var used atomic.Int64
	leg := func() any {
		m := r.randomTransfer(rand.IntN(r.Wallets))
		return object{"transfer": object{"from": object{"owner": owner(m.from)}, "to": object{"owner": owner(m.to)}, "asset": "USD", "amount": "0.01"}}
	}
	r.fixtures = values{
		"usedKey": oneOf(keys),
		"start":   constant(farFuture),
		"url":     constant(hooks.URL),
		"legs":    hundred(leg),
		"inputs":  hundred(func() any { return object{"idempotencyKey": freshKey(), "legs": []any{leg()}} }),
	}
	for _, pool := range []struct {
		name string
		size int
		make operation
	}{
		{"assetID", 1, defineAsset},
		{"endpointID", 1, createEndpoint},
		{"transactionID", poolSize, keyedTransfer.with(values{"usedKey": func() any { return keys[used.Add(1)-1] }})},
		{"walletID", poolSize, query(`wallet(asset:"USD",owner:$payee){id}`)},
		{"holdID", poolSize, placeHold.with(values{"payer": constant(owner(0))})},
		{"scheduleID", poolSize, createSchedule},
		{"deliveryID", 1, query(`node(id:$endpointID){...on WebhookEndpoint{deliveries{nodes{id}}}}`)},
		// The endpoint keeps its deliveries, but hears no more of the transfers to come.
		{"endpointID", 1, mutation(`updateWebhookEndpoint(input:{id:$endpointID,events:[SCHEDULE_RUN_REFUSED]})`, `endpoint{id}`)},
	} {
		ids, err := r.repeat(ctx, pool.size, pool.make)
		if err != nil {
			return fmt.Errorf("%s: %w", pool.name, err)
		}
		r.fixtures[pool.name] = oneOf(ids)
	}
	if err := r.postAll(ctx, 1000, func(int) movement { return r.randomTransfer(0) }); err != nil {
		return err
	}
	cursors, times, err := r.walkStatement()
	if err != nil {
		return err
	}
	r.fixtures["deepCursor"], r.fixtures["time"] = oneOf(cursors[len(cursors)/2:len(cursors)-1]), oneOf(times) // the last page may be short
	return nil
}

func hundred(item func() any) func() any {
	return func() any {
		items := make([]any, 100)
		for i := range items {
			items[i] = item()
		}
		return items
	}
}

// walkStatement returns a cursor and a time from each page of the first wallet's entries.
func (r *rig) walkStatement() (cursors, times []string, err error) {
	const query = `query($after:String){` + longWallet + `{entries(first:100,after:$after){nodes{createdAt} pageInfo{hasNextPage endCursor}}}}`
	c := r.client(0)
	defer c.Close()
	for page := (pageInfo{HasNextPage: true}); page.HasNextPage; {
		var data struct {
			Wallet struct {
				Entries struct {
					Nodes    []struct{ CreatedAt string }
					PageInfo pageInfo
				}
			}
		}
		if err := c.Do(query, object{"after": page.EndCursor}, &data); err != nil {
			return nil, nil, err
		}
		if page = data.Wallet.Entries.PageInfo; page.HasNextPage {
			cursors, times = append(cursors, *page.EndCursor), append(times, data.Wallet.Entries.Nodes[0].CreatedAt)
		}
	}
	return cursors, times, nil
}

// opened times a subscription from dialling to its first event. Each has a caller of its own, as streams are limited by caller.
func opened(name, subscription string) row {
	return row{name, []operation{{document: subscription}}, func(ctx context.Context, w *widthRig, name string) error {
		return w.measureAs(ctx, name, load{clients: 16, step: func(*client) error {
			stream, err := w.gateways[0].Client(freshKey(), auth.Read).Subscribe(ctx, subscription, object{"id": w.fixtures["walletID"]()})
			if err != nil {
				return err
			}
			defer stream.Close()
			return stream.Next(ctx, nil)
		}})
	}}
}

func ownersTransfer(ctx context.Context, w *widthRig, name string) (err error) {
	tokens := make([]string, min(w.Wallets, w.scaled(10_000)))
	for i := range tokens {
		if tokens[i], err = w.provider.sign(owner(i)); err != nil {
			return err
		}
	}
	return w.measureAs(ctx, name, load{clients: min(64, len(tokens)), step: func(c *client) error {
		payer := rand.IntN(len(tokens))
		c.Token = tokens[payer]
		return c.transfer(w.randomTransfer(payer))
	}})
}

// watchedTransfers is uniform with a webhook endpoint, and a subscriber on 1,000 of the wallets.
func watchedTransfers(ctx context.Context, w *widthRig, name string) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if _, err := w.subscribe(ctx, w.gateways[0], min(w.Wallets, w.scaled(1000))); err != nil {
		return err
	}
	return w.withWebhooks(ctx, name)
}
