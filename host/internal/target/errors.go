package target

import "errors"

// UnreachableError means that the connection, the host's key or the login failed.
type UnreachableError struct {
	Via   string // the transport's name
	Cause error
}

func (e *UnreachableError) Error() string {
	return "Failed to connect to the host via " + e.Via + ": " + e.Cause.Error()
}

func (e *UnreachableError) Unwrap() error { return e.Cause }

// LostError is the cause of an UnreachableError when work had been sent and no answer came: its outcome is unknown.
type LostError struct {
	Cause error
}

func (e *LostError) Error() string {
	return "the connection was lost during the task: " + e.Cause.Error()
}

func (e *LostError) Unwrap() error { return e.Cause }

// Lost returns the error for a connection that ended in the middle of a task.
func Lost(via string, cause error) error {
	return &UnreachableError{Via: via, Cause: &LostError{Cause: cause}}
}

// IsUnreachable reports whether err is or wraps an *UnreachableError.
func IsUnreachable(err error) bool { return errors.As(err, new(*UnreachableError)) }

// IsLost reports whether err is or wraps a *LostError.
func IsLost(err error) bool { return errors.As(err, new(*LostError)) }
