package main

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"strconv"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"dompet/internal/gateway"
)

const (
	funding = 1_000_000_000 // cents in each wallet at the start
	outside = -1            // the payer of a deposit
)

// client writes its JSON by hand and only searches the answer, because it shares the CPU with what it measures.
type client struct {
	*gateway.Client

	body []byte
}

// movement pays from one numbered wallet to another.
type movement struct {
	key      string
	from, to int
	cents    int64
}

func owner(wallet int) string { return "u" + strconv.Itoa(wallet) }

func freshKey() string { return fmt.Sprintf("%016x%016x", rand.Uint64(), rand.Uint64()) }

func (m movement) appendFields(body []byte) []byte {
	if m.from != outside {
		body = fmt.Appendf(body, `"from":{"owner":"u%d"},`, m.from)
	}
	return fmt.Appendf(body, `"to":{"owner":"u%d"},"asset":"USD","amount":"%d.%02d"`, m.to, m.cents/100, m.cents%100)
}

func (c *client) transfer(m movement) error {
	const request = `{"query":"mutation($input:TransferInput!){transfer(input:$input){transaction{id} error{code}}}",` +
		`"variables":{"input":{"idempotencyKey":"%s",`
	c.body = append(m.appendFields(fmt.Appendf(c.body[:0], request, m.key)), "}}}"...)
	_, err := c.send(`"transaction":{`, 1)
	return err
}

func (c *client) postMany(movements []movement) error {
	const request = `{"query":"mutation($inputs:[PostInput!]!){postMany(inputs:$inputs){transaction{id} error{code}}}",` +
		`"variables":{"inputs":[`
	c.body = append(c.body[:0], request...)
	for _, m := range movements {
		kind := "transfer"
		if m.from == outside {
			kind = "deposit"
		}
		c.body = append(m.appendFields(fmt.Appendf(c.body, `{"idempotencyKey":"%s","legs":[{"%s":{`, m.key, kind)), "}}]},"...)
	}
	c.body = append(c.body[:len(c.body)-1], "]}}"...)
	_, err := c.send(`"transaction":{`, len(movements))
	return err
}

// send posts c.body. It fails unless the answer is free of errors and holds want at least that many times.
func (c *client) send(want string, times int) ([]byte, error) {
	answer, err := c.Post(c.body)
	if err == nil && (bytes.Contains(answer, []byte(`"errors":`)) || bytes.Count(answer, []byte(want)) < times) {
		err = fmt.Errorf("wanted %s, got %.300s", want, answer)
	}
	return answer, err
}

// each calls do with 0 to count-1, from several clients at once, and stops at the first error.
func (r *rig) each(ctx context.Context, clients, count int, do func(c *client, i int) error) error {
	var next atomic.Int64
	group, running := errgroup.WithContext(ctx)
	for range clients {
		group.Go(func() error {
			c := r.client(0)
			defer c.Close()
			for running.Err() == nil {
				i := int(next.Add(1) - 1)
				if i >= count {
					return nil
				}
				if err := do(c, i); err != nil {
					return err
				}
			}
			return running.Err()
		})
	}
	return group.Wait()
}

// postAll posts count movements as fast as it can.
func (r *rig) postAll(ctx context.Context, count int, nth func(int) movement) error {
	const batch = 100
	return r.each(ctx, 8, (count+batch-1)/batch, func(c *client, b int) error {
		var movements []movement
		for i := b * batch; i < min(count, (b+1)*batch); i++ {
			movements = append(movements, nth(i))
		}
		return c.postMany(movements)
	})
}
