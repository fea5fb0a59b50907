package server

import (
	"context"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/99designs/gqlgen/graphql"
)

const (
	completeEvent = "event: complete\ndata:\n\n"
	commentEvent  = ":\n\n"
)

func appendEvent(out []byte, response *graphql.Response) []byte {
	return append(appendResponse(append(out, "event: next\ndata: "...), response), "\n\n"...)
}

// streamEvents serves a subscription as graphql-sse does with distinct connections.
// When the token expires or the gateway stops, the stream ends without completing, which tells the client to reconnect.
func (s *Server) streamEvents(w http.ResponseWriter, r *http.Request, operation *operation) *failure {
	if !strings.Contains(r.Header.Get("Accept"), mediaEvents) {
		return fail(http.StatusNotAcceptable, codeBadInput, "a subscription needs a WebSocket, or Accept: %s", mediaEvents)
	}
	caller := operation.ticket.caller
	if caller.Anonymous() {
		return unauthenticated("a subscription needs a token")
	}
	ctx, end := context.WithDeadline(r.Context(), caller.Expires)
	defer end()
	defer context.AfterFunc(s.stopping, end)()
	next, failed := operation.subscribe(ctx)
	if failed != nil {
		return failed
	}

	w.Header().Set("X-Accel-Buffering", "no") // or nginx holds events back
	writeHeader(w, mediaEvents, http.StatusOK)
	stream := &eventStream{w: w, patience: s.patience, ctx: ctx, end: end}
	defer stream.close()
	stream.keepAlive()
	defer heartbeat(s.patience.keepAlive, stream.keepAlive)()
	for response := next(); response != nil; response = next() {
		stream.send(appendEvent(nil, response))
	}
	stream.send([]byte(completeEvent))
	return nil
}

// eventStream writes to a reader until ctx ends, and ends it if the reader is too slow.
type eventStream struct {
	w        http.ResponseWriter
	patience patience
	ctx      context.Context
	end      context.CancelFunc
	mu       sync.Mutex
}

func (e *eventStream) send(event []byte) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.ctx.Err() != nil {
		return
	}
	e.allowWrite()
	if _, err := e.w.Write(event); err != nil || http.NewResponseController(e.w).Flush() != nil {
		e.end()
	}
}

func (e *eventStream) allowWrite() {
	_ = http.NewResponseController(e.w).SetWriteDeadline(time.Now().Add(e.patience.write))
}

// keepAlive keeps proxies from closing a quiet stream.
func (e *eventStream) keepAlive() { e.send([]byte(commentEvent)) }

// close waits for a write in progress, and leaves time for the end of the response.
func (e *eventStream) close() {
	e.end()
	e.mu.Lock()
	defer e.mu.Unlock()
	e.allowWrite()
}
