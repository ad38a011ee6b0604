package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/wasible/wasible/host/internal/event"
)

// ProfileOptions are the settings of the profile_tasks callback.
type ProfileOptions struct {
	Limit       int    // of the tasks in the summary; negative for all
	Order       string // descending, ascending or none
	SummaryOnly bool
}

// ProfileTasks returns the profile_tasks callback. It must get each event after the format that prints the banners.
func ProfileTasks(options Options, profile ProfileOptions) event.Format {
	now := time.Now()
	return &profileFormat{
		Options: options, ProfileOptions: profile, began: now, last: now,
		known: map[taskRun]*timedTask{}, runs: map[string]int{},
	}
}

type profileFormat struct {
	Options
	ProfileOptions
	began, last time.Time
	lockstep    bool

	tasks   []*timedTask
	current *timedTask
	known   map[taskRun]*timedTask
	runs    map[string]int // of each task in this batch
}

// taskRun is the nth run of a task within a batch, as a file may be included twice. The same run in each batch shares one entry.
type taskRun struct {
	id string
	n  int
}

type timedTask struct {
	task *event.Task
	took time.Duration
}

func (f *profileFormat) Show(e event.Event, at time.Time) {
	switch e := e.(type) {
	case event.PlayStart:
		f.lockstep = e.Lockstep
		clear(f.runs)
	case *event.Task:
		stamp := f.lap(at)
		if !f.SummaryOnly {
			f.Out.line(plain, stamp)
		}
		id := e.ID()
		if f.lockstep && e.Action != "meta" { // the others are announced for each host
			f.runs[id]++
		}
		run := taskRun{id, f.runs[id]}
		if f.known[run] == nil {
			f.known[run] = &timedTask{task: e}
			f.tasks = append(f.tasks, f.known[run])
		}
		f.current = f.known[run]
	case event.Recap:
		f.summary(at)
	}
}

// lap stops the current task's clock, and returns the timestamp line.
func (f *profileFormat) lap(now time.Time) string {
	took := now.Sub(f.last)
	f.last = now
	if f.current != nil {
		f.current.took += took
	}
	f.current = nil
	stamp := fmt.Sprintf("%s (%s)       %s ", now.Format("Monday 02 January 2006  15:04:05 -0700"), clockTime(took), clockTime(now.Sub(f.began)))
	return filled(stamp, "*", 79) + " "
}

func clockTime(d time.Duration) string {
	return fmt.Sprintf("%d:%02d:%02d.%03d", d/time.Hour, d/time.Minute%60, d/time.Second%60, d.Milliseconds()%1000)
}

func filled(text, fill string, columns int) string {
	return text + strings.Repeat(fill, max(columns-utf8.RuneCountInString(text), 0))
}

func (f *profileFormat) summary(at time.Time) {
	f.Out.line(plain, f.lap(at))
	f.Out.line(plain, filled("", "=", 79)+" ")
	tasks := slices.Clone(f.tasks)
	if sign := map[string]int{"ascending": 1, "descending": -1}[f.Order]; sign != 0 {
		slices.SortStableFunc(tasks, func(a, b *timedTask) int { return sign * cmp.Compare(a.took, b.took) })
	}
	if f.Limit >= 0 {
		tasks = tasks[:min(len(tasks), f.Limit)]
	}
	columns := max(f.Width, 79)
	for _, t := range tasks {
		took := fmt.Sprintf(" %.2fs", t.took.Seconds())
		f.Out.line(plain, filled(t.task.Name+" ", "-", columns-9)+filled("", "-", 9-len(took))+took)
		if f.Verbosity > 1 {
			f.Out.line(plain, filled(taskPath(t.task.Pos)+" ", "-", columns))
		}
	}
}
