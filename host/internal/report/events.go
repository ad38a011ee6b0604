package report

import (
	"io"
	"math"
	"time"

	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/internal/pyjson"
	"github.com/wasible/wasible/sdk/value"
)

// eventsVersion changes only if a field goes or changes its meaning. docs/output.md describes each.
const eventsVersion = 1

const timeLayout = "2006-01-02T15:04:05.000000Z"

var statusNames = map[event.Status]string{
	event.OK: "ok", event.Changed: "changed", event.Skipped: "skipped", event.Failed: "failed", event.Unreachable: "unreachable",
}

// Events is the format of --events: a line of JSON for each event, written at once.
type Events struct {
	out       io.Writer
	verbosity int
	err       error
}

// NewEvents returns the format. verbosity chooses among the notices.
func NewEvents(out io.Writer, verbosity int) *Events {
	return &Events{out: out, verbosity: verbosity}
}

// Show implements event.Format.
func (f *Events) Show(e event.Event, at time.Time) {
	if notice, ok := e.(event.Notice); f.err != nil || (ok && notice.Verbosity > f.verbosity) {
		return
	}
	kind, fields := describeEvent(e)
	if kind == "" {
		return
	}
	line := value.NewDict("v", eventsVersion, "time", at.UTC().Format(timeLayout), "type", kind)
	line.Update(value.NewDict(fields...))
	_, f.err = io.WriteString(f.out, strictJSON(line, pyjson.Options{Separators: &[2]string{",", ":"}})+"\n")
}

// Close returns the error of the write that failed, after which nothing more was written.
func (f *Events) Close() error { return f.err }

// strictJSON is in ASCII, and has strings for the numbers that only Python's JSON knows.
func strictJSON(v value.Value, options pyjson.Options) string {
	v, _ = value.Transform(v, func(leaf value.Value) (value.Value, error) {
		if n, ok := leaf.(float64); ok && (math.IsNaN(n) || math.IsInf(n, 0)) {
			return value.FormatFloat(n), nil
		}
		return leaf, nil
	})
	return dumpJSON(v, options)
}

func describeEvent(e event.Event) (kind string, fields []value.Value) {
	switch e := e.(type) {
	case event.PlayStart:
		return "play", []value.Value{"name", e.Name, "file", e.Pos.File, "line", e.Pos.Line, "hosts", e.Hosts, "check", e.Check}
	case *event.Task:
		return "task", []value.Value{
			"task", e.ID(), "name", e.Name, "action", e.Action, "file", e.Pos.File, "line", e.Pos.Line, "handler", e.Handler, "check", e.Check,
		}
	case event.Start:
		return "start", []value.Value{"task", e.Task.ID(), "host", e.Host}
	case event.Trace:
		var args value.Value
		if e.Args != nil {
			args = e.Args
		}
		return "trace", []value.Value{"task", e.Task.ID(), "host", e.Host, "args", args}
	case event.Output:
		stream := "stdout"
		if e.Stderr {
			stream = "stderr"
		}
		return "output", []value.Value{"task", e.Task.ID(), "host", e.Host, "stream", stream, "text", e.Text}
	case event.Retry:
		return "retry", []value.Value{"task", e.Task.ID(), "host", e.Host, "left", e.Left, "data", withoutInternalKeys(e.Data)}
	case event.Result:
		fields = []value.Value{
			"task", e.Task.ID(), "host", e.Host, "status", statusNames[e.Status], "ignored", e.Ignored, "rescued", e.Rescued, "check", e.Check,
			"delegate", e.Delegate, "explanation", e.Explanation, "data", withoutInternalKeys(e.Data),
		}
		if e.Item {
			return "item", append(fields, "label", e.Label)
		}
		return "result", fields
	case event.Included:
		return "include", []value.Value{"task", e.Task.ID(), "hosts", e.Hosts, "name", e.Name, "label", e.Label}
	case event.Warning:
		return "warning", []value.Value{"message", e.Message}
	case event.Notice:
		return "notice", []value.Value{"message", e.Message}
	case event.Recap:
		return "recap", []value.Value{"counts", counts(e.Hosts, "failed"), "custom", e.Custom.Clone()}
	case event.End:
		return "end", []value.Value{"exit", e.Status, "error", e.Error}
	}
	return "", nil
}

// counts gives the recap by host. Formats differ in their word for failed tasks.
func counts(tallies []event.Tally, failed string) *value.Dict {
	all := &value.Dict{}
	for _, t := range tallies {
		all.Set(t.Host, value.NewDict("ok", t.OK, "changed", t.Changed, "unreachable", t.Unreachable, failed, t.Failed,
			"skipped", t.Skipped, "rescued", t.Rescued, "ignored", t.Ignored))
	}
	return all
}
