// Package report holds the text formats of a run. Each is an event.Format, and gets events whose secrets are already masked.
//
//   - Ansible's callbacks: playbook.go (default, yaml and debug), adhoc.go (minimal and oneline), json.go, junit.go,
//     profile.go (profile_tasks) and tree.go.
//   - callback.go: what callback plugins display.
//   - Files: events.go (--events) and log.go (log_path).
//   - For a terminal only: progress.go (the line at the foot) and repeats.go (one message for the same failure on many hosts).
//   - Shared by these: printer.go, dump.go (a result's data as JSON or YAML), diff.go, hunks.go and style.go.
package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/sdk/value"
)

// Stream is where a format prints.
type Stream struct {
	io.Writer
	// Terminal says that a person is reading.
	Terminal bool
	Palette  Palette
}

// Options are the settings that the formats share.
type Options struct {
	Out, Err    Stream
	Verbosity   int
	Width       int // of banners
	DiffContext int
	Results     ResultStyle

	HideSkipped, HideOK bool
	FailedToStderr      bool
	CheckMarkers        bool
	CustomStats         bool
	TaskArgs            bool
	PerHostStart        bool
	PathOnFailure       bool
}

type printer struct {
	Options
	warned    map[string]bool
	explained map[explanation]bool
	repeats   repeats
}

type explanation struct {
	task value.Pos
	text string
}

func newPrinter(options Options) printer {
	return printer{Options: options, warned: map[string]bool{}, explained: map[explanation]bool{}}
}

// styled is the one way out for a format's text. A pipe or a log gets it harmless too, since tee, a pager or a CI page shows it later.
func (s Stream) styled(c color, text string) string { return s.Palette.paint(c, Harmless(text)) }

// put drops write errors, as a run must not stop half way. The owner of the writer reports them at the end.
func (s Stream) put(styled string) { _, _ = io.WriteString(s.Writer, styled+"\n") }

func (s Stream) line(c color, text string) { s.put(s.styled(c, strings.TrimSuffix(text, "\n"))) }

func (p *printer) line(c color, format string, args ...any) {
	p.Out.line(c, fmt.Sprintf(format, args...))
}

// aside prints the events that look the same in every format.
func (p *printer) aside(e event.Event) {
	switch e := e.(type) {
	case event.Warning:
		p.warn(e.Message)
	case event.Notice:
		if e.Verbosity == 0 {
			p.Out.line(plain, e.Message)
		} else if p.Verbosity >= e.Verbosity {
			p.Out.line(verboseColor, e.Message)
		}
	case event.Output:
		p.output(e)
	case event.Trace:
		p.trace(e)
	}
}

func (p *printer) warn(message string) {
	if !p.warned[message] {
		p.warned[message] = true
		p.Err.line(warnColor, "[WARNING]: "+message)
	}
}

func (p *printer) trace(e event.Trace) {
	place, args := taskPath(e.Task.Pos), "(hidden by no_log)"
	if place != "" {
		place += ": "
	}
	if e.Args != nil {
		args = toJSON(e.Args, false)
	}
	p.Err.line(debugColor, fmt.Sprintf("TRACE %s[%s] %s %s", place, e.Host, e.Task.Action, args))
}

// output prints what a command has printed, with its host before each line. Only a command's last line, or a very long one, lacks its line break.
func (p *printer) output(e event.Output) {
	mark := " | "
	if e.Stderr {
		mark = " ! "
	}
	var lines []string
	for line := range strings.Lines(e.Text) {
		// A progress meter redraws itself after a carriage return. Each drawing gets its own line.
		states := strings.FieldsFunc(line, func(r rune) bool { return r == '\r' || r == '\n' })
		if len(states) == 0 && strings.HasSuffix(line, "\n") {
			states = []string{""}
		}
		for _, state := range states {
			lines = append(lines, p.Out.styled(verboseColor, e.Host+mark)+p.Out.styled(plain, state))
		}
	}
	if lines != nil {
		p.Out.put(strings.Join(lines, "\n"))
	}
}

// explain says where a failure comes from, once for each task. That goes to stderr, so that what is piped stays as Ansible prints it.
func (p *printer) explain(r event.Result, text string) {
	if key := (explanation{r.Task.Pos, text}); text != "" && !r.Ignored && !p.explained[key] {
		p.explained[key] = true
		p.Err.line(plain, text)
	}
}

func isFailure(r event.Result) bool { return r.Status == event.Failed || r.Status == event.Unreachable }
