// Package network carries out the operations on sockets: HTTP, connect and streams.
// It speaks the protocols, and leaves sockets and files to a Host.
package network

import (
	"context"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"os"
	"syscall"

	"github.com/wasible/wasible/host/internal/operation"
	"github.com/wasible/wasible/sdk/protocol"
)

// Host is the machine from which sockets are opened, as the task's user.
type Host interface {
	// Environment returns the task's variables.
	Environment(ctx context.Context) (map[string]string, error)
	// Dial opens a unix socket if the address is a path.
	Dial(ctx context.Context, address string) (net.Conn, error)
	// Open gives a file's content and size.
	Open(ctx context.Context, path string) (io.ReadCloser, int64, error)
	// Gather gives the content of the readable files that match some shell patterns.
	Gather(ctx context.Context, patterns []string) ([]byte, error)
	// Write carries out a write whose Size is not known.
	Write(ctx context.Context, c *operation.Call) error
}

// Inside is a Host on which this code itself runs. Only there are client keys used, so that they never leave it.
type Inside interface {
	// Talk starts a program, whose input and output are the connection.
	Talk(ctx context.Context, argv []string) (net.Conn, error)
}

// Task is one task's use of the network. It is not safe for concurrent use.
type Task struct {
	host    Host
	roots   *x509.CertPool // the host's, once read
	streams map[int]*stream
}

// New returns a task that has no stream open.
func New(host Host) *Task { return &Task{host: host} }

var operations = map[string]func(*Task, context.Context, *operation.Call) error{
	protocol.OpHTTP:          (*Task).http,
	protocol.OpConnect:       (*Task).connect,
	protocol.OpStreamOpen:    (*Task).openStream,
	protocol.OpStreamSend:    onStream((*Task).send),
	protocol.OpStreamReceive: onStream((*Task).receive),
	protocol.OpStreamTLS:     onStream((*Task).startTLS),
	protocol.OpStreamClose:   (*Task).closeStream,
}

// Serves reports whether an operation is one of this package's.
func Serves(kind string) bool { return operations[kind] != nil }

// Run carries out a call, and returns its failure.
func (t *Task) Run(ctx context.Context, c *operation.Call) error {
	err := operations[c.Kind()](t, ctx, c)
	errno, isErrno := errors.AsType[syscall.Errno](err)
	switch {
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, os.ErrDeadlineExceeded):
		return operation.Failf(protocol.Timeout, "timed out")
	case isErrno:
		// The codes for files would pass a missing socket off as a missing download folder.
		return operation.Failf(protocol.Failed, "%s", operation.About("", errno))
	}
	return err
}

// Close closes the task's streams.
func (t *Task) Close() {
	for _, s := range t.streams {
		_ = s.Close()
	}
	t.streams = nil
}
