package report

import (
	"slices"
	"strings"
	"time"

	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/sdk/value"
)

// AdHoc returns the format of the ansible command, on one line for each host if oneLine is set.
func AdHoc(options Options, oneLine bool) event.Format {
	return &adHocFormat{newPrinter(options), oneLine}
}

type adHocFormat struct {
	printer
	oneLine bool
}

var adHocStatus = map[event.Status]string{
	event.OK: "SUCCESS", event.Changed: "CHANGED", event.Skipped: "SKIPPED",
	event.Failed: "FAILED!", event.Unreachable: "UNREACHABLE!",
}

func (p *adHocFormat) Show(e event.Event, at time.Time) {
	for _, again := range p.repeats.due(e, at) {
		p.line(statusColors[again.first.Status], "%s %s", adHocStatus[again.first.Status], again)
	}
	r, ok := e.(event.Result)
	if !ok {
		p.aside(e)
		return
	}
	if r.Item || (isFailure(r) && p.Out.Terminal && p.repeats.absorb(r)) {
		return
	}
	p.diff(r.Diff)
	head, c := r.Host+" | "+adHocStatus[r.Status], statusColors[r.Status]
	isCommand := slices.Contains([]string{"command", "shell", "raw"}, r.Task.Action) && !r.Data.Has("ansible_job_id")
	switch {
	case r.Status == event.Skipped:
		p.line(c, "%s", head)
	case r.Status == event.Unreachable && p.oneLine:
		p.line(c, "%s: %s", head, text(r.Data, "msg"))
	case r.Status != event.Unreachable && isCommand:
		p.line(c, "%s", p.commandOutput(strings.TrimSuffix(head, "!"), r.Data))
	case p.oneLine:
		p.line(c, "%s => %s", head, p.dump(r.Data, r.Task.Action, false))
	default:
		p.line(c, "%s => %s", head, p.dump(r.Data, r.Task.Action, true))
	}
	if isFailure(r) {
		p.explain(r, r.Explanation)
	}
}

func (p *adHocFormat) commandOutput(head string, data *value.Dict) string {
	rc := "-1"
	if data.Has("rc") {
		rc = value.Str(data.At("rc"))
	}
	head += " | rc=" + rc
	if !p.oneLine {
		return head + " >>\n" + text(data, "stdout") + text(data, "stderr") + text(data, "msg") + "\n"
	}
	escape := strings.NewReplacer("\n", `\n`, "\r", `\r`).Replace
	head += " | (stdout) " + escape(text(data, "stdout"))
	if stderr := text(data, "stderr"); stderr != "" {
		head += " (stderr) " + escape(stderr)
	}
	return head
}

// text returns one of data's values as text, or "" if it is missing.
func text(data *value.Dict, key string) string {
	if v := data.At(key); v != nil {
		return value.Str(v)
	}
	return ""
}
