// Package target is the border between those who decide what to do on a managed
// host and those who do it. It holds interfaces and plain data, and does no I/O.
//
//   - target.go: a Pool opens a Session on an Endpoint, as a Become user.
//   - launcher.go: the part of an Endpoint that is for chroots and containers.
//   - op.go: the operations that a Target carries out, and which of them change something.
//   - errors.go: how reaching a host can fail.
//
// Package remote implements it over SSH and on this machine. Whatever records,
// replays or fakes a host implements it too.
package target

import (
	"cmp"
	"context"
	"time"

	"github.com/wasible/wasible/sdk/protocol"
)

// Target is one task's access to a host. It is not safe for concurrent use.
type Target interface {
	// Do runs a batch in order. An operation's failure is in its result, and a failed change skips the rest.
	// The error is an *UnreachableError, a failure to become, or the context's.
	Do(ctx context.Context, ops []Op) ([]protocol.Result, error)
	// ExpandPath expands $VAR, ${VAR}, ~ and ~user as the task's user sees them.
	ExpandPath(ctx context.Context, path string) (string, error)
}

// Session is a Target as the one who opened it holds it.
type Session interface {
	Target
	// InDoubt reports whether a change was sent and got no answer, so that it may have happened or still be going on.
	InDoubt() bool
	// Close removes the task's temporary folders and frees what it held.
	Close()
}

// Pool keeps the connections of one run. It is safe for concurrent use.
type Pool interface {
	// Open returns a session that connects on first use. env is the task's environment keyword.
	Open(endpoint Endpoint, become Become, env map[string]string) Session
	// Preconnect starts logging in, in the background.
	Preconnect(endpoint Endpoint, become Become)
	// Reset drops a login, so that its next task logs in afresh.
	Reset(endpoint Endpoint)
	// Close ends every connection.
	Close()
}

// Localhost returns the endpoint of the controller itself.
func Localhost() Endpoint { return Endpoint{Name: "localhost", Local: true} }

// Endpoint says how to log in to a host. Equal endpoints share a connection.
type Endpoint struct {
	Name       string // in the inventory
	Connection string // the transport's name, if it is neither ssh nor local
	Local      bool   // the host is the controller itself
	Dir        string // the working folder of a local endpoint

	Host     string
	Port     int // 0 leaves it to the SSH configuration
	User     string
	Password string
	KeyFile  string
	// OpenSSH's command line options, quoted as for a shell. SSHArgs win over the other fields, and those over SSHExtraArgs.
	SSHArgs, SSHExtraArgs string

	Launcher Launcher // with it, Host is a chroot's folder or a container

	NoExecutor      bool // put nothing on the host, and work through its shell
	HostKeyChecking bool
	Timeout         time.Duration // for connecting and for becoming; 0 is 10 s
	Retries         int           // further tries at logging in, with growing pauses
}

// Transport returns the name of the way into the host.
func (e Endpoint) Transport() string {
	if e.Local {
		return "local"
	}
	return cmp.Or(e.Connection, "ssh")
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
