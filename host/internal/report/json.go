package report

import (
	"strconv"
	"strings"
	"time"

	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/internal/pyjson"
	"github.com/wasible/wasible/sdk/value"
)

// JSON returns the format of the json callback: one document at the end of each playbook.
// All else goes to stderr, so that the document can be parsed.
func JSON(options Options, indent int) event.Format {
	out := options.Out
	options.Out = options.Err
	return &jsonFormat{
		printer: newPrinter(options), out: out, indent: strings.Repeat(" ", max(indent, 0)),
		plays: value.NewList(), tasks: map[*event.Task]jsonTask{}, items: map[string][]value.Value{},
	}
}

type jsonFormat struct {
	printer
	out    Stream
	indent string

	plays, playTasks *value.List
	playDuration     *value.Dict
	tasks            map[*event.Task]jsonTask
	items            map[string][]value.Value // of the loop that each host is in
}

type jsonTask struct{ hosts, duration *value.Dict }

func (f *jsonFormat) Show(e event.Event, at time.Time) {
	now := at.UTC().Format(timeLayout)
	switch e := e.(type) {
	case event.PlayStart:
		f.playTasks, f.playDuration = value.NewList(), value.NewDict("start", now)
		play := jsonHead(e.Name, event.PlaceID(e.Pos, "play"), e.Pos, f.playDuration)
		f.plays.Items = append(f.plays.Items, value.NewDict("play", play, "tasks", f.playTasks))
	case *event.Task:
		task := jsonTask{&value.Dict{}, value.NewDict("start", now)}
		f.tasks[e] = task
		f.playTasks.Items = append(f.playTasks.Items, value.NewDict("task", jsonHead(e.Name, e.ID(), e.Pos, task.duration), "hosts", task.hosts))
	case event.Start:
		delete(f.items, e.Host)
	case event.Result:
		if isFailure(e) {
			f.explain(e, e.Explanation)
		}
		task, ok := f.tasks[e.Task]
		if e.Item {
			item := withMarks(e)
			item.Set("_ansible_item_label", e.Label)
			f.items[e.Host] = append(f.items[e.Host], item)
		} else if ok {
			task.hosts.Set(e.Host, f.result(e))
			task.duration.Set("end", now)
			f.playDuration.Set("end", now)
		}
	case event.Recap:
		f.print(e)
	default:
		f.aside(e)
	}
}

func jsonHead(name, id string, pos value.Pos, duration *value.Dict) *value.Dict {
	uuid := id[:8] + "-" + id[8:12] + "-" + id[12:16] + "-" + id[16:20] + "-" + id[20:]
	return value.NewDict("name", name, "id", uuid, "path", taskPath(pos), "duration", duration)
}

// taskPath is a place as Ansible's callbacks give it.
func taskPath(pos value.Pos) string {
	if pos.Line == 0 {
		return ""
	}
	return pos.File + ":" + strconv.Itoa(pos.Line)
}

// withMarks returns a result's data with the keys by which Ansible steers its own output.
func withMarks(r event.Result) *value.Dict {
	data := r.Data.Clone()
	if !r.Summary && r.Status != event.Unreachable && !data.Has("censored") && !data.Has("include_args") {
		data.Set("_ansible_no_log", false)
	}
	if r.AlwaysShow {
		data.Set("_ansible_verbose_always", true)
	}
	return data
}

func (f *jsonFormat) result(r event.Result) *value.Dict {
	data := withMarks(r)
	data.Set("action", r.Task.Action)
	if r.Summary {
		data.Set("results", value.NewList(f.items[r.Host]...))
	}
	for key, status := range map[string]event.Status{"failed": event.Failed, "skipped": event.Skipped} {
		data.Delete(key)
		if r.Status == status {
			data.Set(key, true)
		}
	}
	return data
}

func (f *jsonFormat) print(recap event.Recap) {
	byHost, global := &value.Dict{}, value.Value(&value.Dict{})
	if f.CustomStats {
		byHost = recap.Custom.Clone()
		stats, ok := byHost.Delete("_run")
		if ok {
			global = stats
		}
	}
	document := value.NewDict("plays", f.plays, "stats", counts(recap.Hosts, "failures"), "custom_stats", byHost, "global_custom_stats", global)
	f.out.line(plain, dumpJSON(document, pyjson.Options{SortKeys: true, Indent: f.indent}))
}
