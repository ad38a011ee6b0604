package fallback

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"os"
	"strings"

	"github.com/wasible/wasible/host/internal/operation"
	"github.com/wasible/wasible/sdk/protocol"
)

func (t *Task) useNetwork(ctx context.Context, c *operation.Call) error {
	t.broken, t.fence = nil, c.Fence
	err := t.network.Run(ctx, c)
	if err != nil && t.broken == nil && ctx.Err() == nil && t.host.Ping(ctx) != nil {
		t.broken = err
	}
	if broken := errors.Join(t.broken, ctx.Err()); broken != nil {
		c.InDoubt = true
		return broken
	}
	c.Finish(err)
	return nil
}

// outside is the host as a task's network.Host. The protocols are spoken on the controller.
type outside struct{ *Task }

// must runs a call that a network operation cannot do without.
func (t outside) must(ctx context.Context, c *operation.Call) error {
	if t.broken = t.do(ctx, c); t.broken != nil {
		return t.broken
	} else if c.Result.Error != nil {
		return c.Result.Error
	}
	return nil
}

func (t outside) Environment(ctx context.Context) (map[string]string, error) {
	var list strings.Builder
	err := t.must(ctx, &operation.Call{Op: protocol.Op{Op: protocol.OpEnv}, Out: &list})
	return operation.ParseVariables(list.String()), err
}

// Dial gives the tunnel deadlines, by way of a pipe that has them.
func (t outside) Dial(ctx context.Context, address string) (net.Conn, error) {
	tunnel, err := t.host.Dial(ctx, address)
	if err != nil {
		return nil, err
	}
	ours, theirs := net.Pipe()
	go func() {
		_, _ = io.Copy(theirs, tunnel)
		_ = theirs.Close()
	}()
	go func() {
		_, _ = io.Copy(tunnel, theirs)
		_, _ = io.Copy(io.Discard, theirs) // the peer may have answered, and stopped listening
		_ = tunnel.Close()
	}()
	return ours, nil
}

func (t outside) Gather(ctx context.Context, patterns []string) ([]byte, error) {
	script := "exec cat"
	for _, pattern := range patterns {
		script += " " + globWord(shellPath(pattern))
	}
	var all bytes.Buffer
	err := t.must(ctx, &operation.Call{Op: protocol.Op{Op: protocol.OpExec, Argv: []string{"/bin/sh", "-c", script}}, Out: &bounded{&all}, Err: io.Discard})
	return all.Bytes(), err
}

type bounded struct{ *bytes.Buffer }

func (b *bounded) Write(p []byte) (int, error) {
	if b.Len() > operation.MaxOutput {
		return 0, operation.ErrTooLarge
	}
	return b.Buffer.Write(p)
}

func (t outside) Open(ctx context.Context, path string) (io.ReadCloser, int64, error) {
	return spool(func(w io.Writer) error {
		return t.must(ctx, &operation.Call{Op: protocol.Op{Op: protocol.OpRead, Path: path}, Out: w})
	})
}

func (t outside) Write(ctx context.Context, c *operation.Call) error {
	content, size, err := spool(c.CopyContent)
	if err != nil {
		return err
	}
	defer func() { _ = content.Close() }()
	c.Fence, c.Size, c.Open = t.fence, size, func() (io.ReadCloser, error) { return io.NopCloser(content), nil }
	return t.must(ctx, c)
}

// spool keeps content in a file of the controller's that has no name.
func spool(fill func(io.Writer) error) (io.ReadCloser, int64, error) {
	file, err := os.CreateTemp("", "wasible-")
	if err != nil {
		return nil, 0, err
	}
	written := &counter{Writer: file}
	if err = os.Remove(file.Name()); err == nil {
		err = fill(written)
	}
	if err == nil {
		_, err = file.Seek(0, io.SeekStart)
	}
	if err != nil {
		_ = file.Close()
		return nil, 0, err
	}
	return file, written.n, nil
}
