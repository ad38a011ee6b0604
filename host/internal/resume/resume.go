// Package resume writes the journal of a run, and goes on from one. It implements engine.Journal;
// the file's format is package journal's.
//
// A run is resumed by walking the playbook again from its top. Where the journal has a final result
// for a host at a place, that stands in for the task. So blocks, includes, notifications, batches
// and the recap rebuild themselves.
//
//   - resume.go: starting, resuming and finishing a journal.
//   - options.go, compare.go: refusing a resumption whose command line or playbooks have changed too much.
//   - doubts.go: asking about tasks that were begun and whose outcome is unknown.
//   - places.go: the paths that name plays, blocks and tasks. history.go: what earlier runs did there.
//   - play.go, step.go, includes.go, visit.go, items.go: the engine's interfaces, from a play down to one item of a loop.
//   - results.go, failures.go, secrets.go: what is kept of each.
package resume

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/host/internal/journal"
	"github.com/wasible/wasible/host/internal/prompt"
	"github.com/wasible/wasible/host/internal/redact"
	"github.com/wasible/wasible/host/internal/task"
	"github.com/wasible/wasible/internal/datafile"
	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

// Parts are what a journal needs of its run.
type Parts struct {
	Files    *datafile.Loader
	Loader   *playbook.Loader
	Jobs     *task.Jobs
	Secrets  *redact.Set
	Operator *prompt.Operator
	Sink     event.Sink
	Abort    func(cause error)
}

// Options are what the operator says about how to go on.
type Options struct {
	IfUnknown  Verdict
	ReloadVars bool // include_vars reads the files again that have changed
	NewVars    bool // extra variables may differ from the last run's
}

// Recorder is the journal of one run.
type Recorder struct {
	parts     Parts
	file      *journal.Journal
	history   *history
	options   Options
	extraVars *value.Dict
	partial   bool // --limit leaves out hosts of the first run

	mu        sync.Mutex
	secrets   *redact.Follower
	described map[string]bool  // paths
	failures  map[string][]int // by host: the records of those that a resumed run would try again
}

func newRecorder(parts Parts, file *journal.Journal, past *journal.Past, run Invocation) *Recorder {
	return &Recorder{
		parts: parts, file: file, history: newHistory(past), extraVars: run.ExtraVars,
		described: map[string]bool{}, failures: map[string][]int{},
	}
}

// Record starts the journal of a new run.
func Record(parts Parts, file *journal.Journal, run Invocation) (*Recorder, error) {
	r := newRecorder(parts, file, &journal.Past{}, run)
	r.secrets = parts.Secrets.Follow()
	return r, file.Start(run.describe())
}

// Resume goes on from a journal. It returns nil if nothing is left to do.
// If it fails, nothing has run and the journal says what it said before.
func Resume(parts Parts, file *journal.Journal, past *journal.Past, run Invocation, options Options) (*Recorder, error) {
	r, now := newRecorder(parts, file, past, run), run.describe()
	r.options, r.partial = options, now.Limit != past.Run.Limit
	if err := r.checkOptions(*past.Run, now); err != nil {
		return nil, err
	}
	if past.Finished {
		r.say("The run in " + file.Path() + " has finished. There is nothing to resume.")
		return nil, nil
	}
	if err := cmp.Or(r.checkExtraVars(past.LastRun.ExtraVars, now.ExtraVars), r.restoreSecrets()); err != nil {
		return nil, err
	}
	recognised, err := r.comparePlaybooks(run.Playbooks)
	if err != nil {
		return nil, err
	}
	doubts, err := r.resolveDoubts()
	if err != nil {
		return nil, err
	}
	r.report()
	if err := file.Start(now); err != nil {
		return nil, err
	}
	for _, at := range recognised { // so that an edit which was accepted now is accepted next time
		if err := r.describe(at); err != nil {
			return nil, err
		}
	}
	return r, cmp.Or(r.keepVerdicts(doubts), r.restoreJobs())
}

// Finish is for when every playbook has run without a failure. It closes the journal to resuming,
// unless hosts of an earlier run were left out. tookPart says which hosts this run has counted.
func (r *Recorder) Finish(tookPart func(host string) bool) error {
	r.parts.Jobs.Wait()
	left := r.history.unfinished(tookPart)
	if left != nil {
		r.warn(fmt.Sprintf("This run did not come to all that %s holds for %s. The journal stays open to resuming.", r.file.Path(), someOf(left)))
	}
	if left != nil || r.partial {
		return nil
	}
	return r.file.Finish()
}

// report tells the operator where the run goes on.
func (r *Recorder) report() {
	finished, hosts, failed, again := 0, map[string]bool{}, map[string][]string{}, map[string][]string{}
	for _, entry := range r.history.past.InOrder() {
		hosts[entry.Host] = true
		if entry.IsFinal() && !isPeerFailure(entry.Key) {
			finished++
		} else if !entry.IsFinal() && len(entry.Doubts) == 0 && r.history.isStop(entry) {
			at := r.history.locate(entry.Path)
			failed[at] = append(failed[at], entry.Host)
		}
	}
	for _, entry := range r.history.past.Aftermath {
		at := r.history.locate(entry.Path)
		again[at] = append(again[at], entry.Host)
	}
	r.say(fmt.Sprintf("Resuming %s, with %s of %s restored.", r.file.Path(), counted(finished, "result"), counted(len(hosts), "host")))
	for _, at := range slices.Sorted(maps.Keys(failed)) {
		r.say("Going on from " + at + " on " + someOf(failed[at]))
	}
	for _, at := range slices.Sorted(maps.Keys(again)) {
		r.say("Ran after the failure, and runs again in its turn: " + at + " on " + someOf(again[at]))
	}
	if r.partial {
		r.warn("The facts and registered results of hosts that --limit leaves out are not restored.")
	}
}

// restoreJobs brings back the results of jobs that ran in the controller.
func (r *Recorder) restoreJobs() error {
	for id, data := range r.history.past.JobResults {
		v, err := journal.Decode(data)
		if err != nil {
			return err
		}
		result, _ := v.(*value.Dict)
		r.parts.Jobs.Restore(id, result)
	}
	return nil
}

// succeeds ends the run if the journal has failed.
func (r *Recorder) succeeds(err error) bool {
	if err != nil {
		r.parts.Abort(err)
	}
	return err == nil
}

func (r *Recorder) encode(v value.Value) (data []byte, ok bool) {
	data, err := journal.Encode(v)
	return data, r.succeeds(err)
}

func (r *Recorder) decode(data []byte) value.Value {
	v, err := journal.Decode(data)
	r.succeeds(err)
	return v
}

func (r *Recorder) refusal(pos value.Pos, format string, args ...any) error {
	return diag.Errorf(pos, "%s cannot be resumed: %s", r.file.Path(), fmt.Sprintf(format, args...))
}

func (r *Recorder) say(message string)  { r.parts.Sink.Emit(event.Notice{Message: message}) }
func (r *Recorder) warn(message string) { r.parts.Sink.Emit(event.Warning{Message: message}) }

// someOf lists the first few names, in order and once each.
func someOf(names []string) string {
	const shown = 10
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
