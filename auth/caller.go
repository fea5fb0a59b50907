// Package auth turns a bearer token into the caller that it stands for.
package auth

import (
	"context"
	"time"
)

// Role is what a caller may do beyond their own wallets. Each role includes those before it.
type Role int

// The roles, weakest first.
const (
	Owner Role = iota
	Read
	Write
	Admin
)

// String returns the role's name as flags and tokens spell it.
func (r Role) String() string {
	return [...]string{"owner", "read", "write", "admin"}[r]
}

// Caller is whoever sent a request. The zero value is a caller with no token.
type Caller struct {
	Subject string
	Role    Role
	Expires time.Time
}

// Anonymous reports whether the caller sent no token.
func (c Caller) Anonymous() bool { return c.Subject == "" }

// Has reports whether the caller holds role or a stronger one.
func (c Caller) Has(role Role) bool { return c.Role >= role }

type callerKey struct{}

// WithCaller returns a context that carries caller.
func WithCaller(ctx context.Context, caller Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, caller)
}

// CallerOf returns the caller that ctx carries, or the anonymous one.
func CallerOf(ctx context.Context) Caller {
	caller, _ := ctx.Value(callerKey{}).(Caller)
	return caller
}
