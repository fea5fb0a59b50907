package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sort"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"dompet/auth"
	"dompet/internal/gateway"
)

const bystander = 1

// floods are requests that grow with a size, up to the most that the API could allow.
var floods = []struct {
	name    string
	most    int
	request func(flooder, size int) object
}{
	{"reads", 100, func(_, pages int) object {
		var fields strings.Builder
		for i := range pages {
			fmt.Fprintf(&fields, "a%d:entries(first:100){...page}", i)
		}
		return object{"query": `{wallet(asset:"USD"){` + fields.String() + `}}` +
			`fragment page on EntryConnection{nodes{amount transaction` + legFields + `}}`}
	}},
	{"writes", 1000, func(flooder, postings int) object {
		inputs := make([]object, postings)
		for i := range inputs {
			leg := object{"from": object{"owner": owner(flooder)}, "to": object{"owner": owner(flooder + 1 + i%100)}, "asset": "USD", "amount": "0.01"}
			inputs[i] = object{"idempotencyKey": freshKey(), "legs": []object{{"transfer": leg}}}
		}
		return object{"query": `mutation($inputs:[PostInput!]!){postMany(inputs:$inputs){transaction{id}}}`, "variables": object{"inputs": inputs}}
	}},
}

func flood(ctx context.Context, r *rig) error {
	token := gateway.Token(owner(bystander), auth.Owner)
	// A pause that keeps the bystander within an owner's rate.
	paying := load{clients: 1, pause: 25 * time.Millisecond, step: func(c *client) error {
		c.Token = token
		return c.transfer(r.randomTransfer(bystander))
	}}
	calm, err := r.measure(ctx, paying)
	if err != nil {
		return err
	}
	r.report("none", "%v", calm)

	flooder := bystander
	for _, f := range floods {
		// Each probe, and then the flood, comes from a new owner, whose allowance is whole.
		size := sort.Search(f.most, func(i int) bool {
			flooder++
			err = r.floodOnce(ctx, flooder, f.request(flooder, i+1))
			return err != nil
		})
		if size == 0 {
			return fmt.Errorf("the smallest flood of %s: %w", f.name, err)
		}
		flooder++
		if err := r.postAll(ctx, 100, func(int) movement { return r.randomTransfer(flooder) }); err != nil {
			return err
		}
		stop := startFlood(ctx, func(ctx context.Context) error { return r.floodOnce(ctx, flooder, f.request(flooder, size)) })
		res, err := r.measure(ctx, paying)
		served := stop()
		if err != nil {
			return err
		}
		r.report(fmt.Sprintf("%s of size %d", f.name, size), "%v  p99 %.1fx; %d flooding requests served", res, res.p99.Seconds()/calm.p99.Seconds(), served)
	}
	return nil
}

// floodOnce sends a request as the flooder, waiting out the rate limit.
func (r *rig) floodOnce(ctx context.Context, flooder int, request object) error {
	c := r.gateways[0].Client(owner(flooder), auth.Owner)
	defer c.Close()
	body, err := json.Marshal(request)
	if err != nil {
		return err
	}
	return await(ctx, func() (bool, error) {
		answer, err := c.Post(body)
		if err == nil {
			err = gateway.Decode(answer, &struct{}{})
		}
		if failure, ok := errors.AsType[*gateway.Error](err); ok && failure.Code == "RATE_LIMITED" {
			return false, nil
		}
		return true, err
	})
}

// startFlood keeps 16 requests in flight until stop, which returns how many were served.
func startFlood(ctx context.Context, send func(context.Context) error) (stop func() int64) {
	var (
		served   atomic.Int64
		flooders sync.WaitGroup
	)
	ctx, cancel := context.WithCancel(ctx)
	for range 16 {
		flooders.Go(func() {
			for ctx.Err() == nil {
				if send(ctx) == nil {
					served.Add(1)
				}
			}
		})
	}
	return func() int64 {
		cancel()
		flooders.Wait()
		return served.Load()
	}
}
