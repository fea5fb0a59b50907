//go:build linux

package chaos

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"strings"
	"time"

	"dompet/auth"
	"dompet/internal/gateway"
)

const (
	// A client stops waiting early, so that its request is often still alive when it sends the next copy.
	firstTimeout = time.Second
	lastTimeout  = 30 * time.Second
	resendPause  = 20 * time.Millisecond
	giveUpAfter  = 3 * time.Minute
)

type object = map[string]any

// line is a connection to each gateway.
type line struct {
	*run
	clients []*gateway.Client
}

func (r *run) dial(subject string) line {
	l := line{run: r}
	for _, g := range r.gateways {
		l.clients = append(l.clients, g.Client(subject, auth.Write))
	}
	return l
}

func (l line) close() {
	for _, client := range l.clients {
		client.Close()
	}
}

// insist sends a request to one gateway after another until it gets a definite answer.
// If the test has ended, or no answer comes, it ends its goroutine.
func (l line) insist(via int, query string, variables object, data any) {
	timeout := firstTimeout
	if l.graceful {
		timeout = giveUpAfter
	}
	for began := time.Now(); l.t.Context().Err() == nil; via++ {
		client := l.clients[via%len(l.clients)]
		client.Timeout = timeout
		err := client.Do(query, variables, data)
		failure, answered := errors.AsType[*gateway.Error](err)
		switch {
		case err == nil:
			return
		case answered && failure.Code != "UNAVAILABLE" && failure.Code != "CONTENTION", time.Since(began) > giveUpAfter:
			l.t.Errorf("a client gave up: %v\n%s\n%.500s", err, query, fmt.Sprint(variables))
			runtime.Goexit()
		case answered:
			l.count(failure.Code, 1)
		case errors.Is(err, os.ErrDeadlineExceeded):
			l.count("timeouts", 1)
			timeout = min(2*timeout, lastTimeout)
		default:
			l.count("broken connections", 1)
		}
		time.Sleep(resendPause)
	}
	runtime.Goexit()
}

// payload is the answer to any mutation.
type payload struct {
	Result   struct{ ID string }
	Error    struct{ Code string }
	Replayed bool
}

// mutate asks for postings by a mutation's name.
func (l line) mutate(via int, mutation string, inputs []object) []payload {
	const fields = "{ result: %s { id } error { code } replayed }"
	if mutation == "postMany" {
		var data struct{ PostMany []payload }
		query := fmt.Sprintf("mutation($inputs: [PostInput!]!) { postMany(inputs: $inputs) "+fields+" }", "transaction")
		l.insist(via, query, object{"inputs": inputs}, &data)
		return data.PostMany
	}
	result := "transaction"
	switch mutation {
	case placeHold, releaseHold:
		result = "hold"
	case "createSchedule":
		result = "schedule"
	}
	var data struct{ Payload payload }
	input := strings.ToUpper(mutation[:1]) + mutation[1:] + "Input"
	query := fmt.Sprintf("mutation($input: %s!) { payload: %s(input: $input) "+fields+" }", input, mutation, result)
	l.insist(via, query, object{"input": inputs[0]}, &data)
	return []payload{data.Payload}
}

// input spells a posting for a mutation.
func (c *circle) input(mutation string, p posting) object {
	if mutation != "post" && mutation != "postMany" {
		input := c.fields(p.legs[0])
		input["idempotencyKey"] = p.key
		return input
	}
	var legs []object
	for _, l := range p.legs {
		legs = append(legs, object{l.kind: c.fields(l)})
	}
	return object{"idempotencyKey": p.key, "legs": legs}
}

func (c *circle) fields(l leg) object {
	amount := strconv.FormatInt(l.amount, 10)
	switch l.kind {
	case refund:
		return object{"transactionId": l.of, "amount": amount}
	case captureHold:
		return object{"holdId": l.of, "amount": amount, "keepRemainder": l.keep}
	case releaseHold:
		return object{"holdId": l.of}
	}
	fields := object{"asset": c.asset.code, "amount": amount}
	if l.from != outside {
		fields["from"] = object{"owner": c.owner(l.from)}
	}
	if l.to != outside {
		fields["to"] = object{"owner": c.owner(l.to)}
	}
	if l.lapses {
		fields["expiresInSeconds"] = 1
	}
	return fields
}
