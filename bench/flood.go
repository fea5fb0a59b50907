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

const flooder, bystander = 0, 1

// floods are requests that grow with a size, up to the most that the API could allow.
var floods = []struct {
	name    string
	most    int
	request func(size int) object
}{
	{"reads", 100, func(pages int) object {
		var fields strings.Builder
		for i := range pages {
			fmt.Fprintf(&fields, "a%d:entries(first:100){...page}", i)
		}
		return object{"query": `{wallet(asset:"USD"){` + fields.String() + `}}` +
			`fragment page on EntryConnection{nodes{amount transaction` + legFields + `}}`}
	}},
	{"writes", 1000, func(postings int) object {
		inputs := make([]object, postings)
		for i := range inputs {
			leg := object{"from": object{"owner": owner(flooder)}, "to": object{"owner": owner(2 + i%100)}, "asset": "USD", "amount": "0.01"}
			inputs[i] = object{"idempotencyKey": freshKey(), "legs": []object{{"transfer": leg}}}
		}
		return object{"query": `mutation($inputs:[PostInput!]!){postMany(inputs:$inputs){transaction{id}}}`, "variables": object{"inputs": inputs}}
	}},
}

func flood(ctx context.Context, r *rig) error {
	if err := r.postAll(ctx, 100, func(int) movement { return r.randomTransfer(flooder) }); err != nil {
		return err
	}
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

	for _, f := range floods {
		size := sort.Search(f.most, func(i int) bool { return r.floodOnce(ctx, f.request(i+1)) != nil })
		if size == 0 {
			return fmt.Errorf("the smallest flood of %s: %w", f.name, r.floodOnce(ctx, f.request(1)))
		}
		stop := r.startFlood(ctx, func() object { return f.request(size) })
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
func (r *rig) floodOnce(ctx context.Context, request object) error {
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
func (r *rig) startFlood(ctx context.Context, request func() object) (stop func() int64) {
	var (
		served   atomic.Int64
		flooders sync.WaitGroup
	)
	ctx, cancel := context.WithCancel(ctx)
	for range 16 {
		flooders.Go(func() {
			for ctx.Err() == nil {
				if r.floodOnce(ctx, request()) == nil {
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
