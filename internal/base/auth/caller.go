// Package auth tells who a caller is, from a bearer token, and what that caller may do.
package auth

import (
	"context"
	"errors"
	"fmt"
)

// ErrForbidden is in the error of a caller whose role does not allow what it asked for.
var ErrForbidden = errors.New("needs the admin role")

// Caller is who sent a request. The zero value is the caller of a cluster without authentication, who may do anything.
type Caller struct {
	Name string
	// Restricted marks the query role: it reads tables and minds its own jobs.
	Restricted bool
}

type callerKey struct{}

// With returns the context of a caller's request.
func With(ctx context.Context, caller Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, caller)
}

// From returns the caller of a request.
func From(ctx context.Context) Caller {
	caller, _ := ctx.Value(callerKey{}).(Caller)
	return caller
}

// MustBeAdmin returns an error unless the caller is an admin. The action begins its sentence, as in "CREATE TABLE".
func (c Caller) MustBeAdmin(action string) error {
	if c.Restricted {
		return fmt.Errorf("%s %w, and the token of %q has the query role", action, ErrForbidden, c.Name)
	}
	return nil
}

// Sees reports whether the caller may see and end what the owner has started.
func (c Caller) Sees(owner string) bool { return !c.Restricted || c.Name == owner }

// Role returns RoleQuery or RoleAdmin.
func (c Caller) Role() string {
	if c.Restricted {
		return RoleQuery
	}
	return RoleAdmin
}
