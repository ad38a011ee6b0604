// Package transporttest is the suite that every transport passes.
package transporttest

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/pkg/sftp"

	"github.com/wasible/wasible/host/internal/target"
	"github.com/wasible/wasible/host/internal/transport"
)

// Run tests a transport, and each capability that it has, and closes it.
// The capabilities' tests need a host that shares the test's loopback and temporary folder.
func Run(t *testing.T, tr transport.Transport, endpoint target.Endpoint) {
	t.Cleanup(tr.Close)
	description := tr.Describe(endpoint)
	if again := tr.Describe(description.Endpoint); again != description || description.Machine == "" {
		t.Errorf("the endpoint is described as %+v, and then as %+v", description, again)
	}
	for name, test := range map[string]func(suite){
		"streams": suite.streams, "bytes": suite.bytes, "user": suite.user, "several": suite.several, "exit": suite.exit,
		"terminal": suite.terminal, "release": suite.release, "close": suite.close, "dial": suite.dial, "sftp": suite.sftp,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := suite{T: t, description: description}
			// A connection outlives the context in which it was opened.
			ctx, cancel := context.WithCancel(t.Context())
			conn, err := tr.Open(ctx, description.Endpoint, false)
			cancel()
			s.must(err)
			defer conn.Close()
			s.conn = conn
			test(s)
		})
	}
}

type suite struct {
	*testing.T
	description transport.Description
	conn        transport.Conn
}

func (s suite) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s suite) start(command string, terminal bool) transport.Process {
	s.Helper()
	ctx, cancel := context.WithCancel(s.Context())
	defer cancel()
	p, err := s.conn.Start(ctx, command, terminal)
	s.must(err)
	s.Cleanup(p.Release)
	return p
}

// expect reads a stream to its end. On a terminal, that end is an error.
func (s suite) expect(stream io.Reader, want string) {
	s.Helper()
	if got, err := io.ReadAll(stream); strings.TrimSpace(string(got)) != want {
		s.Errorf("got %q (%v), want %q", got, err, want)
	}
}

func (s suite) streams() {
	p := s.start(transport.Shell, false)
	_, err := io.WriteString(p.Stdin, `echo "it's out"; echo err >&2; test -t 0 && echo terminal`+"\n")
	s.must(err)
	s.must(p.Stdin.Close())
	s.expect(p.Stdout, "it's out")
	s.expect(p.Stderr, "err")
	<-p.Exited
}

func (s suite) bytes() {
	sent := make([]byte, 3<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(sent)
	p := s.start("cat", false)
	go func() {
		_, _ = p.Stdin.Write(sent)
		_ = p.Stdin.Close()
	}()
	if got, err := io.ReadAll(p.Stdout); !bytes.Equal(got, sent) {
		s.Errorf("%d bytes were sent, and %d others came back (%v)", len(sent), len(got), err)
	}
}

func (s suite) user() {
	if s.description.User == "" {
		s.Skip("the transport does not know its user")
	}
	s.expect(s.start("id -un", false).Stdout, s.description.User)
}

func (s suite) several() {
	count := 12
	if s.description.MaxProcesses > 0 {
		count = s.description.MaxProcesses
	}
	var processes []transport.Process
	for range count {
		processes = append(processes, s.start("head -n 1", false))
	}
	var wg sync.WaitGroup
	for i, p := range processes {
		wg.Go(func() {
			_, _ = fmt.Fprintln(p.Stdin, i)
			s.expect(p.Stdout, fmt.Sprint(i))
		})
	}
	wg.Wait()
}

// exit has a child keep the output open: the end of the process must be told all the same.
func (s suite) exit() {
	p := s.start(`(while echo 2>/dev/null; do sleep 1; done) & exit 3`, false)
	<-p.Exited
	s.must(s.conn.Ping(s.Context()))
}

func (s suite) terminal() {
	if os.Geteuid() != 0 {
		s.Skip("a server that is not root may be unable to open a terminal")
	}
	p := s.start("test -t 0 && echo terminal >&2", true)
	s.expect(p.Stdout, "terminal")
	if p.Stderr != nil {
		s.Error("a terminal has a stream for errors")
	}
}

func (s suite) release() {
	p := s.start("cat", false)
	p.Release()
	<-p.Exited
	s.expect(s.start("echo next", false).Stdout, "next")
}

func (s suite) close() {
	p := s.start("echo running; exec cat", false)
	_, err := io.ReadFull(p.Stdout, make([]byte, len("running\n")))
	s.must(err)
	s.must(s.conn.Err())
	s.conn.Close()
	s.expect(p.Stdout, "")
	if s.conn.Err() == nil || s.conn.Ping(s.Context()) == nil {
		s.Error("a closed connection passes for an open one")
	}
}

func (s suite) dial() {
	dialer, can := s.conn.(transport.Dialer)
	if !can {
		s.Skip("the transport opens no sockets")
	}
	for network, address := range map[string]string{"tcp": "127.0.0.1:0", "unix": filepath.Join(s.TempDir(), "s")} {
		listener, err := net.Listen(network, address)
		s.must(err)
		conn, err := dialer.Dial(s.Context(), network, listener.Addr().String())
		s.must(err)
		far, err := listener.Accept()
		s.must(err)
		_, _ = io.WriteString(far, "hello")
		_, _ = far.Close(), listener.Close()
		s.expect(conn, "hello")
		_ = conn.Close()
	}
	if _, err := dialer.Dial(s.Context(), "unix", filepath.Join(s.TempDir(), "absent")); err == nil {
		s.Error("a socket that does not exist was opened")
	}
}

func (s suite) sftp() {
	server, has := s.conn.(transport.SFTPServer)
	if !has {
		s.Skip("the transport has no SFTP")
	}
	path := filepath.Join(s.TempDir(), "file")
	s.must(os.WriteFile(path, []byte("content"), 0o600))
	streams, err := server.SFTP(s.Context())
	s.must(err)
	defer streams.Close()
	client, err := sftp.NewClientPipe(streams, streams)
	s.must(err)
	file, err := client.Open(path)
	s.must(err)
	s.expect(file, "content")
}
