package graph

import (
	"context"
	"errors"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"dompet/graph/model"
	"dompet/ledger"
	"dompet/store"
)

// answer sorts a mutation's error. A refusal is definite, and goes into the payload. Anything else stays an error.
func answer(err error) (model.Refusal, error) {
	if refusal := ledger.RefusalOf(err); refusal != nil {
		return model.NewRefusal(refusal), nil
	}
	return nil, err
}

// PresentError gives a resolver's error its extensions.code.
// What it does not know becomes INTERNAL, with no detail.
func PresentError(ctx context.Context, err error) *gqlerror.Error {
	located := graphql.DefaultErrorPresenter(ctx, err)
	if located.Extensions["code"] != nil {
		return located
	}
	presented := classify(ctx, located)
	presented.Path, presented.Locations = located.Path, located.Locations
	return presented
}

func classify(ctx context.Context, err *gqlerror.Error) *gqlerror.Error {
	refusal := ledger.RefusalOf(err)
	_, exhausted := errors.AsType[*store.RetriesExhaustedError](err)
	switch {
	case refusal != nil && refusal.Code == ledger.CodeForbidden:
		return coded("FORBIDDEN", refusal.Message)
	case refusal != nil:
		return coded("BAD_USER_INPUT", refusal.Message)
	case exhausted:
		return coded("CONTENTION", "other requests kept changing the same wallets first: send it again, with the same idempotency key")
	case errors.Is(err, store.ErrUnavailable), errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		return coded("UNAVAILABLE", "there is no definite answer yet: send it again, with the same idempotency key")
	case len(err.Path) > len(graphql.GetPath(ctx)):
		// Only an argument that did not unmarshal has a path that goes on past its field.
		return coded("BAD_USER_INPUT", err.Message)
	}
	return coded("INTERNAL", "internal error")
}

func coded(code, message string) *gqlerror.Error {
	return &gqlerror.Error{Message: message, Extensions: map[string]any{"code": code}}
}
