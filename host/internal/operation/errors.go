package operation

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"syscall"
	"time"

	"github.com/wasible/wasible/host/internal/fence"
	"github.com/wasible/wasible/sdk/protocol"
)

// Failf returns a failure with one of the protocol's codes.
func Failf(code, format string, args ...any) error {
	return &protocol.Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Worded gives any error a code.
func Worded(err error) *protocol.Error {
	if breach, is := errors.AsType[*fence.Breach](err); is {
		return &protocol.Error{Code: fence.Code, Message: breach.Error()}
	} else if worded, is := errors.AsType[*protocol.Error](err); is {
		return worded
	}
	return &protocol.Error{Code: protocol.Failed, Message: err.Error()}
}

// About words the system's complaint about a path as Python does, since playbooks match on that.
// Other errors, and nil, stay as they are.
func About(path string, err error) error {
	errno, is := errors.AsType[syscall.Errno](err)
	if !is {
		return err
	}
	return Errno(int(errno), errno.Error(), path)
}

// Errno is About for a host whose numbers may not be this machine's. The path may be empty.
func Errno(number int, text, path string) error {
	code := protocol.Failed
	switch syscall.Errno(number) { // these three are the same on every Unix
	case syscall.ENOENT:
		code = protocol.NotFound
	case syscall.EACCES, syscall.EPERM:
		code = protocol.Permission
	}
	if path != "" {
		path = ": '" + path + "'"
	}
	return Failf(code, "[Errno %d] %s%s%s", number, strings.ToUpper(text[:1]), text[1:], path)
}

// Conflict is the failure of a write whose IfDigest does not hold.
func Conflict(path string) error {
	return Failf(protocol.Conflict, "'%s' has changed since it was read", path)
}

// Rejected is the failure of a write whose validate command has not succeeded.
func Rejected() error { return Failf(protocol.Rejected, "failed to validate") }

// Overdue is the failure of a command whose time has run out.
func Overdue(program string, limit time.Duration, leftToFinish bool) error {
	if leftToFinish {
		return Failf(protocol.Timeout, "%s has not ended after %s; it runs a package manager, so it is left to finish", program, limit)
	}
	return Failf(protocol.Timeout, "%s was stopped after %s", program, limit)
}

// LastWords is the end of a program's output, on one line.
func LastWords(output string) string {
	return cmp.Or(strings.Join(strings.Fields(output[max(0, len(output)-500):]), " "), "no message")
}

// MaxEntries is how many files one list may give.
const MaxEntries = 3_000_000

// TooManyEntries is the failure of a list with more.
func TooManyEntries() error {
	return Failf(protocol.Failed, "the tree has more than %d files", MaxEntries)
}

// MaxOutput bounds what one batch may bring into memory from a host.
const MaxOutput = 1 << 30

// ErrTooLarge is the failure of a call that goes past it.
var ErrTooLarge = fmt.Errorf("the output is larger than %d MiB", MaxOutput>>20)
