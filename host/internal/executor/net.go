package executor

import (
	"context"
	"errors"
	"io"
	"net"
	"net/netip"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/wasible/wasible/host/internal/operation"
	"github.com/wasible/wasible/host/internal/transport/pipeconn"
	"github.com/wasible/wasible/sdk/protocol"
)

// inside is this machine as a task's network.Host.
type inside struct{ *Task }

func (t inside) Environment(context.Context) (map[string]string, error) {
	return t.environment(nil), nil
}

func (t inside) Write(ctx context.Context, c *operation.Call) error {
	return operation.About(c.Path, t.write(ctx, c))
}

func (t inside) Open(_ context.Context, name string) (io.ReadCloser, int64, error) {
	file, err := t.openFile(name)
	if err != nil {
		return nil, 0, err
	}
	info, err := file.Stat()
	if err != nil {
		closeAll(file)
		return nil, 0, operation.About(name, err)
	}
	return file, info.Size(), nil
}

func (t inside) Gather(ctx context.Context, patterns []string) (all []byte, _ error) {
	for _, pattern := range patterns {
		for _, name := range t.globbed(ctx, pattern) {
			content, _ := os.ReadFile(t.locate(name))
			all = append(all, content...)
		}
	}
	return all, ctx.Err()
}

var errUnknownName = operation.Errno(-2, "Name or service not known", "")

func (t inside) Dial(ctx context.Context, address string) (net.Conn, error) {
	var dialer net.Dialer
	if strings.HasPrefix(address, "/") {
		return dialer.DialContext(ctx, "unix", address)
	}
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	hosts := addressesOf(ctx, host)
	err = errUnknownName
	for i, host := range hosts {
		// One that does not answer must leave time for the next.
		if dialer.Timeout = 0; i+1 < len(hosts) {
			dialer.Timeout = 3 * time.Second
		}
		var conn net.Conn
		if conn, err = dialer.DialContext(ctx, "tcp", net.JoinHostPort(host, port)); err == nil {
			return conn, nil
		}
	}
	if failure, is := errors.AsType[*net.DNSError](err); is && failure.IsNotFound {
		err = errUnknownName
	}
	return nil, err
}

// addressesOf prefers the C library to Go's resolver, which knows nothing of nsswitch's
// modules, and is seconds late to see what a task has put in /etc/hosts.
func addressesOf(ctx context.Context, host string) (addresses []string) {
	if _, err := netip.ParseAddr(host); err == nil {
		return []string{host}
	}
	lines, answered := getent(ctx, "ahosts", host)
	for line := range strings.Lines(lines) {
		if words := strings.Fields(line); len(words) > 0 && !slices.Contains(addresses, words[0]) {
			addresses = append(addresses, words[0])
		}
	}
	if !answered {
		return []string{host}
	}
	return addresses
}

func (t inside) Talk(ctx context.Context, argv []string) (net.Conn, error) {
	cmd, err := t.prepare(ctx, new(operation.Call), argv)
	if err != nil {
		return nil, err
	}
	p, stdin, err := cmd.startOnPipes(true)
	if err != nil {
		return nil, err
	}
	return pipeconn.New(&talk{process: p}, stdin, func() {
		closeAll(stdin)
		closeAll(p.outputs...)
		p.stop()
	}), nil
}

// talk reads a program's output. If there is none, the error is the program's complaint.
type talk struct {
	*process
	heard bool
}

func (t *talk) Read(p []byte) (int, error) {
	n, err := t.outputs[0].Read(p)
	if t.heard = t.heard || n > 0; !t.heard && err != nil {
		complaint, _ := io.ReadAll(t.outputs[1])
		return 0, operation.Failf(protocol.Failed, "%s", operation.LastWords(string(complaint)))
	}
	return n, err
}
