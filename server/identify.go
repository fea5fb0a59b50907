package server

import (
	"context"
	"net/http"
	"strings"
)

// identify puts the caller and their account on ticket. An empty authorization is a caller with no token.
func (s *Server) identify(ctx context.Context, ticket *ticket, authorization, address string) *failure {
	var failed *failure
	if authorization != "" {
		var err error
		if scheme, token, _ := strings.Cut(authorization, " "); !strings.EqualFold(scheme, "Bearer") {
			failed = unauthenticated("Authorization must be Bearer and a token")
		} else if ticket.caller, err = s.Verifier.Verify(ctx, strings.TrimSpace(token)); err != nil {
			failed = unauthenticated("the token is refused: " + err.Error())
		}
	}
	ticket.account = s.accounts.of(ticket.caller, address)
	if failed != nil {
		// Bad tokens slow their address down, but are still told apart: a 429 would not send a client to sign in again.
		_ = ticket.admit(ctx)
	}
	return failed
}

func unauthenticated(cause string) *failure {
	return fail(http.StatusUnauthorized, codeUnauthenticated, "%s", cause)
}
