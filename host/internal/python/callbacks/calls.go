package callbacks

import (
	"strconv"

	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/sdk/value"
)

// A translator turns events into calls of v2 methods. Their arguments are made by wasible/callbacks/arguments.py.
type translator struct {
	hasPlaybook bool
	lockstep    bool
	tasks       map[*event.Task]string // the identities of this batch's
	count       int
}

func call(method string, fields ...value.Value) []*value.Dict {
	return []*value.Dict{value.NewDict(append([]value.Value{"method", method}, fields...)...)}
}

func (t *translator) of(e event.Event) []*value.Dict {
	switch e := e.(type) {
	case event.PlaybookStart:
		t.hasPlaybook = true
		return call("v2_playbook_on_start", "playbook", e.Path)
	case event.PlayStart:
		return t.playStart(e)
	case event.NoHostsMatched:
		return call("v2_playbook_on_no_hosts_matched")
	case event.NoHostsLeft:
		return call("v2_playbook_on_no_hosts_remaining")
	case *event.Task:
		if e.Handler {
			return call("v2_playbook_on_handler_task_start", "task", t.task(e))
		}
		return call("v2_playbook_on_task_start", "task", t.task(e))
	case event.Notified:
		return call("v2_playbook_on_notify", "task", t.task(e.Handler), "host", e.Host)
	case event.Start:
		return call("v2_runner_on_start", "task", t.task(e.Task), "host", e.Host)
	case event.Result:
		return t.result(e)
	case event.Retry:
		return call("v2_runner_retry", "task", t.task(e.Task), "host", e.Host, "data", e.Data, "always_show", e.AlwaysShow)
	case event.AsyncPoll:
		return call("v2_runner_on_async_poll", "host", e.Host, "data", value.NewDict("ansible_job_id", e.Job, "started", 1, "finished", 0))
	case event.AsyncDone:
		method := map[bool]string{false: "v2_runner_on_async_ok", true: "v2_runner_on_async_failed"}[e.Failed]
		return call(method, "host", e.Host, "data", value.NewDict("ansible_job_id", e.Job, "started", 1, "finished", 1))
	case event.Included:
		return call("v2_playbook_on_include", "task", t.task(e.Task), "included", e.Name, "hosts", e.Hosts, "label", e.Label)
	case event.Recap:
		return stats(e)
	}
	return nil
}

func (t *translator) playStart(e event.PlayStart) (calls []*value.Dict) {
	if !t.hasPlaybook {
		calls = t.of(event.PlaybookStart{Path: "__adhoc_playbook__"})
	}
	t.lockstep = e.Lockstep
	clear(t.tasks)
	play := value.NewDict("uuid", uuid(event.PlaceID(e.Pos, "play")), "title", e.Name, "written", e.Written, "check", e.Check, "batch", e.Hosts)
	if e.Batch == 0 {
		play.Set("all_hosts", e.AllHosts)
	}
	return append(calls, call("v2_playbook_on_play_start", "play", play)...)
}

func uuid(hex string) string {
	return hex[:8] + "-" + hex[8:12] + "-" + hex[12:16] + "-" + hex[16:20] + "-" + hex[20:]
}

// task tells two runs of one task apart in lockstep. Otherwise each host has an event.Task of its own, and they count as one.
func (t *translator) task(task *event.Task) *value.Dict {
	id := task.ID()
	if t.lockstep {
		if t.tasks[task] == "" {
			t.count++
			t.tasks[task] = event.PlaceID(task.Pos, strconv.Itoa(t.count))
		}
		id = t.tasks[task]
	}
	return value.NewDict("uuid", uuid(id), "title", task.Name, "written", task.Written, "check", task.Check, "is_handler", task.Handler)
}

var endings = map[event.Status]string{event.OK: "ok", event.Changed: "ok", event.Skipped: "skipped", event.Failed: "failed", event.Unreachable: "unreachable"}

func (t *translator) result(e event.Result) (calls []*value.Dict) {
	fields := []value.Value{
		"task", t.task(e.Task), "host", e.Host, "data", e.Data, "delegate", e.Delegate,
		"always_show", e.AlwaysShow, "ignored", e.Ignored, "changed", e.Status == event.Changed,
	}
	method := "v2_runner_on_" + endings[e.Status]
	if e.Item {
		fields, method = append(fields, "label", e.Label), "v2_runner_item_on_"+endings[min(e.Status, event.Failed)]
	}
	if value.Truthy(e.Diff) {
		calls = call("v2_on_file_diff", append(fields, "diff", e.Diff)...)
	}
	return append(calls, call(method, fields...)...)
}

func stats(e event.Recap) []*value.Dict {
	hosts := &value.Dict{}
	for _, t := range e.Hosts {
		hosts.Set(t.Host, value.NewDict(
			"ok", t.OK, "failures", t.Failed, "dark", t.Unreachable, "changed", t.Changed, "skipped", t.Skipped, "rescued", t.Rescued, "ignored", t.Ignored))
	}
	return call("v2_playbook_on_stats", "tallies", hosts, "custom", e.Custom.Clone())
}
