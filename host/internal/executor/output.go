package executor

import (
	"errors"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

// linger is how long the output of a command that has ended must be quiet, as in
// Ansible, if something that it left behind holds it open.
const linger = time.Second

// output passes on what a command prints.
type output struct {
	process *process
	ended   chan struct{} // the command has ended, and so has its output
	read    chan struct{} // no one reads any longer
	heard   atomic.Int64  // counts what has come on either pipe
	over    atomic.Bool
}

func follow(p *process, fail func(error), writers ...io.Writer) *output {
	o := &output{process: p, ended: make(chan struct{}), read: make(chan struct{})}
	var readers sync.WaitGroup
	for i, pipe := range p.outputs {
		readers.Go(func() {
			if err := o.pass(pipe, writers[i]); err != nil {
				fail(err)
			}
		})
	}
	go func() {
		readers.Wait()
		close(o.read)
		<-p.exited
		close(o.ended)
	}()
	go func() {
		<-p.exited
		o.wake()
	}()
	return o
}

// wake makes the readers look up from their wait.
func (o *output) wake() {
	for _, pipe := range o.process.outputs {
		_ = pipe.SetReadDeadline(time.Now()) // it may have been closed
	}
}

func (o *output) pass(pipe *os.File, w io.Writer) error {
	buffer := buffers.Get().(*[64 << 10]byte)
	defer buffers.Put(buffer)
	for heard := int64(-1); ; {
		n, err := pipe.Read(buffer[:])
		if errors.Is(err, os.ErrDeadlineExceeded) {
			_ = pipe.SetReadDeadline(time.Now().Add(linger))
			// On a busy host the time can run out with output waiting.
			n, err = readWaiting(pipe, buffer[:]), nil
			if now := o.heard.Load(); n == 0 && now == heard {
				return nil
			} else if n == 0 {
				heard = now
			}
		}
		if n > 0 {
			o.heard.Add(1)
			if _, err := w.Write(buffer[:n]); err != nil {
				return err
			}
		}
		if err != nil || o.over.Load() {
			return nil
		}
	}
}

// readWaiting reads without waiting.
func readWaiting(pipe *os.File, buffer []byte) (n int) {
	if raw, err := pipe.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { n, _ = unix.Read(int(fd), buffer) })
	}
	return max(n, 0)
}

// end stops reading, soon after what has been printed so far.
func (o *output) end() {
	select {
	case <-o.read:
	case <-time.After(50 * time.Millisecond):
		o.over.Store(true)
		o.wake()
		<-o.read
	}
}
