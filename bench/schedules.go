package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"
)

const farFuture = "2100-01-01T00:00"

func localTime(t time.Time) func() any { return constant(t.UTC().Format("2006-01-02T15:04:05.000")) }

func schedules(ctx context.Context, r *rig) error {
	count := r.scaled(100_000)
	start := time.Now()
	if _, err := r.repeat(ctx, count, createSchedule.with(values{"start": constant(farFuture)})); err != nil {
		return err
	}
	creation := time.Since(start)

	time.Sleep(r.Duration) // for the database to finish writing them out
	used, err := r.watch(ctx, time.Now().Add(r.Duration))
	if err != nil {
		return err
	}
	r.report(fmt.Sprint(count, " not due"), "%.2f%% of a core + mongod %.2f%%",
		100*used.gatewayCPU.Seconds()/r.Duration.Seconds(), 100*used.mongodCPU.Seconds()/r.Duration.Seconds())

	if err := r.startLag(ctx); err != nil {
		return err
	}
	return r.drain(ctx, count, time.Now().Add(2*creation+time.Second))
}

// startLag makes single runs due at random moments, and compares each transaction's time with its due time.
func (r *rig) startLag(ctx context.Context) error {
	const query = `query($id:ID!){schedule(id:$id){runs{nodes{dueAt transaction{createdAt}}}}}`
	soon := func() any { return localTime(time.Now().Add(rand.N(r.Duration)))() }
	ids, err := r.repeat(ctx, 20, createSchedule.with(values{"start": soon}))
	if err != nil {
		return err
	}
	var worst time.Duration
	for _, id := range ids {
		var data struct {
			Schedule struct {
				Runs struct {
					Nodes []struct {
						DueAt       time.Time
						Transaction struct{ CreatedAt time.Time }
					}
				}
			}
		}
		err := await(ctx, func() (bool, error) {
			err := r.ask(query, object{"id": id}, &data)
			return len(data.Schedule.Runs.Nodes) > 0, err
		})
		if err != nil {
			return err
		}
		run := data.Schedule.Runs.Nodes[0]
		worst = max(worst, run.Transaction.CreatedAt.Sub(run.DueAt))
	}
	r.report("start lag", "%s at worst, of %d runs", milliseconds(worst), len(ids))
	return nil
}

// drain times count runs that all fall due at one instant.
func (r *rig) drain(ctx context.Context, count int, due time.Time) error {
	return r.audited(func(b *book) error {
		err := r.each(ctx, 64, count, func(c *client, _ int) error {
			m := r.randomTransfer(rand.IntN(r.Wallets))
			b.record(m)
			c.body = fmt.Appendf(c.body[:0], `{"query":"mutation($input:CreateScheduleInput!){createSchedule(input:$input){schedule{id} error{code}}}",`+
				`"variables":{"input":{"idempotencyKey":"%s","start":"%s","timeZone":"UTC","legs":[{"transfer":{`, m.key, localTime(due)())
			c.body = append(m.appendFields(c.body), "}}]}}}"...)
			_, err := c.send(`"schedule":{`, 1)
			return err
		})
		if err != nil {
			return err
		}
		if time.Now().After(due) {
			return errors.New("the schedules fell due before all were made")
		}
		time.Sleep(time.Until(due))

		// They are the newest, so they are done when the newest active schedule is one of those that are not due.
		err = await(ctx, func() (bool, error) {
			var data struct {
				Schedules struct{ Nodes []struct{ Start string } }
			}
			err := r.ask(`{schedules(first:1,status:ACTIVE){nodes{start}}}`, nil, &data)
			return err == nil && data.Schedules.Nodes[0].Start == farFuture, err
		})
		if err == nil {
			r.report(fmt.Sprint(count, " due"), "%7.0f/s  in %.1f s", float64(count)/time.Since(due).Seconds(), time.Since(due).Seconds())
		}
		return err
	})
}
