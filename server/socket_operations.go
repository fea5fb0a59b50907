package server

import (
	"context"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
)

// start runs an operation in a goroutine of its own.
func (c *socket) start(m message) {
	ticket := c.holder
	if failed := ticket.admit(c.open); failed != nil {
		c.server.Metrics.turnedAway(failed)
		c.write(errorMessage(m.ID, failed.response()))
		return
	}
	c.mu.Lock()
	if c.operations[m.ID] != nil {
		c.mu.Unlock()
		c.close(closeDuplicateID, "That id is in use")
		return
	}
	defer c.mu.Unlock()
	if c.open.Err() != nil {
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	c.operations[m.ID] = &cancel
	c.running.Go(func() {
		last := c.run(ctx, cancel, m, &ticket)
		// The client may reuse the id once it has sent complete, or as soon as it reads the last message.
		c.mu.Lock()
		wanted := c.operations[m.ID] == &cancel
		if wanted {
			delete(c.operations, m.ID)
		}
		c.mu.Unlock()
		if wanted && last != nil {
			c.write(last)
		}
	})
}

// run sends an operation's results, and returns the message that ends it, if any.
func (c *socket) run(ctx context.Context, cancel context.CancelFunc, m message, ticket *ticket) []byte {
	defer cancel()
	defer ticket.leave()
	next, failed := c.results(ctx, cancel, m, ticket)
	if failed != nil {
		c.server.Metrics.turnedAway(failed)
		return errorMessage(m.ID, failed.response())
	}
	for response := next(); response != nil && ctx.Err() == nil; response = next() {
		if len(response.Data) == 0 {
			return errorMessage(m.ID, response)
		}
		c.write(append(appendResponse(append(envelope("next", m.ID), `,"payload":`...), response), '}'))
	}
	if ctx.Err() != nil {
		return nil // complete would tell the client not to subscribe again
	}
	return append(envelope("complete", m.ID), '}')
}

func (c *socket) results(ctx context.Context, cancel context.CancelFunc, m message, ticket *ticket) (_ func() *graphql.Response, failed *failure) {
	defer func() { // net/http does this for the other transports.
		if value := recover(); value != nil {
			failed = internal(ctx, ticket, panicError(ctx, value))
		}
	}()
	if failed := ticket.takeTurn(ctx); failed != nil {
		return nil, failed
	}
	var params params
	if err := decodeJSON(m.Payload, &params); err != nil {
		return nil, malformed("the payload is not a GraphQL request: %v", err)
	}
	operation, failed := c.server.prepare(&params, ticket)
	if failed != nil {
		return nil, failed
	}
	if operation.kind() == ast.Subscription {
		stop := context.AfterFunc(c.open, cancel)
		context.AfterFunc(ctx, func() { stop() })
		return operation.subscribe(ctx)
	}
	response, failed := operation.answer(ctx)
	once := graphql.OneShot(response)
	return func() *graphql.Response { return once(ctx) }, failed
}

// envelope starts a message, and leaves it open for a payload.
func envelope(kind, id string) []byte {
	return appendJSON([]byte(`{"type":"`+kind+`","id":`), id)
}

func errorMessage(id string, response *graphql.Response) []byte {
	return append(appendJSON(append(envelope("error", id), `,"payload":`...), response.Errors), '}')
}
