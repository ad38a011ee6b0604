package report

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/sdk/value"
)

// Playbook returns the format of ansible-playbook.
func Playbook(options Options) event.Format { return &playbookFormat{printer: newPrinter(options)} }

type playbookFormat struct {
	printer
	lockstep bool
	shown    *event.Task // the task whose banner came last
}

func (p *playbookFormat) Show(e event.Event, at time.Time) {
	for _, again := range p.repeats.due(e, at) {
		p.taskBanner(again.first.Task)
		p.failures().line(statusColors[again.first.Status], "failed: "+again.String())
	}
	switch e := e.(type) {
	case event.PlayStart:
		p.lockstep = e.Lockstep
		clear(p.explained)
		p.banner(strings.TrimSuffix("PLAY ["+e.Name+"]", " []") + p.checkMarker(e.Check))
	case event.NoHostsMatched:
		p.line(skipColor, "skipping: no hosts matched")
	case event.Heading:
		if p.Verbosity >= e.Verbosity {
			p.banner(strings.TrimSpace(e.Title))
		}
	case event.NoHostsLeft:
		p.banner("NO MORE HOSTS LEFT")
	case *event.Task:
		if p.lockstep && !p.HideSkipped && !p.HideOK {
			p.taskBanner(e)
		}
		if p.lockstep {
			clear(p.explained)
		}
	case event.Start:
		if p.PerHostStart {
			p.line(okColor, " [started %s: %s on %s]", map[bool]string{false: "TASK", true: "HANDLER"}[e.Task.Handler], e.Task.Name, e.Host)
		}
	case event.Output:
		p.taskBanner(e.Task)
		p.output(e)
	case event.Result:
		p.result(e)
	case event.Retry:
		text := fmt.Sprintf("FAILED - RETRYING: [%s]: %s (%d retries left).", e.Host, e.Task.Name, e.Left)
		if p.Verbosity > 1 || e.AlwaysShow {
			text += "Result was: " + p.dump(e.Data, "", e.AlwaysShow)
		}
		p.line(debugColor, "%s", text)
	case event.AsyncPoll:
		p.line(debugColor, "ASYNC POLL on %s: jid=%s started=1 finished=0", e.Host, e.Job)
	case event.AsyncDone:
		p.line(debugColor, "ASYNC %s on %s: jid=%s", map[bool]string{false: "OK", true: "FAILED"}[e.Failed], e.Host, e.Job)
	case event.Included:
		p.taskBanner(e.Task)
		text := "included: " + e.Name + " for " + strings.Join(e.Hosts, ", ")
		if value.Truthy(e.Label) {
			text += " => (item=" + value.Str(e.Label) + ")"
		}
		p.line(skipColor, "%s", text)
	case event.Recap:
		p.recap(e)
	default:
		p.aside(e)
	}
}

func (p *playbookFormat) banner(title string) {
	stars := max(max(p.Width, 79)-utf8.RuneCountInString(title), 3)
	p.line(plain, "\n%s %s", title, strings.Repeat("*", stars))
}

func (p *playbookFormat) checkMarker(check bool) string {
	if check && p.CheckMarkers {
		return " [CHECK MODE]"
	}
	return ""
}

func (p *playbookFormat) taskBanner(task *event.Task) {
	if p.shown == task || (!p.lockstep && p.shown != nil && p.shown.LooksLike(*task)) {
		return
	}
	p.shown = task
	kind := "TASK"
	if task.Handler {
		kind = "RUNNING HANDLER"
	}
	title := strings.TrimSpace(task.Name)
	if p.TaskArgs {
		title += task.Args
	}
	p.banner(kind + " [" + title + "]" + p.checkMarker(task.Check))
	if p.Verbosity > 1 {
		p.line(debugColor, "task path: %s", task.Pos)
	}
}

func (p *playbookFormat) result(r event.Result) {
	if (r.Status == event.Skipped && p.HideSkipped) || (r.Status == event.OK && p.HideOK) {
		return
	}
	if isFailure(r) && !r.Summary && p.failures().Terminal && p.repeats.absorb(r) {
		return
	}
	p.taskBanner(r.Task)
	if isFailure(r) {
		p.failure(r)
		return
	}
	isInclude := r.Task.Action == "include_tasks" || r.Task.Action == "include_role"
	if r.Status != event.Skipped && (r.Summary || isInclude) {
		return
	}
	p.diff(r.Diff)
	text := map[event.Status]string{event.OK: "ok", event.Changed: "changed", event.Skipped: "skipping"}[r.Status]
	text += ": [" + hostLabel(r) + "]"
	if r.Item {
		text += " => (item=" + value.Str(r.Label) + ")"
		if r.Status == event.Skipped {
			text += " "
		}
	}
	if r.AlwaysShow || p.Verbosity > 0 {
		data := r.Data
		if r.Status == event.Skipped && !r.Item {
			data = data.Clone()
			data.Delete("results")
		}
		text += " => " + p.dump(data, r.Task.Action, r.AlwaysShow)
	}
	p.line(statusColors[r.Status], "%s", text)
}

// failures is where they are printed.
func (p *playbookFormat) failures() Stream {
	if p.FailedToStderr {
		return p.Err
	}
	return p.Out
}

func (p *playbookFormat) failure(r event.Result) {
	out, data := p.failures(), p.dump(r.Data, r.Task.Action, r.AlwaysShow)
	pathShown := p.Verbosity > 1 || r.Task.Pos.Line == 0
	if p.PathOnFailure && !pathShown && !r.Item && !r.Summary && r.Status == event.Failed {
		p.line(debugColor, "task path: %s", taskPath(r.Task.Pos))
		pathShown = true
	}
	switch {
	case r.Item:
		out.line(errorColor, "failed: ["+hostLabel(r)+"] (item="+value.Str(r.Label)+") => "+data)
		p.explain(r, r.Explanation)
		return
	case r.Status == event.Unreachable:
		out.line(lostColor, "fatal: ["+hostLabel(r)+"]: UNREACHABLE! => "+data)
	case !r.Summary:
		out.line(errorColor, "fatal: ["+hostLabel(r)+"]: FAILED! => "+data)
	}
	switch {
	case r.Ignored && out.Terminal && r.Summary:
		p.ignoreOnce(r)
	case r.Ignored:
		p.line(skipColor, "...ignoring")
	case r.Explanation != "" || pathShown || r.Summary: // a loop's items have said where
		p.explain(r, r.Explanation)
	default:
		p.explain(r, "task path: "+r.Task.Pos.String())
	}
}

// ignoreOnce prints "...ignoring" once for a loop, as a terminal shows its failures once for all hosts.
func (p *playbookFormat) ignoreOnce(r event.Result) {
	if key := (explanation{r.Task.Pos, "...ignoring"}); !p.explained[key] {
		p.explained[key] = true
		p.Out.line(skipColor, key.text)
	}
}

func hostLabel(r event.Result) string {
	if r.Delegate == "" || r.Status == event.Skipped {
		return r.Host
	}
	return r.Host + " -> " + r.Delegate
}

func (p *playbookFormat) recap(recap event.Recap) {
	p.banner("PLAY RECAP")
	for _, t := range recap.Hosts {
		count := func(c color, label string, n int) string {
			if n == 0 {
				c = plain
			}
			return p.Out.styled(c, fmt.Sprintf("%s=%-4d", label, n))
		}
		hostColor := okColor
		if t.Failed+t.Unreachable > 0 {
			hostColor = errorColor
		} else if t.Changed > 0 {
			hostColor = changedColor
		}
		p.Out.put(fmt.Sprintf("%s : %s %s %s %s %s %s %s", p.Out.styled(hostColor, fmt.Sprintf("%-26s", t.Host)),
			count(okColor, "ok", t.OK), count(changedColor, "changed", t.Changed), count(lostColor, "unreachable", t.Unreachable),
			count(errorColor, "failed", t.Failed), count(skipColor, "skipped", t.Skipped), count(okColor, "rescued", t.Rescued),
			count(warnColor, "ignored", t.Ignored)))
	}
	p.line(plain, "\n")
	if p.CustomStats && recap.Custom.Len() > 0 {
		p.customStats(recap.Custom)
	}
	if recap.Check && p.CheckMarkers {
		p.banner("DRY RUN")
	}
}

// customStats prints those of each host, then those of the run.
func (p *playbookFormat) customStats(all *value.Dict) {
	show := func(label string, stats value.Value) {
		p.line(plain, "\t%s: %s", label, strings.ReplaceAll(indentedJSON(stats, " "), "\n", ""))
	}
	p.banner("CUSTOM STATS:")
	hosts := all.Keys()
	slices.SortFunc(hosts, func(a, b value.Value) int { return strings.Compare(value.Str(a), value.Str(b)) })
	for _, host := range hosts {
		if host != "_run" {
			show(value.Str(host), all.At(host))
		}
	}
	if stats, ok := all.Get("_run"); ok {
		p.line(plain, "\n")
		show("RUN", stats)
	}
	p.line(plain, "\n")
}
