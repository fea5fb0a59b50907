//go:build linux

package chaos

import (
	"fmt"
	"time"

	"github.com/stretchr/testify/assert"
)

const scheduleRuns = 5

// salary goes to a wallet that the clients leave alone.
var salary = leg{kind: deposit, from: outside, to: circleWallets, amount: maxAmount}

// schedule asks for runs that are all overdue, so that every gateway races to make them.
func (c *client) schedule() (id string) {
	created := c.mutate(c.anyGateway(), "createSchedule", []object{{
		"idempotencyKey": fmt.Sprint(c.number, "-schedule"),
		"legs":           []object{{deposit: c.fields(salary)}},
		"start":          time.Now().UTC().Add(-time.Hour).Format("2006-01-02T15:04"),
		"timeZone":       "UTC",
		"repeat":         object{"unit": "MINUTE", "times": scheduleRuns},
		"backfill":       true,
	}})[0]
	assert.Empty(c.t, created.Error.Code)
	return created.Result.ID
}

// awaitRuns records a schedule's runs once it has completed.
func (c *client) awaitRuns(id string) {
	var data struct {
		Schedule struct {
			Status string
			Runs   struct{ Nodes []payload }
		}
	}
	const query = "query($id: ID!) { schedule(id: $id) { status runs { nodes { result: transaction { id } } } } }"
	for began := time.Now(); data.Schedule.Status != "COMPLETED" && time.Since(began) < giveUpAfter; time.Sleep(resendPause) {
		c.insist(c.anyGateway(), query, object{"id": id}, &data)
	}
	assert.Len(c.t, data.Schedule.Runs.Nodes, scheduleRuns)
	for _, run := range data.Schedule.Runs.Nodes {
		c.runs = append(c.runs, posting{legs: []leg{salary}, answer: answer{id: run.Result.ID}})
		c.count("schedule runs", 1)
	}
}
