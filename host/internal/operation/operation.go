// Package operation is what the executor and the fallback have in common: a target's
// operation on its way to a result, the rule of a batch, and the wording of failures.
package operation

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/wasible/wasible/host/internal/fence"
	"github.com/wasible/wasible/host/internal/target"
	"github.com/wasible/wasible/sdk/protocol"
)

// Home is a query that plugins cannot make: Name, a user, or none for the task's own → Path.
const Home = "home"

// Call is an operation with streams in place of its content and its output.
type Call struct {
	protocol.Op // without Data
	// Open gives the content, which has Size bytes. Reading fails before the end if it has not.
	Open func() (io.ReadCloser, error)
	Size int64
	// Out takes what is read, received or printed, and the variables of env, each ended by a NUL.
	Out, Err io.Writer
	// Memory, if set, counts what the result takes besides Out and Err.
	Memory interface{ Spend(size int) error }
	// Live asks for output as it comes.
	Live bool
	// Subject, if set, is a file without which a command is not started.
	Subject string
	// Fence, if set, holds its paths, and its command as Confinement says. A task's calls share one.
	Fence       *fence.Fence
	Confinement fence.Confinement

	// Result has, in Paths, the breaches that a confined command has tried.
	Result protocol.Result
	// Done says that Result is final.
	Done bool
	// InDoubt says that it may have happened in part, or still be going on.
	InDoubt bool
}

// Kind returns the operation's name.
func (c *Call) Kind() string { return c.Op.Op }

// IsQuery reports whether the call only reads, so that it can be sent twice.
func (c *Call) IsQuery() bool { return c.Kind() == Home || target.IsQuery(&c.Op) }

// IsChange reports whether the call may change something.
func (c *Call) IsChange() bool { return c.Kind() != Home && target.IsChange(&c.Op) }

// Touches reports whether it is a write that makes an empty file as touch does, with what its folder hands down.
func (c *Call) Touches() bool {
	return c.InPlace && c.IfDigest == protocol.Absent && c.Open == nil && c.From == "" && len(c.Validate) == 0
}

// StopsBatch reports whether the calls after this one are skipped.
func (c *Call) StopsBatch() bool { return c.Result.Error != nil && c.IsChange() }

// Describes reports whether the result has an Info.
func (c *Call) Describes() bool {
	switch c.Kind() {
	case protocol.OpStat, protocol.OpRead, protocol.OpWrite, protocol.OpMkdir, protocol.OpLink, protocol.OpAttrs:
		return true
	}
	return false
}

// Follows reports whether the Info in the result is of the file that a link leads to.
func (c *Call) Follows() bool {
	switch c.Kind() {
	case protocol.OpRead, protocol.OpMkdir:
		return true
	case protocol.OpLink:
		return false
	}
	return c.Follow
}

// Limited bounds a context by the call's timeout, if it has one.
func (c *Call) Limited(ctx context.Context) (context.Context, context.CancelFunc) {
	if c.Timeout <= 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, c.Patience(0))
}

// Patience is the call's timeout, or else the one given.
func (c *Call) Patience(otherwise time.Duration) time.Duration {
	if c.Timeout <= 0 {
		return otherwise
	}
	return time.Duration(min(c.Timeout, 1e9) * float64(time.Second))
}

// Spend counts memory that the result is about to take.
func (c *Call) Spend(size int) error {
	if c.Memory == nil {
		return nil
	}
	return c.Memory.Spend(size)
}

// AddEntry adds to the result of a list.
func (c *Call) AddEntry(e protocol.FileInfo) error {
	if len(c.Result.Entries) == MaxEntries {
		return TooManyEntries()
	}
	if err := c.Spend(256 + len(e.Path) + len(e.Type) + len(e.Owner) + len(e.Group) + len(e.LinkTarget) + len(e.Checksum)); err != nil {
		return err
	}
	c.Result.Entries = append(c.Result.Entries, e)
	return nil
}

// Finish ends the call, with a failure unless err is nil.
func (c *Call) Finish(err error) {
	if c.Done = true; err != nil {
		c.Result.Error = Worded(err)
	}
}

// CopyContent writes the content to w.
func (c *Call) CopyContent(w io.Writer) error {
	if c.Open == nil {
		return nil
	}
	content, err := c.Open()
	if err != nil {
		return err
	}
	defer func() { _ = content.Close() }()
	_, err = io.CopyBuffer(struct{ io.Writer }{w}, content, make([]byte, min(c.Size+1, 128<<10)))
	return err
}

// Each runs calls in order, until a change fails. An error of run ends the batch, and is not the call's result.
func Each(ctx context.Context, calls []*Call, run func(context.Context, *Call) error) error {
	for _, c := range calls {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := run(ctx, c); err != nil || c.StopsBatch() {
			return err
		}
	}
	return ctx.Err()
}

// Exactly passes on content that must have size bytes. It holds the last of them back until the
// content is known to end there, so that whoever counts bytes never takes a wrong content for whole.
func Exactly(content io.ReadCloser, size int64) io.ReadCloser { return &exact{content, size, size} }

type exact struct {
	io.ReadCloser
	size, left int64
}

func (e *exact) Read(p []byte) (int, error) {
	n, err := e.ReadCloser.Read(p)
	e.left -= int64(n)
	if e.left == 0 && err == nil && len(p) > 0 {
		var more int
		more, err = io.ReadFull(e.ReadCloser, make([]byte, 1))
		e.left -= int64(more)
	}
	switch ended := errors.Is(err, io.EOF); {
	case e.left < 0 || ended && e.left > 0:
		return 0, fmt.Errorf("the content no longer has its size of %d bytes", e.size)
	case err != nil && !ended:
		return 0, Failf(protocol.Failed, "cannot read the content: %s", err)
	}
	return n, err
}
