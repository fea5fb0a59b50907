// Package graph serves the GraphQL schema. Its resolvers only translate:
// ownership, idempotency and the commit belong to packages wallet and store.
package graph

import (
	"context"
	"strings"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"dompet/auth"
	"dompet/graph/generated"
	"dompet/graph/model"
	"dompet/wallet"
)

// NewSchema returns the API of a service. Each operation's context must carry its [auth.Caller].
func NewSchema(service *wallet.Service) graphql.ExecutableSchema {
	return signedInOnly{generated.NewExecutableSchema(generated.Config{Resolvers: resolver{service}})}
}

type resolver struct{ service *wallet.Service }

type (
	query        struct{ resolver }
	mutation     struct{ resolver }
	subscription struct{ resolver }
)

func (r resolver) Query() generated.QueryResolver               { return query{r} }
func (r resolver) Mutation() generated.MutationResolver         { return mutation{r} }
func (r resolver) Subscription() generated.SubscriptionResolver { return subscription{r} }

func (r resolver) batch(ctx context.Context) *model.Batch {
	return model.NewBatch(r.service, auth.CallerOf(ctx))
}

// signedInOnly lets a caller with no token introspect the schema, and do nothing else.
type signedInOnly struct{ graphql.ExecutableSchema }

func (s signedInOnly) Exec(ctx context.Context) graphql.ResponseHandler {
	if auth.CallerOf(ctx).Anonymous() && !onlyIntrospects(graphql.GetOperationContext(ctx)) {
		refusal := coded("UNAUTHENTICATED", "this needs a token: send it as Authorization: Bearer <token>")
		return graphql.OneShot(&graphql.Response{Errors: gqlerror.List{refusal}})
	}
	return s.ExecutableSchema.Exec(ctx)
}

func onlyIntrospects(operation *graphql.OperationContext) bool {
	for _, field := range graphql.CollectFields(operation, operation.Operation.SelectionSet, []string{"Query"}) {
		if !strings.HasPrefix(field.Name, "__") {
			return false
		}
	}
	return operation.Operation.Operation == ast.Query
}
