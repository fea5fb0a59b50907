package server

import (
	"cmp"
	"context"
	"fmt"
	"runtime/debug"
	"sync/atomic"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/errcode"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"github.com/vektah/gqlparser/v2/validator"

	"dompet/auth"
)

// streamReserve is what a caller's subscriptions leave in the bucket for their requests.
const streamReserve = 10 * requestPoints

// params is a GraphQL request as every transport carries it.
type params struct {
	Query         string         `json:"query"`
	OperationName string         `json:"operationName"`
	Variables     map[string]any `json:"variables"`
	Extensions    map[string]any `json:"extensions"`
}

// operation is a request that has passed every check. All transports run operations through it.
type operation struct {
	graphql.OperationContext
	server   *Server
	ticket   *ticket
	estimate int64
	meter    meter
	errors   atomic.Int32
}

func (s *Server) prepare(params *params, ticket *ticket) (*operation, *failure) {
	doc, failed := s.documents.find(params, ticket)
	if failed != nil {
		return nil, failed
	}
	definition := doc.Operations.ForName(params.OperationName)
	if definition == nil {
		return nil, invalid(errcode.ValidationFailed, gqlerror.Errorf("operationName must name one of the query's operations"))
	}
	variables, err := validator.VariableValues(s.documents.schema, definition, params.Variables)
	if err != nil {
		return nil, invalid(errcode.ValidationFailed, gqlerror.WrapIfUnwrapped(err))
	}
	if failed := doc.neverNull.check(definition, variables); failed != nil {
		return nil, failed
	}
	limit := costLimit(definition.Operation, ticket.caller)
	estimate := estimateCost(definition, variables, limit)
	if estimate > int64(limit) {
		return nil, tooCostly(limit)
	}
	o := &operation{server: s, ticket: ticket, estimate: estimate}
	o.meter = meter{variables: variables, typenames: doc.typenames, limit: limit}
	o.OperationContext = graphql.OperationContext{
		RawQuery:               doc.text,
		Doc:                    doc.QueryDocument,
		Operation:              definition,
		OperationName:          definition.Name,
		Variables:              variables,
		RecoverFunc:            panicError,
		ResolverMiddleware:     o.meter.resolve,
		RootResolverMiddleware: func(ctx context.Context, next graphql.RootResolver) graphql.Marshaler { return next(ctx) },
	}
	return o, nil
}

func costLimit(kind ast.Operation, caller auth.Caller) int {
	switch {
	case kind == ast.Subscription:
		return maxEventCost
	case caller.Has(auth.Read):
		return maxRoleCost
	default:
		return maxOwnerCost
	}
}

func tooCostly(limit int) *failure {
	return tooComplex("the operation costs more than %d points: ask for smaller pages or fewer fields", limit)
}

func (o *operation) kind() ast.Operation { return o.Operation.Operation }

// answer runs a query or a mutation.
func (o *operation) answer(ctx context.Context) (*graphql.Response, *failure) {
	started := time.Now()
	ctx, cancel := context.WithTimeout(ctx, operationTimeout)
	defer cancel()
	if o.estimate > costlyPoints {
		if failed := o.ticket.takeCostlyTurn(ctx); failed != nil {
			return nil, failed
		}
	}
	ctx, span := o.startSpan(ctx)
	response := o.start(ctx)()
	if response == nil {
		response = unavailable("the request was cancelled").response()
	}
	endSpan(span, response)
	o.server.Metrics.answered(o.kind(), response, time.Since(started))
	return response, nil
}

// subscribe starts a subscription. Its events come from next, which returns nil after an error with no data, or once ctx has ended.
// It keeps its place among the caller's streams until ctx ends.
func (o *operation) subscribe(ctx context.Context) (next func() *graphql.Response, _ *failure) {
	if len(graphql.CollectFields(&o.OperationContext, o.Operation.SelectionSet, nil)) == 0 {
		return nil, invalid(errcode.ValidationFailed, gqlerror.Errorf("a subscription must not skip its field"))
	}
	release, failed := o.server.accounts.openStream(o.ticket.caller, "subscriptions")
	if failed != nil {
		return nil, failed
	}
	o.server.Metrics.subscribed()
	context.AfterFunc(ctx, func() {
		release()
		o.server.Metrics.subscriptions.Dec()
	})
	event := o.start(ctx)
	o.ticket.leave()
	ended := false
	return func() *graphql.Response {
		if ended {
			return nil
		}
		o.ticket.account.await(ctx, streamReserve)
		response := event()
		if ctx.Err() != nil {
			return nil
		}
		if response == nil {
			// No subscription has a last event, so its source has failed.
			response = unavailable("the subscription broke off").response()
		}
		ended = len(response.Data) == 0
		return response
	}, nil
}

// start hands the operation to the schema, and returns the source of its responses.
func (o *operation) start(ctx context.Context) func() *graphql.Response {
	ctx = graphql.WithOperationContext(auth.WithCaller(ctx, o.ticket.caller), &o.OperationContext)
	var responses graphql.ResponseHandler
	refused := o.collect(ctx, func(ctx context.Context) *graphql.Response {
		responses = o.server.Schema.Exec(ctx)
		return nil
	})
	if refused != nil {
		refusal := graphql.OneShot(refused)
		return func() *graphql.Response { return refusal(ctx) }
	}
	return func() *graphql.Response { return o.collect(ctx, responses) }
}

// collect runs one step of execution, charges for it, and gathers its errors into its response.
func (o *operation) collect(ctx context.Context, step graphql.ResponseHandler) (response *graphql.Response) {
	ctx = graphql.WithResponseContext(ctx, o.present, panicError)
	defer func() {
		if value := recover(); value != nil {
			graphql.AddError(ctx, panicError(ctx, value))
		}
		if errs := graphql.GetErrors(ctx); errs != nil {
			response = cmp.Or(response, &graphql.Response{})
			response.Errors = append(response.Errors, errs...)
		}
		if o.meter.exceeded() {
			response = tooCostly(o.meter.limit).response()
		}
		o.ticket.spend(price(o.kind(), int(o.meter.points.Swap(0))))
		o.errors.Store(0)
	}()
	return step(ctx)
}

// price makes a large mutation dear, because everyone else's writes wait for its commit.
func price(kind ast.Operation, points int) int {
	if kind == ast.Mutation && points > requestPoints {
		return requestPoints + (points-requestPoints)*largeWriteFactor
	}
	return points
}

// present decides what a client learns of err. It drops errors past the limit, since gqlgen's work grows with their square.
func (o *operation) present(ctx context.Context, err error) *gqlerror.Error {
	if o.meter.exceeded() || o.errors.Add(1) > maxErrors {
		return nil
	}
	shown := o.server.PresentError(ctx, err)
	if codeOf(shown) != codeInternal {
		return shown
	}
	if ctx.Err() != nil {
		return &gqlerror.Error{Path: shown.Path, Message: "the request ran out of time", Extensions: map[string]any{"code": codeUnavailable}}
	}
	hidden := internal(ctx, o.ticket, err).errors[0]
	hidden.Path = shown.Path
	return hidden
}

func panicError(_ context.Context, value any) error {
	return fmt.Errorf("panic: %v\n%s", value, debug.Stack())
}
