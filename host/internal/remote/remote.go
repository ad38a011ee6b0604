// Package remote carries out the protocol's target operations on a managed
// host, over SSH or on this machine. A target needs only a POSIX shell and the
// usual utilities. The package knows nothing of grants or modules.
package remote

import (
	"io"
	"time"

	"github.com/wasible/wasible/sdk/protocol"
)

// Options connect a Pool to the operator. All are optional.
type Options struct {
	// Warn reports something that does not stop the run.
	Warn func(message string)
	// Prompt asks for a key's passphrase (secret) or whether to trust a new
	// host key. Leave it nil without a terminal. Calls never overlap.
	Prompt func(question string, secret bool) (string, error)
}

// Endpoint says how to log in to a host. Equal endpoints share a connection.
type Endpoint struct {
	Name  string // in the inventory
	Local bool
	Dir   string // the working folder of a local endpoint

	Host     string
	Port     int // 0 leaves it to the SSH configuration
	User     string
	Password string
	KeyFile  string
	SSHArgs  string // OpenSSH's command line options, quoted as for a shell

	HostKeyChecking bool
	Timeout         time.Duration // for connecting and for becoming; 0 is 10 s
	Retries         int           // further tries at logging in, with growing pauses
}

// Become says who a task runs as. The zero value is the login user.
type Become struct {
	Method   string // sudo (the default), su or doas
	User     string // root by default
	Password string
	Flags    string // in place of the method's default flags
	Exe      string
	SameUser bool // become even if User is the login user (become_allow_same_user)
}

// Op is an operation, with streams in place of the handles that a plugin holds.
type Op struct {
	protocol.Op
	// Body opens the content of a write, a command's input or a request's body,
	// in place of Data. It may be called more than once. Size is its length.
	Body func() (io.ReadCloser, error)
	Size int64
	// Sink takes the bytes of a read, in place of the result's Data.
	Sink io.Writer
	// Live is given a command's output as it comes. The result still has all of it.
	Live func(stderr bool, text string)
	// Tame says that a command exits with 129 to 192 only through a signal, and leaves no process behind, so that it needs no watching.
	// If Path is set and does not exist, such a command may be spared, and fails as not found.
	Tame bool
}

func (op *Op) kind() string { return op.Op.Op }

// UnreachableError means that the connection, the host's key or the login failed.
type UnreachableError struct {
	Cause error
}

func (e *UnreachableError) Error() string {
	return "Failed to connect to the host via ssh: " + e.Cause.Error()
}

func (e *UnreachableError) Unwrap() error { return e.Cause }
