// Package diag gives an error a place in a file and an exit status.
package diag

import (
	"errors"
	"fmt"

	"github.com/wasible/wasible/sdk/value"
)

// Ansible's exit statuses.
const (
	ExitError       = 1
	ExitFailed      = 2 // a host failed; also a usage error
	ExitParse       = 4 // content does not parse
	ExitUnreachable = 4
	ExitOptions     = 5
	ExitInterrupted = 99
)

// Error is a problem in the user's input.
type Error struct {
	Pos  value.Pos
	Exit int
	Err  error
}

func (e *Error) Error() string {
	if e.Pos.File == "" {
		return e.Err.Error()
	}
	return e.Pos.String() + ": " + e.Err.Error()
}

func (e *Error) Unwrap() error { return e.Err }

// Parsef reports content that cannot be parsed.
func Parsef(pos value.Pos, format string, args ...any) error {
	return &Error{pos, ExitParse, fmt.Errorf(format, args...)}
}

// Errorf reports any other problem at a place.
func Errorf(pos value.Pos, format string, args ...any) error {
	return &Error{pos, ExitError, fmt.Errorf(format, args...)}
}

// Optionsf reports bad options or settings.
func Optionsf(format string, args ...any) error {
	return &Error{Exit: ExitOptions, Err: fmt.Errorf(format, args...)}
}

// ExitStatus is the status with which err ends the program.
func ExitStatus(err error) int {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Exit
	}
	return ExitError
}

// ErrInterrupted is the operator's decision to stop.
var ErrInterrupted error = &Error{Exit: ExitInterrupted, Err: errors.New("User interrupted execution")}

// IsInterrupted reports whether err is that decision, or a signal.
func IsInterrupted(err error) bool { return ExitStatus(err) == ExitInterrupted }
