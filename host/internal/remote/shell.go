package remote

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"
	"time"
)

// maxOutput bounds what one operation may bring into memory from a host.
const maxOutput = 1 << 30

var (
	errShellEnded = errors.New("the shell on the target ended before the operation did, so its outcome is unknown")
	errTooLarge   = fmt.Errorf("the output is larger than %d MiB", maxOutput>>20)
	errGarbled    = errors.New("the shell on the target gave an answer that makes no sense")
)

// process is a command that a transport has started.
type process struct {
	stdin          io.WriteCloser
	stdout, stderr io.Reader // stderr is nil on a terminal
	exited         <-chan struct{}
	release        func()
}

// shell is a kept /bin/sh that has been given the library. One task uses it at a time.
type shell struct {
	process
	become Become
	nonce  []byte

	out, err       <-chan []byte // nil once they end
	outBuf, errBuf []byte
	closed         chan struct{}
	closeOnce      sync.Once

	pid       string
	umask     int
	dir, home string
	checkedAt uint64 // the machine's count of changes when the shell was last known to be fresh
}

func newShell(p process, become Become) *shell {
	s := &shell{process: p, become: become, nonce: []byte(rand.Text()), closed: make(chan struct{})}
	s.out = s.pump(p.stdout)
	if p.stderr != nil {
		s.err = s.pump(p.stderr)
	}
	return s
}

// pump turns a reader into a channel, so that waiting for it can be given up.
func (s *shell) pump(r io.Reader) <-chan []byte {
	chunks := make(chan []byte, 4)
	go func() {
		defer close(chunks)
		buf := make([]byte, 2<<10)
		for {
			n, err := r.Read(buf)
			if n > 0 {
				select {
				case chunks <- bytes.Clone(buf[:n]):
				case <-s.closed:
					return
				}
			}
			if err != nil {
				return
			}
			if n == len(buf) && n < 64<<10 {
				buf = make([]byte, 2*n)
			}
		}
	}()
	return chunks
}

// fill waits for more output on either stream.
func (s *shell) fill(ctx context.Context) error {
	if s.out == nil && s.err == nil {
		return errShellEnded
	}
	// Once the shell has gone, only what it left behind can be holding the streams open.
	var quiet <-chan time.Time
	if s.exited == nil {
		quiet = time.After(5 * time.Second)
	}
	select {
	case <-s.exited:
		s.exited = nil
	case <-quiet:
		return errShellEnded
	case chunk, open := <-s.out:
		s.outBuf = append(s.outBuf, chunk...)
		if !open {
			s.out = nil
		}
	case chunk, open := <-s.err:
		s.errBuf = append(s.errBuf, chunk...)
		if !open {
			s.err = nil
		}
	case <-s.closed:
		return errShellEnded
	case <-ctx.Done():
		return ctx.Err()
	}
	if len(s.outBuf)+len(s.errBuf) > maxOutput {
		return errTooLarge
	}
	return nil
}

// section returns the output up to the next mark, and the mark's words.
// With a sink, the output goes there as it arrives.
func (s *shell) section(ctx context.Context, sink io.Writer) (body []byte, words []string, err error) {
	return s.scan(ctx, &s.outBuf, &s.out, sink)
}

func (s *shell) scan(ctx context.Context, buf *[]byte, source *<-chan []byte, sink io.Writer) ([]byte, []string, error) {
	plain := 0 // no mark starts before this
	for {
		i := bytes.Index((*buf)[plain:], s.nonce)
		if i >= 0 {
			plain += i
		} else {
			plain = max(plain, len(*buf)-len(s.nonce))
		}
		if sink != nil && plain > 0 {
			if _, err := sink.Write((*buf)[:plain]); err != nil {
				return nil, nil, err
			}
			*buf, plain = append((*buf)[:0], (*buf)[plain:]...), 0
		}
		if i >= 0 {
			if line, rest, whole := bytes.Cut((*buf)[plain+len(s.nonce):], []byte{'\n'}); whole {
				body := (*buf)[:plain:plain]
				*buf = rest
				if len(rest) == 0 {
					*buf = nil
				}
				return body, strings.Fields(string(line)), nil
			}
		}
		if *source == nil {
			return nil, nil, errShellEnded
		}
		if err := s.fill(ctx); err != nil {
			return nil, nil, err
		}
	}
}

// greeting is the first script: the library, with what is particular to this shell.
func (s *shell) greeting(machineTag string) string {
	return fmt.Sprintf("_N=%s _tag=%s _probe=%s _tty=%s\n%s_hello\n",
		s.nonce, machineTag, randomName(), strings.TrimPrefix(flag(s.stderr == nil), "0"), library())
}

// readHello skips whatever the login printed, and learns the shell's particulars.
func (s *shell) readHello(ctx context.Context) error {
	if _, _, err := s.section(ctx, nil); err != nil {
		return err
	}
	body, _, err := s.section(ctx, nil)
	if err != nil {
		return err
	}
	fields := strings.Split(string(body), "\x00")
	if len(fields) != 5 {
		return errGarbled
	}
	umask, err := strconv.ParseUint(fields[1], 8, 12)
	if err != nil {
		return errGarbled
	}
	s.pid, s.umask, s.dir, s.home = fields[0], int(umask), fields[2], fields[3]
	if s.stderr != nil {
		_, _, err = s.scan(ctx, &s.errBuf, &s.err, nil)
	}
	return err
}

// usable reports whether an idle shell still lives and has nothing to say.
func (s *shell) usable() bool {
	select {
	case <-s.out:
		return false
	case <-s.closed:
		return false
	case <-s.exited:
		return false
	default:
		return len(s.outBuf) == 0 && s.exited != nil
	}
}

// drain collects output until both streams end, or the patience does.
func (s *shell) drain(ctx context.Context, patience time.Duration) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for s.fill(ctx) == nil {
	}
}

// exit ends an idle shell and waits for it, so that its user has no process left.
func (s *shell) exit() {
	go func() { _, _ = io.WriteString(s.stdin, "exit\n") }()
	s.drain(context.Background(), 2*time.Second)
	s.close()
}

// close lets go of the shell, which ends at its next read or write.
func (s *shell) close() {
	s.closeOnce.Do(func() {
		close(s.closed)
		s.release()
	})
}
