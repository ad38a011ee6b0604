package debugger

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/host/internal/failure"
	"github.com/wasible/wasible/host/internal/scope"
	"github.com/wasible/wasible/host/internal/source"
	"github.com/wasible/wasible/host/internal/task"
	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/sdk/value"
)

// session is one stop of the run. Its owner has engaged the operator.
type session struct {
	debugger *Debugger
	step     *task.Step
	host     *scope.Host   // that the commands are about
	waiting  []*scope.Host // that are about to run the task
	result   *task.Result  // nil before the task
	args     *value.Dict
	vars     map[*scope.Host]*value.Dict
	// said goes in front of the next question, and so into no log or report.
	said strings.Builder
}

func (s *session) editsFor(h *scope.Host) task.Edits {
	return task.Edits{Args: s.args, Vars: s.vars[h]}
}

// move is how the run goes on from a prompt.
type move int

const (
	stay move = iota
	proceed
	advance
	redo
	skip
	quit
)

const help = `p EXPRESSION              show a Jinja expression; task, task.args, task_vars, host and result are known too
task.args['NAME'] = EXPR  change an argument; del task.args['NAME'] drops one
task_vars['NAME'] = EXPR  change a variable for this task
set NAME = EXPR           change a variable on this host for the rest of the run
w, where                  show the task's line and the includes that led to it
host NAME                 before a task: turn to another of its hosts
r, redo                   run the task again; before a task: run it, and stop after it
s, step                   go on, and stop at the next task, or if this one fails
skip                      before a task: leave it out
c, continue               go on to the next stop
detach                    go on, and stop no more
q, quit                   end the run`

// patience is how long a run that nobody said they would attend waits for a line on standard input.
const patience = 2 * time.Second

// askCommand gives up when the run is interrupted.
func (d *Debugger) askCommand(ctx context.Context, question string) (string, error) {
	if d.isUnattended() {
		var cancel func()
		ctx, cancel = context.WithTimeout(ctx, patience)
		defer cancel()
	}
	return d.options.AskCommand(ctx, source.Printable(d.parts.Secrets.Text(question)))
}

func (d *Debugger) isUnattended() bool { return !d.parts.Operator.HasTerminal() && !d.wasAskedFor() }

func (s *session) say(lines ...string) {
	for _, line := range lines {
		s.said.WriteString(line + "\n")
	}
}

// introduce says why the run has stopped.
func (s *session) introduce(reason string) {
	d := s.debugger
	delete(d.following, s.host)
	if s.step.Lockstep {
		clear(d.following)
	}
	if s.result != nil {
		s.sayResult()
	} else if reason != "" {
		if len(s.waiting) > 1 {
			reason += fmt.Sprintf(", on %d hosts", len(s.waiting))
		}
		s.say("", reason+":")
		s.sayWhere(context.Background())
	}
	wasOpened := d.opened.Swap(true)
	if !wasOpened && d.parts.Operator.HasTerminal() {
		s.say("Type h for help.")
	}
}

func (s *session) sayResult() {
	part := s.faultyPart()
	words := map[event.Status]string{
		event.OK: "is ok", event.Changed: "has changed", event.Skipped: "was skipped", event.Failed: "has failed", event.Unreachable: "is unreachable",
	}
	text := "Stopped: " + s.host.Name + " " + words[s.result.Status()]
	if message := part.Shown().At("msg"); message != nil && part.Explanation != "" {
		text += ": " + failure.FirstLine(value.Str(s.debugger.parts.Secrets.Value(message)))
	}
	s.say(text)
	if part.Explanation != "" {
		s.say(part.Explanation)
	}
}

// faultyPart is the first item that failed, or else the result itself.
func (s *session) faultyPart() *task.Result {
	for _, part := range s.result.Parts() {
		if part.IsBad() {
			return part
		}
	}
	return s.result
}

func (s *session) sayWhere(ctx context.Context) {
	c, err := s.call(ctx)
	placeOnly := err != nil || c.IsNoLog()
	if !placeOnly {
		c.HideSecretOptions()
	}
	s.say(s.debugger.parts.Explainer.Where(s.step.Source, s.step.Source.Pos, placeOnly)...)
}

// converse takes commands, starting with line, until one lets the run go on.
func (s *session) converse(ctx context.Context, line string) move {
	for {
		if next := s.obey(ctx, strings.TrimSpace(line)); next == quit {
			s.debugger.parts.Abort(diag.ErrInterrupted)
			return quit
		} else if next != stay {
			return next
		}
		question := fmt.Sprintf("%s[%s] TASK: %s (debug)> ", &s.said, s.host.Name, s.step.Banner.Name)
		s.said.Reset()
		var err error
		line, err = s.debugger.askCommand(ctx, question)
		if err != nil && ctx.Err() == nil && s.debugger.isUnattended() {
			s.debugger.detached.Store(true)
			s.debugger.warn("The debugger has no terminal and got no answer, so the run goes on without it")
			return proceed
		} else if err != nil {
			line = "quit"
		}
	}
}

func (s *session) obey(ctx context.Context, line string) move {
	switch line {
	case "", "d", "debug":
	case "u", "update_task": // a task is always rendered afresh
	case "h", "help", "?":
		s.say(help)
	case "w", "where":
		s.sayWhere(ctx)
	case "c", "continue":
		return proceed
	case "s", "step", "y", "yes":
		s.debugger.following[s.host] = true
		return advance
	case "r", "redo":
		return redo
	case "detach":
		s.debugger.detached.Store(true)
		return proceed
	case "q", "quit", "exit":
		return quit
	case "skip":
		if s.result == nil {
			s.debugger.following[s.host] = true
			return skip
		}
		s.say("The task has run already.")
	default:
		if err := s.perform(ctx, line); err != nil {
			s.say("*** " + err.Error())
		}
	}
	return stay
}

func (s *session) turnTo(name string) error {
	i := slices.IndexFunc(s.waiting, func(h *scope.Host) bool { return h.Name == name })
	if i < 0 {
		return fmt.Errorf("%s is not waiting at this prompt", name)
	}
	s.host = s.waiting[i]
	return nil
}
