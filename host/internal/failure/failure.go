// Package failure says where a failure comes from, in lines for people: the place in the task,
// the variables that led to the fault, and the includes that led to the task.
//
//   - failure.go: the Explainer, which picks one of the two kinds of explanation below.
//   - blame.go: a failure that is put down to an option or keyword.
//   - trail.go: a failure of a template, followed through the variables that it uses.
//   - locate.go: finding the place of a template's text in the task or file that holds it.
package failure

import (
	"strings"
	"sync"

	"github.com/wasible/wasible/host/internal/source"
	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

// Explainer words failures. Hosts mostly fail alike, so it remembers what it has said.
type Explainer struct {
	files source.Files

	mu   sync.Mutex
	said map[explained]string
}

// explained stands for an explanation: a task, and everything else that went into it.
type explained struct {
	task  *playbook.Task
	cause string
}

// NewExplainer returns one that masks secrets in the lines that it quotes.
func NewExplainer(redact func(string) string) *Explainer {
	return &Explainer{files: source.Files{Redact: redact}}
}

// Failure is a task that has failed on a host.
type Failure struct {
	Task  *playbook.Task
	Scope *vars.Scope
	// Err is the cause, if it is known. Blame counts if that is not a template's error.
	Err   error
	Blame Blame
	// PlaceOnly keeps the task's text out of the explanation.
	PlaceOnly bool
	// BeforeQuoting is called before any of that text is shown.
	BeforeQuoting func()
}

// Explain returns plain text that does not name the host.
func (x *Explainer) Explain(f Failure) string {
	var key string
	var describe func() []string
	switch trail := f.Scope.Trail(f.Err); {
	case f.PlaceOnly:
		describe = func() []string { return []string{source.Place(f.Task.Pos)} }
	case len(trail) > 1 || trail[0].Template != nil:
		key, describe = trailKey(trail), func() []string { return x.describeTrail(f.Task, f.Scope, trail) }
	default:
		at := f.Blame.locate(f.Task)
		key, describe = at.key(), func() []string { return x.describeCulprit(at) }
	}
	return x.once(explained{f.Task, key}, func() string {
		f.BeforeQuoting()
		return strings.Join(append(describe(), x.files.Origins(f.Task.Origins())...), "\n")
	})
}

func (x *Explainer) once(key explained, work func() string) string {
	const kept = 1000
	x.mu.Lock()
	text, known := x.said[key]
	x.mu.Unlock()
	if known {
		return text
	}
	text = work()
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.said == nil || len(x.said) >= kept {
		x.said = map[explained]string{}
	}
	x.said[key] = text
	return text
}

// Forget is for when a file may have been mended.
func (x *Explainer) Forget() {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.said = nil
}

// Where shows the line of a task at pos, unless placeOnly is set, and the includes that led to it.
func (x *Explainer) Where(task *playbook.Task, pos value.Pos, placeOnly bool) []string {
	lines := []string{source.Place(task.Pos)}
	if !placeOnly {
		lines = x.files.Excerpt(source.Spot{Pos: pos})
	}
	return append(lines, x.files.Origins(task.Origins())...)
}

// Causes follows the error of an expression that stands in no file. quiet leaves out the variables' definitions.
func (x *Explainer) Causes(scope *vars.Scope, err error, quiet bool) (lines []string) {
	trail := scope.Trail(err)
	if !quiet {
		lines = x.describeLinks(nil, trail, 1)
	}
	return append(lines, advise(scope, trail)...)
}

// IsVaulted reports whether a file is a vault, whose lines are never shown.
func (x *Explainer) IsVaulted(path string) bool { return x.files.IsVaulted(path) }

// FirstLine is as much of a text as fits in a sentence.
func FirstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return line
}
