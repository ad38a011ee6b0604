// Package transport is the border to the ways into a host. A transport starts a
// process there and carries its streams; it knows nothing of shells, files or become.
//
//	transport      these interfaces
//	registry       the transports, by the name of a connection
//	local          processes on the controller, perhaps behind a program such as chroot
//	ssh            an SSH client that reads OpenSSH's configuration
//	pipeconn       a process's streams as a net.Conn
//	transporttest  the suite that every transport passes
//
// To add one, write a Transport, enter it in registry, and call transporttest.Run
// in its test. One that only puts a program in front of a command, such as chroot or
// docker exec, can return local.NewProcesses from Open.
package transport

import (
	"context"
	"errors"
	"io"
	"net"

	"github.com/wasible/wasible/host/internal/target"
)

// Options connect a transport to the operator. All are optional.
type Options struct {
	// Warn reports something that does not stop the run.
	Warn func(message string)
	// Prompt asks for a key's passphrase (secret) or whether to trust a new
	// host key. Leave it nil without a terminal. Calls never overlap.
	Prompt func(question string, secret bool) (string, error)
	// CheckTrusted, if set, fails for a file that a plugin has written.
	CheckTrusted func(path string) error
}

// Transport is one kind of connection, for one run. It is safe for concurrent use.
type Transport interface {
	// Describe says what can be known of an endpoint without connecting.
	Describe(endpoint target.Endpoint) Description
	// Open connects. With wasUp, the host was there a moment ago, and a server that is restarting is worth waiting for.
	Open(ctx context.Context, endpoint target.Endpoint, wasUp bool) (Conn, error)
	// Close frees what the connections shared.
	Close()
}

// Description is what a pool must know to share connections.
type Description struct {
	// Endpoint has only the fields that matter to the transport. Equal ones share a connection.
	Endpoint target.Endpoint
	// Machine is the same for endpoints that lead to the same files.
	Machine string
	// User runs the processes. It is empty if that is not known.
	User string
	// MaxProcesses is how many may be kept on one connection, or 0 for any number.
	MaxProcesses int
	// Costly connections hold descriptors while idle, so not all of a large inventory's stay open.
	Costly bool
}

// Conn is an open way into a host. It is safe for concurrent use.
type Conn interface {
	// Start runs a shell command, on pipes or on a terminal. The context bounds only the start.
	Start(ctx context.Context, command string, terminal bool) (Process, error)
	// Err is why the connection has ended, if it is known to have.
	Err() error
	// Ping finds out whether the connection has ended.
	Ping(ctx context.Context) error
	// Close ends the connection and the streams of its processes.
	Close()
}

// Shell is the command for a POSIX shell that reads its input.
const Shell = "exec /bin/sh"

// Process is a command that has been started.
type Process struct {
	Stdin          io.WriteCloser
	Stdout, Stderr io.Reader // Stderr is nil on a terminal
	// Exited is closed when the process ends. Its children may keep the streams open.
	Exited <-chan struct{}
	// Status is its exit status once Exited is closed: minus the signal if one ended it, and NoStatus if the host does not say.
	Status func() int
	// Terminate sends TERM to its process group, if the transport can. It does not block.
	Terminate func()
	// Release closes the streams. It does not block.
	Release func()
}

// NoStatus is what ssh exits with in that case.
const NoStatus = 255

// ErrNoRoom is a failure of Start that may pass once another process has ended.
var ErrNoRoom = errors.New("the server refuses to open a session")

// ErrNoTerminal is a failure of Start where a process can only have pipes.
var ErrNoTerminal = errors.New("no terminal can be opened")

// Dialer is a Conn that can open sockets from the host.
type Dialer interface {
	// Dial opens a "tcp" or "unix" socket as the login user. The server's refusal is a *DialError.
	Dial(ctx context.Context, network, address string) (net.Conn, error)
}

// DialError is a socket that the far side has not opened.
type DialError struct {
	Forbidden bool   // it has not even tried, so a process on the host may do better
	Reason    string // in the server's words, such as "Connection refused"
	Err       error
}

func (e *DialError) Error() string { return e.Err.Error() }
func (e *DialError) Unwrap() error { return e.Err }

// SFTPServer is a Conn that has an SFTP server, which runs as the login user.
type SFTPServer interface {
	// SFTP starts it. Closing the streams can block on a link that has stalled.
	SFTP(ctx context.Context) (io.ReadWriteCloser, error)
}
