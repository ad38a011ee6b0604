package engine

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/host/internal/journal"
	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/sdk/value"
)

// Resumption is what the operator says about how to go on.
type Resumption struct {
	IfUnknown  Verdict
	ReloadVars bool // include_vars reads the files again that have changed
}

// Resume makes the engine go on from a journal of the playbooks at paths. It reports whether
// anything is left to do. If it fails, nothing has run and the journal says what it said before.
func (e *Engine) Resume(j *journal.Journal, past *journal.Past, paths []string, how Resumption) (goOn bool, err error) {
	r, run := newRecorder(j, past), e.describeRun(paths)
	e.journal, r.partial, r.reloadVars = r, run.Limit != past.Run.Limit, how.ReloadVars
	if err := r.checkOptions(*past.Run, run); err != nil {
		return false, err
	}
	if past.Finished {
		e.emit(event.Notice{Message: "The run in " + j.Path() + " has finished. There is nothing to resume."})
		return false, nil
	}
	if err := e.restoreSecrets(); err != nil {
		return false, err
	}
	checked, err := e.checkPlaybooks(paths)
	if err != nil {
		return false, err
	}
	doubts, err := e.judgeDoubts(how.IfUnknown)
	if err != nil {
		return false, err
	}
	e.reportResumption(run)
	if err := j.Start(run); err != nil {
		return false, err
	}
	for _, at := range checked { // so that an edit which was accepted now is accepted next time
		if err := r.describe(at); err != nil {
			return false, err
		}
	}
	return true, cmp.Or(r.keepAnswers(doubts), e.restoreJobs())
}

func (r *recorder) refusal(pos value.Pos, format string, args ...any) error {
	return diag.Errorf(pos, "%s cannot be resumed: %s", r.Path(), fmt.Sprintf(format, args...))
}

func (r *recorder) outOfOrder(at *place, later *journal.Entry) error {
	return r.refusal(at.node.Pos, "%s has not run on %s, which had gone on to %s. The playbook, its variables or the "+
		"inventory now lead the host another way", title(at.node), later.Host, r.locate(later.Path))
}

func (r *recorder) locate(path string) string {
	was := r.past.Places[path]
	return fmt.Sprintf("%s (%s:%d)", was.Title, was.File, was.Line)
}

func (r *recorder) checkOptions(was, now journal.Run) error {
	if was.Check != now.Check {
		return r.refusal(value.Pos{}, "its run was made %s --check", map[bool]string{true: "with", false: "without"}[was.Check])
	}
	join := func(texts []string) string { return strings.Join(texts, ",") }
	// Two inventories may give the same names to other machines. One that has moved along with its playbook is the same.
	if was.Dir == "" || slices.Equal(inventoryFromPlaybook(was), inventoryFromPlaybook(now)) {
		was.Inventory = now.Inventory
	}
	for _, option := range [][3]string{
		{"the playbooks", join(was.Playbooks), join(now.Playbooks)},
		{"the inventory files", join(was.Inventory), join(now.Inventory)},
		{"--tags", join(was.Tags), join(now.Tags)},
		{"--skip-tags", join(was.SkipTags), join(now.SkipTags)},
		{"--start-at-task", was.StartAt, now.StartAt},
		{"--slice", was.Slice, now.Slice},
		{"--limit", cmp.Or(was.Limit, now.Limit), now.Limit}, // a limit may be added, since that only leaves hosts out
	} {
		if option[1] != option[2] {
			return r.refusal(value.Pos{}, "its run had %s '%s', and this one has '%s'", option[0], option[1], option[2])
		}
	}
	return nil
}

func inventoryFromPlaybook(run journal.Run) (paths []string) {
	for _, source := range run.Inventory {
		path, _ := filepath.Rel(run.Dir, source) // both are absolute
		paths = append(paths, path)
	}
	return paths
}

// restoreJobs brings back the results of jobs, for async_status.
func (e *Engine) restoreJobs() error {
	for id, data := range e.journal.past.JobResults {
		v, err := journal.Decode(data)
		if err != nil {
			return err
		}
		result, _ := v.(*value.Dict)
		e.jobs.restore(id, result)
	}
	return nil
}

func (e *Engine) reportResumption(run journal.Run) {
	r := e.journal
	finished, hosts, failed, again := 0, map[string]bool{}, map[string][]string{}, map[string][]string{}
	for _, entry := range r.past.InOrder() {
		if hosts[entry.Host] = true; entry.IsFinal() && entry.N >= 0 {
			finished++
		} else if !entry.IsFinal() && len(entry.Doubts) == 0 && r.isStop(entry) {
			failed[r.locate(entry.Path)] = append(failed[r.locate(entry.Path)], entry.Host)
		}
	}
	for _, entry := range r.past.Aftermath {
		again[r.locate(entry.Path)] = append(again[r.locate(entry.Path)], entry.Host)
	}
	e.emit(event.Notice{Message: fmt.Sprintf("Resuming %s, with %s of %s restored.", r.Path(),
		counted(finished, "result"), counted(len(hosts), "host"))})
	for _, task := range slices.Sorted(maps.Keys(failed)) {
		e.emit(event.Notice{Message: "Going on from " + task + " on " + someOf(slices.Sorted(slices.Values(failed[task])))})
	}
	for _, task := range slices.Sorted(maps.Keys(again)) {
		e.emit(event.Notice{Message: "Ran after the failure, and runs again in its turn: " + task + " on " + someOf(slices.Compact(slices.Sorted(slices.Values(again[task]))))})
	}
	var changed []string
	was := r.past.LastRun.ExtraVars
	for _, name := range unique(slices.AppendSeq(slices.Collect(maps.Keys(was)), maps.Keys(run.ExtraVars))) {
		if was[name] != run.ExtraVars[name] {
			changed = append(changed, name)
		}
	}
	if slices.Sort(changed); changed != nil {
		e.warn("These extra variables differ from the last run's. Finished tasks keep what they did with the old values: " + someOf(changed))
	}
	if r.partial {
		e.warn("The facts and registered results of hosts that --limit leaves out are not restored.")
	}
}

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
