package remote

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/wasible/wasible/sdk/protocol"
)

// enterScript defines _enter. Values reach the command by export, never through an argv.
func (tr *trip) enterScript(c *call) string {
	steps := []string{":"}
	if c.Dir != "" {
		steps = append(steps, invoke("_cd", shellPath(c.Dir)))
	}
	for _, env := range []map[string]string{tr.target.env, c.Env} {
		for _, name := range slices.Sorted(maps.Keys(env)) {
			steps = append(steps, invoke("export", name+"="+env[name]))
		}
	}
	return "_enter() { " + strings.Join(steps, " && ") + "; }"
}

func (tr *trip) execScript(c *call) string {
	script := tr.enterScript(c) + "; "
	if c.isBulk() {
		// The command may leave input unread, so the shell cannot be used again.
		// The feed runs where the task's PATH holds.
		script += `_bye=bye; _feed() { PATH=$_login_path:/usr/bin:/bin; ` + invoke("_take", number(c.size())) + "; }; "
	} else if c.size() > 0 || c.Detach != "" {
		feed, problem := c.inlineFeed()
		if problem != "" {
			return problem
		}
		script += "_feed() { " + feed + "; }; "
	}
	if c.Detach != "" {
		return script + invoke("_detach", slices.Concat([]string{shellPath(c.Detach), number(int64(math.Ceil(max(0, c.Timeout))))}, c.Argv)...)
	}
	if _, setsPath := c.Env["PATH"]; c.NoWatch && c.size() == 0 && c.Dir == "" && len(tr.target.env) == 0 && !setsPath {
		return script + invoke("_run unwatched", slices.Concat([]string{cmp.Or(c.Path, "/")}, c.Argv)...)
	}
	return script + invoke("_run "+flag(c.size() > 0), c.Argv...)
}

// receiveRun reads a command's output and fate, and enforces its timeout.
func (tr *trip) receiveRun(ctx context.Context, c *call, input *upload) error {
	if !c.isTimed() {
		return tr.receiveOutput(ctx, c, input)
	}
	target, conn, s := tr.target, tr.conn, tr.s
	interrupted := make(chan struct{})
	timer := time.AfterFunc(c.timeout(0), func() {
		defer close(interrupted)
		target.interrupt(conn, s, false)
	})
	err := tr.receiveOutput(ctx, c, input)
	if !timer.Stop() {
		<-interrupted // or it might hit the next command
		c.result.RC, c.cutOff = -9, false
		c.fail(protocol.Timeout, fmt.Sprintf("%s was stopped after %s", c.Argv[0], c.timeout(0)))
	}
	return err
}

func (tr *trip) receiveOutput(ctx context.Context, c *call, input *upload) error {
	live := feed{show: c.Live}
	for running := true; ; {
		if running {
			if err := live.follow(ctx, tr.s); err != nil {
				return err
			}
		}
		body, words, err := tr.s.section(ctx, nil)
		if err != nil {
			return err
		}
		switch strings.Join(words, " ") {
		case "ready":
			c.result.Stdout = appendOutput(c.result.Stdout, body)
			input.start(tr, c)
		case "stdout":
			c.result.Stdout, running = appendOutput(c.result.Stdout, body), false
		case "ran":
			c.setFate(string(body))
			err := tr.receiveStderr(ctx, c)
			live.finish(c.result.Stderr)
			return err
		default:
			return errGarbled
		}
	}
}

func (tr *trip) receiveStderr(ctx context.Context, c *call) (err error) {
	switch {
	case c.Detach != "":
	case tr.s.stderr == nil:
		c.result.Stderr, _, err = tr.s.section(ctx, nil)
	default:
		c.result.Stderr, _, err = tr.s.scan(ctx, &tr.s.errBuf, &tr.s.err, nil)
	}
	return err
}

// appendOutput spares a copy of what may be hundreds of megabytes.
func appendOutput(have, more []byte) []byte {
	if len(have) == 0 {
		return more
	}
	return append(have, more...)
}

// setFate interprets what _run has captured.
func (c *call) setFate(said string) {
	program := slices.Concat(c.Validate, c.Argv)[0]
	remark, verdict := "", ""
	if i := strings.LastIndex(said, " _"); i >= 0 {
		remark, verdict = said[:i], said[i+2:]
	}
	status, ran := strings.CutPrefix(verdict, "status ")
	rc, err := strconv.Atoi(status)
	switch {
	case ran && err == nil:
		const brokenPipe = 128 + 13 // of which shells say nothing
		c.result.RC = rc
		if rc > 128 && (strings.TrimSpace(remark) != "" || rc == brokenPipe) {
			c.result.RC = 128 - rc
		}
	case verdict == "noprogram 1":
		c.result.Error = complaint(": No such file or directory", program)
	case verdict == "noprogram 2":
		c.result.Error = complaint(": Permission denied", program)
	case verdict == "unready":
		c.result.Error = complaint(remark, c.Dir)
	default:
		c.cutOff = true
		c.fail(protocol.Failed, "the shell that ran "+program+" was killed, so the outcome is unknown")
	}
}
