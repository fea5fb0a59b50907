package server

import (
	"context"
	"net/http"
	"strings"

	"github.com/99designs/gqlgen/graphql"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"
)

// continueTrace makes the request's span a child of the one in its traceparent header.
func (s *Server) continueTrace(r *http.Request) *http.Request {
	if s.Tracer == nil {
		return r
	}
	return r.WithContext(propagation.TraceContext{}.Extract(r.Context(), propagation.HeaderCarrier(r.Header)))
}

// startSpan returns a nil span when tracing is off. A span holds no query text, variable or subject.
func (o *operation) startSpan(ctx context.Context) (context.Context, trace.Span) {
	if o.server.Tracer == nil {
		return ctx, nil
	}
	kind, name := string(o.kind()), o.OperationName[:min(len(o.OperationName), maxAliasBytes)]
	return o.server.Tracer.Start(ctx, strings.TrimSpace(kind+" "+name), trace.WithSpanKind(trace.SpanKindServer), trace.WithAttributes(
		attribute.String("graphql.operation.type", kind),
		attribute.String("graphql.operation.name", name),
		attribute.String("dompet.request.id", o.ticket.id),
	))
}

func endSpan(span trace.Span, response *graphql.Response) {
	if span == nil {
		return
	}
	if code := outcomeOf(response); code != codeOK {
		span.SetStatus(codes.Error, code)
	}
	span.End()
}
