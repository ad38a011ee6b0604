package remote

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/wasible/wasible/host/internal/profile"
	"github.com/wasible/wasible/host/internal/target"
	"github.com/wasible/wasible/sdk/protocol"
)

var (
	errStale   = errors.New("the shell is out of date")
	errRetired = errors.New("the shell has retired")
)

// A group's calls share the programs that describe their files. It is one
// command to the shell, which holds all of it in memory.
const (
	maxGroupCalls = 128
	maxGroupBytes = 1 << 20
	maxGroupPaths = 64 << 10
)

const scriptStart = "_bad=\n"

var writers = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, 32<<10) }}

// trip is one script sent to a shell, and the reading of its answer.
type trip struct {
	target *Target
	conn   *connection // the sender may still be running when the Target has let go of these
	s      *shell
	done   int // calls that have their result

	staged []*call // written to the staging folder that is open, if one is
}

// trip runs calls until a change fails or the shell retires, and says how many it ran.
func (t *Target) trip(ctx context.Context, calls []*call) (int, error) {
	for {
		if err := t.ready(ctx); err != nil {
			return 0, err
		}
		tr := &trip{target: t, conn: t.conn, s: t.shell}
		unlock, err := t.login.machine.lockFor(ctx, calls)
		if err != nil {
			return 0, err
		}
		err = tr.run(ctx, calls)
		unlock()
		tr.failUncommitted()
		if errors.Is(err, errStale) {
			t.shell.exit()
			t.dropShell()
			continue
		}
		t.begun = true
		if slices.ContainsFunc(calls, (*call).isChange) {
			t.login.machine.changes.Add(1)
		}
		if err != nil {
			return tr.abandon(ctx, calls, err)
		}
		return tr.done, nil
	}
}

func (tr *trip) run(ctx context.Context, calls []*call) error {
	profile.CountTrip(ctx)
	changes := tr.target.login.machine.changes.Load()
	checkFresh := !tr.target.begun && tr.s.checkedAt != changes
	groups := groupCalls(calls)
	sent := make(chan struct{})
	go func() {
		defer close(sent)
		tr.send(groups, checkFresh)
	}()
	err := tr.receive(ctx, groups)
	if err == nil {
		// After a failed change the shell is still skipping the rest.
		select {
		case <-sent:
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	if checkFresh {
		tr.s.checkedAt = changes
	}
	return err
}

// abandon gives up a shell in the middle of a script, and works out whom to blame.
func (tr *trip) abandon(ctx context.Context, calls []*call, cause error) (int, error) {
	stopped := errors.Is(cause, errRetired)
	if !stopped && !errors.Is(cause, errShellEnded) && tr.conn.lost() == nil {
		// Closed first, the shell dies of its next mark instead of going on with the batch.
		tr.s.close()
		stopped = tr.target.interrupt(tr.conn, tr.s, true) && ctx.Err() != nil
	}
	for _, c := range calls[tr.done:] {
		c.cutOff = !stopped
	}
	tr.target.dropShell()
	switch {
	case errors.Is(cause, errRetired):
		return tr.done, nil
	case ctx.Err() != nil:
		return 0, ctx.Err()
	}
	if lost := tr.conn.probe(ctx); lost != nil {
		return 0, target.Lost(tr.target.login.endpoint.Transport(), lost)
	}
	// Whatever was queued may have run, or not: none of it is sent again.
	for _, c := range calls[tr.done:] {
		c.fail(protocol.Failed, cause.Error())
	}
	return len(calls), nil
}

// groupCalls puts together runs of queries, and runs of writes to different files.
func groupCalls(calls []*call) (groups [][]*call) {
	start, content, paths := 0, int64(0), 0
	for i, c := range calls {
		group := calls[start:i]
		joins := len(group) < maxGroupCalls && content < maxGroupBytes && paths < maxGroupPaths
		if joins && len(group) > 0 {
			joins = c.isQuery() && group[0].isQuery() || !slices.ContainsFunc(group, func(other *call) bool {
				return !c.isPlainWrite() || !other.isPlainWrite() || other.Path == c.Path
			})
		}
		if !joins {
			groups = append(groups, group)
			start, content, paths = i, 0, 0
		}
		content, paths = content+c.size(), paths+len(c.Path)
	}
	return append(groups, calls[start:])
}

func (c *call) isPlainWrite() bool {
	return c.is(protocol.OpWrite) && !c.isBulk() && len(c.Validate) == 0
}

// send writes the script. Each group is in braces, so that a shell whose input
// is cut short finds a syntax error instead of half a command.
func (tr *trip) send(groups [][]*call, checkFresh bool) {
	w := writers.Get().(*bufio.Writer)
	w.Reset(tr.s.stdin)
	defer writers.Put(w)
	defer w.Reset(nil)
	script := scriptStart
	if checkFresh {
		script += "_fresh\n"
	}
	_, err := w.WriteString(script)
	for _, group := range groups {
		if err == nil {
			_, err = w.WriteString("{ [ \"$_bad\" ] || {\n" + tr.groupScript(group) + "} }\n")
		}
	}
	_ = w.Flush() // a shell that takes no input shows itself to the reader
}

func (tr *trip) groupScript(group []*call) string {
	look := lookScript(group)
	var script []byte
	if group[0].isQuery() {
		script = append(script, look...)
		for _, c := range group {
			if !c.is(protocol.OpStat) {
				script = fmt.Appendf(script, "%s; _end\n", tr.queryScript(c))
			}
		}
		return string(script)
	}
	for i, change := range tr.changeScripts(group) {
		end := "_end"
		if group[i].isChange() {
			end = "_end 1"
		}
		if i == 0 {
			script = fmt.Appendf(script, "%s; %s\n", change, end)
		} else {
			script = fmt.Appendf(script, "[ \"$_bad\" ] || { %s; %s; }\n", change, end)
		}
	}
	return string(append(script, look...))
}

func (tr *trip) receive(ctx context.Context, groups [][]*call) error {
	for _, group := range groups {
		if group[0].isQuery() {
			if err := tr.receiveQueries(ctx, group); err != nil {
				return err
			}
			continue
		}
		ran := 0
		for ran < len(group) && (ran == 0 || !group[ran-1].stopsBatch()) {
			err := tr.receiveOne(ctx, group[ran])
			if err == nil || errors.Is(err, errRetired) {
				ran++
				tr.done++
			}
			if err != nil {
				return err
			}
		}
		if err := tr.receiveLook(ctx, group, ran); err != nil || group[ran-1].stopsBatch() {
			return err
		}
	}
	return nil
}

func (tr *trip) receiveQueries(ctx context.Context, group []*call) error {
	for _, c := range group {
		*c.result = protocol.Result{} // this may be a second try
	}
	if err := tr.receiveLook(ctx, group, len(group)); err != nil {
		return err
	}
	for _, c := range group {
		if !c.is(protocol.OpStat) {
			if err := tr.receiveOne(ctx, c); errors.Is(err, errRetired) {
				return errGarbled // no query ends a shell
			} else if err != nil {
				return err
			}
		}
		tr.done++
	}
	return nil
}

// section is the shell's, but recognises a shell that declines the script.
func (tr *trip) section(ctx context.Context) ([]byte, []string, error) {
	body, words, err := tr.s.section(ctx, nil)
	if err == nil && slices.Equal(words, []string{"stale"}) {
		// A shell that was never asked would be opened again for ever.
		err = errStale
		if tr.target.begun || tr.s.checkedAt == tr.target.login.machine.changes.Load() {
			err = errGarbled
		}
	}
	return body, words, err
}

// receiveOne reads the sections of one operation, up to its end mark.
func (tr *trip) receiveOne(ctx context.Context, c *call) error {
	var upload upload
	if tr.staged != nil {
		tr.staged = append(tr.staged, c)
	}
	for {
		body, words, err := tr.section(ctx)
		switch {
		case err != nil:
			return upload.explain(err)
		case len(words) == 0:
		case words[0] == "ready" && c.isBulk():
			upload.start(tr, c)
		case words[0] == "staged" && c.isBulk():
			err = tr.offerSFTP(ctx, c, string(body))
		case words[0] == "data":
			err = tr.receiveData(ctx, c)
		case words[0] == "run":
			err = upload.explain(tr.receiveRun(ctx, c, &upload))
		case words[0] == "staging":
			tr.staged = []*call{c}
		case words[0] == "landed":
			tr.staged = nil
		case words[0] == "backup":
			c.result.Backup = callersPath(string(body), c.Path)
		case words[0] == "end" && len(words) > 1:
			return upload.explain(tr.finish(ctx, c, body, words[1:]))
		default:
			err = errGarbled
		}
		if err != nil {
			return err
		}
	}
}

// finish takes in an operation's last section and the words of its end mark.
func (tr *trip) finish(ctx context.Context, c *call, body []byte, words []string) error {
	switch status := words[0]; {
	case c.result.Error != nil:
	case status == "ok":
		tr.accept(c, body)
	case status == protocol.Conflict:
		c.fail(status, fmt.Sprintf("'%s' has changed since it was read", c.Path))
	case status == protocol.Rejected:
		c.fail(status, "failed to validate")
	default:
		c.result.Error = complaint(string(body), c.subject(body))
	}
	if len(words) == 1 {
		return nil
	}
	if c.is(protocol.OpExec) && c.Detach == "" {
		// Like Ansible, give what the command left behind a second to finish printing.
		tr.s.drain(ctx, time.Second)
		c.result.Stdout = append(append(c.result.Stdout, body...), tr.s.outBuf...)
		c.result.Stderr = append(c.result.Stderr, tr.s.errBuf...)
	}
	return errRetired
}
