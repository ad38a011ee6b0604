package engine

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/host/internal/source"
	"github.com/wasible/wasible/sdk/value"
)

// debugPrompt is one stop of the run. Its owner holds Engine.asking.
type debugPrompt struct {
	*step
	host   *host
	hosts  []*member // that are about to run the task
	result *outcome  // nil before the task
	args   *value.Dict
	vars   map[*host]*value.Dict
	// said goes in front of the next question, and so into no log or report.
	said strings.Builder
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

const debuggerHelp = `p EXPRESSION              show a Jinja expression; task, task.args, task_vars, host and result are known too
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

// opensPrompt picks the answers to --step that are for the debugger. Any other means no.
var opensPrompt = regexp.MustCompile(`^(?:(?:d|debug|h|help|\?|w|where|q|quit)$|(?:p|pprint|set|del|host) |task[._])`)

// patience is how long a run that nobody said they would attend waits for a line on standard input.
const patience = 2 * time.Second

// askOperator gives up when the run is interrupted. Other hosts' events wait until there is an answer.
func (e *Engine) askOperator(ctx context.Context, ask func(context.Context, string) (string, error), question string) (string, error) {
	if e.isUnattended() {
		var cancel func()
		ctx, cancel = context.WithTimeout(ctx, patience)
		defer cancel()
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	return ask(ctx, question)
}

func (e *Engine) isUnattended() bool { return e.options.Ask == nil && !e.debugger.attended }

func (p *debugPrompt) say(lines ...string) {
	for _, line := range lines {
		p.said.WriteString(line + "\n")
	}
}

// introduce says why the run has stopped.
func (p *debugPrompt) introduce(reason string) {
	d := &p.debugger
	if delete(d.following, p.host); p.lockstep {
		clear(d.following)
	}
	if p.result != nil {
		p.sayResult()
	} else if reason != "" {
		if len(p.hosts) > 1 {
			reason += fmt.Sprintf(", on %d hosts", len(p.hosts))
		}
		p.say("", reason+":")
		p.sayWhere(context.Background())
	}
	if !d.opened.Swap(true) && p.options.Ask != nil {
		p.say("Type h for help.")
	}
}

func (p *debugPrompt) sayResult() {
	part := p.faultyPart()
	words := map[event.Status]string{
		event.OK: "is ok", event.Changed: "has changed", event.Skipped: "was skipped", event.Failed: "has failed", event.Unreachable: "is unreachable",
	}
	text := "Stopped: " + p.host.name + " " + words[p.result.status()]
	if message := part.shown().At("msg"); message != nil && part.explanation != "" {
		text += ": " + firstLine(value.Str(p.secrets.set.Value(message)))
	}
	if p.say(text); part.explanation != "" {
		p.say(part.explanation)
	}
}

// faultyPart is the first item that failed, or else the result itself.
func (p *debugPrompt) faultyPart() *outcome {
	for _, part := range p.result.parts() {
		if status := part.status(); status == event.Failed || status == event.Unreachable {
			return part
		}
	}
	return p.result
}

func (p *debugPrompt) sayWhere(ctx context.Context) {
	x := p.explainer()
	if c, err := p.call(ctx); err != nil || c.isNoLog() {
		p.say(source.Place(p.task.Pos))
	} else {
		c.hideSecretOptions()
		p.say(x.Excerpt(source.Spot{Pos: p.task.Pos})...)
	}
	p.say(x.Origins(p.task.Origins())...)
}

// converse takes commands, starting with line, until one lets the run go on.
func (p *debugPrompt) converse(ctx context.Context, line string) move {
	for {
		if next := p.obey(ctx, strings.TrimSpace(line)); next == quit {
			p.abort(errQuit)
			return quit
		} else if next != stay {
			return next
		}
		question := fmt.Sprintf("%s[%s] TASK: %s (debug)> ", &p.said, p.host.name, p.banner.Name)
		p.said.Reset()
		var err error
		line, err = p.askOperator(ctx, p.options.AskDebugger, source.Printable(p.secrets.redact(question)))
		if err != nil && ctx.Err() == nil && p.isUnattended() {
			p.debugger.detached.Store(true)
			p.warn("The debugger has no terminal and got no answer, so the run goes on without it")
			return proceed
		} else if err != nil {
			line = "quit"
		}
	}
}

func (p *debugPrompt) obey(ctx context.Context, line string) move {
	switch line {
	case "", "d", "debug":
	case "u", "update_task": // a task is always rendered afresh
	case "h", "help", "?":
		p.say(debuggerHelp)
	case "w", "where":
		p.sayWhere(ctx)
	case "c", "continue":
		return proceed
	case "s", "step", "y", "yes":
		p.debugger.following[p.host] = true
		return advance
	case "r", "redo":
		return redo
	case "detach":
		p.debugger.detached.Store(true)
		return proceed
	case "q", "quit", "exit":
		return quit
	case "skip":
		if p.result == nil {
			p.debugger.following[p.host] = true
			return skip
		}
		p.say("The task has run already.")
	default:
		if err := p.perform(ctx, line); err != nil {
			p.say("*** " + err.Error())
		}
	}
	return stay
}

func (p *debugPrompt) turnTo(name string) error {
	i := slices.IndexFunc(p.hosts, func(m *member) bool { return m.name == name })
	if i < 0 {
		return fmt.Errorf("%s is not waiting at this prompt", name)
	}
	p.host = p.hosts[i].host
	return nil
}
