package fallback

import (
	"context"
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"io"
	"slices"
	"strconv"
	"time"

	"github.com/wasible/wasible/host/internal/operation"
	"github.com/wasible/wasible/host/internal/remote/shell"
	"github.com/wasible/wasible/sdk/protocol"
)

// linger is how long a command that has ended must be quiet, if something that it left behind holds its output open.
const linger = 1500 * time.Millisecond

// answer is the reading of what one script prints.
type answer struct {
	task      *Task
	sh        *session
	call      *operation.Call
	giveUp    context.CancelCauseFunc
	isSent    bool // the content
	isRunning bool // a command
}

// contentError is content that the controller could not read.
type contentError struct{ error }

func (a *answer) read(ctx context.Context) (said string, _ error) {
	c := a.call
	for {
		body, words, err := a.section(ctx)
		switch words = append(words, "", ""); {
		case err != nil, words[0] == "":
		case words[0] == "end":
			if words[2] == "deaf" {
				a.task.leave()
			}
			if failed := failure(c, words[1], string(body)); failed != nil && c.Result.Error == nil {
				c.Finish(failed)
			}
			return said + string(body), nil
		case words[0] == "run":
			if goesOn, err := a.follow(ctx); !goesOn {
				return "", err
			}
		case words[0] == "held":
			said = string(body)
		default:
			err = a.take(ctx, words, string(body))
		}
		if err != nil {
			return "", err
		}
	}
}

// section counts the text of a list or a glob as it comes, since that has no bound of its own.
func (a *answer) section(ctx context.Context) (body []byte, words []string, err error) {
	if kind := a.call.Kind(); kind != protocol.OpList && kind != protocol.OpGlob {
		return a.sh.Section(ctx)
	}
	all := &counted{Call: a.call}
	words, err = a.sh.Pass(ctx, shell.Flow{Out: all})
	return all.data, words, err
}

type counted struct {
	*operation.Call
	data []byte
}

func (c *counted) Write(p []byte) (int, error) {
	if err := c.Spend(len(p)); err != nil {
		return 0, err
	}
	c.data = append(c.data, p...)
	return len(p), nil
}

func (a *answer) take(ctx context.Context, words []string, body string) error {
	c := a.call
	switch program := slices.Concat(c.Argv, []string{""})[0]; words[0] {
	case "ready":
		a.sendContent()
	case "look":
		return describe(c, body, words[1])
	case "backup":
		c.Result.Backup = callersPath(body, c.Path)
	case "unready":
		c.Finish(complaint(body, c.Dir))
	case "noprogram":
		c.Finish(complaint(map[string]string{"1": ": No such file or directory", "2": ": Permission denied"}[words[1]], program))
	case "data":
		return a.readData(ctx)
	case "tree":
		records, _, err := a.section(ctx)
		if err != nil {
			return err
		}
		return setEntries(c, string(records))
	default:
		return shell.ErrGarbled
	}
	return nil
}

func (a *answer) readData(ctx context.Context) error {
	c, hash := a.call, sha1.New()
	seen := &counter{Writer: io.MultiWriter(c.Out, hash)}
	_, err := a.sh.Pass(ctx, shell.Flow{Out: seen})
	c.Result.Digest = hex.EncodeToString(hash.Sum(nil))
	if info := c.Result.Info; info != nil {
		if c.Offset > 0 || c.Limit > 0 && seen.n >= c.Limit {
			c.Result.Digest = info.Checksum
		}
		if c.Checksum == "" {
			info.Checksum = ""
		}
	}
	return err
}

type counter struct {
	io.Writer
	n   int64
	err error
}

func (c *counter) Write(p []byte) (n int, _ error) {
	n, c.err = c.Writer.Write(p)
	c.n += int64(n)
	return n, c.err
}

func (a *answer) sendContent() {
	if a.isSent {
		return
	}
	a.isSent = true
	go func() {
		stdin := &counter{Writer: a.sh.Stdin}
		if err := a.call.CopyContent(stdin); err != nil && stdin.err == nil {
			a.giveUp(contentError{err})
		}
	}()
}

// follow reads a command's output and fate. It reports whether the script goes on.
func (a *answer) follow(ctx context.Context) (goesOn bool, _ error) {
	c := a.call
	a.isRunning = true
	flow, hasPinged := shell.Flow{Out: c.Out, Err: c.Err}, false
	for {
		words, err := a.sh.Pass(ctx, flow)
		switch words = append(words, "", "", ""); {
		case errors.Is(err, shell.ErrQuiet) && !hasPinged:
			// The quiet may be the link's, and not the command's.
			if hasPinged, flow.Patience = true, 100*time.Millisecond; a.task.host.Ping(ctx) != nil {
				return false, shell.ErrEnded
			}
		case errors.Is(err, shell.ErrQuiet):
			a.lastWords(ctx)
			a.task.drop()
			return false, nil
		case err != nil:
			return false, err
		case words[0] == "ready":
			a.sendContent()
		case words[0] == "status":
			if c.Result.RC, err = strconv.Atoi(words[1]); err != nil {
				return false, shell.ErrEnded // what was to report it has been killed
			} else if c.Result.RC > 128 && words[2] == "signal" {
				c.Result.RC = 128 - c.Result.RC
			}
			flow.Patience = linger
		case words[0] == "ran" && flow.Patience > 0:
			a.isRunning = false
			rest := shell.Flow{Err: c.Err, UntilErr: true}
			if a.sh.isJoined {
				rest = shell.Flow{Out: c.Err}
			}
			_, err := a.sh.Pass(ctx, rest)
			return err == nil, err
		default:
			return false, shell.ErrEnded
		}
	}
}

// lastWords passes on what a command has printed before it was given up.
func (a *answer) lastWords(ctx context.Context) {
	a.sh.Drain(ctx, 50*time.Millisecond)
	stdout, stderr := a.sh.Unread()
	_, _ = a.call.Out.Write(stdout)
	_, _ = a.call.Err.Write(stderr)
}
