// Package auth tells who a caller is, from a bearer token, and what that caller may do.
package auth

import (
	"errors"
	"fmt"
	"net/http"
)

// ErrForbidden is in the error of a caller whose role does not allow what it asked for.
var ErrForbidden = errors.New("needs the admin role")

// Role is spelled as in the file of tokens.
type Role string

// The query role reads tables and minds its own jobs. An admin may do anything.
const (
	RoleQuery Role = "query"
	RoleAdmin Role = "admin"
)

// Caller is who sent a request. The zero value may do nothing.
type Caller struct {
	Name string
	Role Role
}

// Admin is the caller where there are no tokens.
var Admin = Caller{Role: RoleAdmin}

// Authenticator returns the caller who has a token.
type Authenticator func(token string) (Caller, error)

// EveryoneIsAdmin is the Authenticator of a cluster without tokens.
func EveryoneIsAdmin(string) (Caller, error) { return Admin, nil }

// Request returns the caller of an HTTP request.
func (a Authenticator) Request(r *http.Request) (Caller, error) {
	return a(Bearer(r.Header.Get("Authorization")))
}

// MustBeAdmin returns an error unless the caller is an admin. The action begins its sentence, as in "CREATE TABLE".
func (c Caller) MustBeAdmin(action string) error {
	switch c.Role {
	case RoleAdmin:
		return nil
	case RoleQuery:
		return fmt.Errorf("%s %w, and the token of %q has the query role", action, ErrForbidden, c.Name)
	}
	return fmt.Errorf("%s %w, and the caller has no role", action, ErrForbidden)
}

// MustHaveRole is MustBeAdmin for what the query role may do too.
func (c Caller) MustHaveRole(action string) error {
	if c.Role == RoleQuery {
		return nil
	}
	return c.MustBeAdmin(action)
}

// Sees reports whether the caller may see and end what the owner has started.
func (c Caller) Sees(owner string) bool {
	return c.Role == RoleAdmin || c.Role == RoleQuery && c.Name == owner
}
