package server

import (
	"context"
	"fmt"
	"log/slog"
	"math"
	"net/http"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/errcode"
	"github.com/vektah/gqlparser/v2/gqlerror"
)

// The values of extensions.code that this package gives.
const (
	codeUnauthenticated = "UNAUTHENTICATED"
	codeBadInput        = "BAD_USER_INPUT"
	codeTooComplex      = "QUERY_TOO_COMPLEX"
	codeRateLimited     = "RATE_LIMITED"
	codeUnavailable     = "UNAVAILABLE"
	codeInternal        = "INTERNAL"
	codeUnknownHash     = "PERSISTED_QUERY_NOT_FOUND"
)

// statusInvalid marks a well-formed request for something that cannot run. Its status on the wire depends on the media type.
const statusInvalid = http.StatusUnprocessableEntity

// failure is why a request was turned away before it ran.
type failure struct {
	status     int
	errors     gqlerror.List
	retryAfter int // seconds
}

func fail(status int, code, format string, args ...any) *failure {
	return &failure{status: status, errors: gqlerror.List{{
		Message:    fmt.Sprintf(format, args...),
		Extensions: map[string]any{"code": code},
	}}}
}

func malformed(format string, args ...any) *failure {
	return fail(http.StatusBadRequest, codeBadInput, format, args...)
}

func tooComplex(format string, args ...any) *failure {
	return fail(statusInvalid, codeTooComplex, format, args...)
}

func unavailable(cause string) *failure {
	return fail(http.StatusServiceUnavailable, codeUnavailable, "%s: send the request again", cause)
}

// internal logs err, and tells the caller only where to find it.
func internal(ctx context.Context, ticket *ticket, err error) *failure {
	slog.ErrorContext(ctx, "request failed", "request_id", ticket.id, "error", err)
	f := fail(http.StatusInternalServerError, codeInternal, "internal error")
	f.errors[0].Extensions["requestId"] = ticket.id
	return f
}

func rateLimited(cause string, wait time.Duration) *failure {
	seconds := max(1, int(math.Ceil(wait.Seconds())))
	f := fail(http.StatusTooManyRequests, codeRateLimited, "%s: try again in %d s", cause, seconds)
	f.retryAfter = seconds
	f.errors[0].Extensions["retryAfter"] = seconds
	return f
}

// invalid reports what the GraphQL parser or validator found.
func invalid(code string, errs ...*gqlerror.Error) *failure {
	errs = errs[:min(len(errs), maxErrors)]
	for _, err := range errs {
		errcode.Set(err, code)
	}
	return &failure{status: statusInvalid, errors: errs}
}

func (f *failure) response() *graphql.Response { return &graphql.Response{Errors: f.errors} }

func codeOf(err *gqlerror.Error) string {
	if code, ok := err.Extensions["code"].(string); ok {
		return code
	}
	return codeInternal
}
