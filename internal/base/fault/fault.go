// Package fault marks the errors of a task that are the cluster's, and not of the caller's making.
package fault

import "fmt"

// Error is such an error. Stack is nil unless it was a panic.
type Error struct {
	Cause error
	Stack []byte
}

func (e *Error) Error() string { return e.Cause.Error() }

func (e *Error) Unwrap() error { return e.Cause }

// Errorf is fmt.Errorf for such an error.
func Errorf(format string, args ...any) error { return &Error{Cause: fmt.Errorf(format, args...)} }
