package htmlreport

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/sdk/value"
)

// recording feeds a page with events, on a clock that only it moves.
type recording struct {
	*Page
	html  bytes.Buffer
	clock time.Duration
}

func record() *recording {
	r := &recording{}
	r.Page = New(&r.html)
	return r
}

func (r *recording) Emit(e event.Event) { r.Show(e, r.started.Add(r.clock)) }

func (r *recording) finish(t testing.TB) []byte {
	must(t, r.Close())
	return r.html.Bytes()
}

func newTask(name string, line int) *event.Task {
	return &event.Task{Name: name, Action: "command", Pos: value.Pos{File: "site.yml", Line: line}}
}

// run takes 10 ms for a task on a host. The last result is the task's own, and those before it are items.
func (r *recording) run(task *event.Task, host string, results ...event.Result) {
	r.Emit(event.Start{Task: task, Host: host})
	r.clock += 10 * time.Millisecond
	for i, result := range results {
		result.Task, result.Host, result.Item = task, host, i < len(results)-1
		result.Summary = !result.Item && i > 0
		r.Emit(result)
	}
}

func result(status event.Status, pairs ...value.Value) event.Result {
	return event.Result{Status: status, Data: value.NewDict(pairs...)}
}

func item(label string, r event.Result) event.Result {
	r.Label = label
	return r
}

func mixedRun() *recording {
	r := record()
	hosts := []string{"web1", "web2", "db1"}
	r.Emit(event.PlayStart{Name: "Deploy", Hosts: hosts, Lockstep: true})
	r.Emit(event.Warning{Message: "mind the gap"})
	configure, install, probe, start := newTask("Configure", 1), newTask("Install", 2), newTask("Probe", 3), newTask("Start", 4)
	edit := result(event.Changed)
	edit.Diff = value.NewDict("before", "a\nport 80\n", "after", "a\nport 443\n")
	r.run(configure, "web1", edit)
	r.run(configure, "web2", edit)
	r.run(configure, "db1", result(event.Skipped))
	r.run(install, "db1", item("git", result(event.OK)), item("pg (15)", result(event.Changed, "stdout", "unpacked")), result(event.Changed))
	caught := result(event.Failed, "msg", "no answer")
	caught.Rescued = true
	r.run(probe, "db1", caught)
	for _, host := range hosts[:2] {
		failure := result(event.Failed, "msg", "non-zero return code", "stderr", host+": port in use", "rc", int64(1))
		failure.Explanation = "site.yml:4\n  - name: Start"
		r.run(start, host, failure)
	}
	r.Emit(event.Recap{Hosts: []event.Tally{{Host: "db1", OK: 1, Rescued: 1}, {Host: "web1", Failed: 1}, {Host: "web2", Failed: 1}}})
	return r
}

// fleetRun has long host names that differ early and late.
func fleetRun() *recording {
	r, task := record(), newTask("Drain the node", 1)
	for _, region := range []string{"eu", "us"} {
		for n := range 3 {
			r.run(task, fmt.Sprintf("production-kubernetes-%s-west-worker-pool-%03d.internal.example.com", region, n+1), result(event.Changed))
		}
	}
	r.Emit(event.Recap{})
	return r
}

// bigRun has output of its own in each result, and fails in the very last.
func bigRun(hosts, tasks int) *recording {
	r := record()
	start := event.PlayStart{Name: "Big", Lockstep: true}
	for i := range hosts {
		start.Hosts = append(start.Hosts, fmt.Sprintf("node%03d", i+1))
	}
	r.Emit(start)
	filler := strings.Repeat("some output ", 20)
	for i := range tasks {
		task := newTask(fmt.Sprintf("step %d", i+1), i+1)
		for j, host := range start.Hosts {
			outcome := result(event.Status(i*(j%7+1)%5%3), "stdout", filler+strconv.Itoa(i*hosts+j))
			if i == tasks-1 && j == hosts-1 {
				outcome = result(event.Failed, "msg", "the last straw")
			}
			r.run(task, host, outcome)
		}
	}
	r.Emit(event.Recap{})
	return r
}
