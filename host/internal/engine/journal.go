package engine

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/wasible/wasible/host/internal/journal"
	"github.com/wasible/wasible/host/internal/redact"
	"github.com/wasible/wasible/sdk/value"
)

// recorder writes a run's journal, and holds what earlier runs left in it.
//
// A run is resumed by walking the playbook again from its top. Where the journal
// has a final outcome for a host at a place, that stands in for the task. So
// blocks, includes, notifications, batches and the recap rebuild themselves.
type recorder struct {
	*journal.Journal
	past       *journal.Past // empty unless resuming
	partial    bool          // --limit leaves out hosts of the first run
	reloadVars bool

	shared  map[journal.Key]*journal.Entry // what ran once, under each host that it ran for
	dragged map[string]bool                // paths at which a host failed because another did
	entered map[journal.Key]int            // the first record of each host within each inclusion

	mu        sync.Mutex
	secrets   *redact.Follower
	described map[string]bool
	backlogs  map[string][]*journal.Entry // each host's final entries, in order, from the first that is not used yet
	used      map[*journal.Entry]bool
}

func newRecorder(j *journal.Journal, past *journal.Past) *recorder {
	r := &recorder{
		Journal: j, past: past, shared: map[journal.Key]*journal.Entry{}, dragged: map[string]bool{}, entered: map[journal.Key]int{},
		described: map[string]bool{}, backlogs: map[string][]*journal.Entry{}, used: map[*journal.Entry]bool{},
	}
	for _, entry := range past.InOrder() {
		if entry.IsFinal() && !entry.Spare {
			r.backlogs[entry.Host] = append(r.backlogs[entry.Host], entry)
		}
		if entry.N < 0 {
			r.dragged[entry.Path] = true
			continue
		}
		for path := above(entry.Path); strings.Contains(path, inclusionMark); path = above(path) {
			if key := (journal.Key{Host: entry.Host, Path: path}); r.entered[key] == 0 {
				r.entered[key] = entry.Seq
			}
		}
		for _, name := range entry.Batch {
			key := journal.Key{Host: name, Path: entry.Path}
			r.shared[key] = weightier(r.shared[key], entry)
		}
	}
	return r
}

// weightier chooses between two visits to a task that runs once. Either may be nil.
func weightier(a, b *journal.Entry) *journal.Entry {
	switch {
	case a == nil || b == nil:
		return cmp.Or(a, b)
	case a.State == journal.Skipped && b.State != journal.Skipped:
		return b
	case a.State != journal.Skipped && b.State == journal.Skipped, a.Seq > b.Seq:
		return a
	}
	return b
}

// Record makes the engine write a journal of the playbooks at paths.
func (e *Engine) Record(j *journal.Journal, paths []string) error {
	e.journal = newRecorder(j, &journal.Past{})
	e.journal.secrets = e.secrets.set.Follow()
	return j.Start(e.describeRun(paths))
}

func (e *Engine) describeRun(paths []string) journal.Run {
	o := &e.options
	run := journal.Run{
		Check: o.Check, Tags: slices.Sorted(slices.Values(o.Tags)), SkipTags: slices.Sorted(slices.Values(o.SkipTags)),
		StartAt: o.StartAt, Limit: o.Limit, Slice: o.Slice.String(), ExtraVars: map[string]string{},
	}
	run.Dir, _ = filepath.Abs(filepath.Dir(paths[0]))
	run.Inventory = slices.DeleteFunc(e.inventory.Sources(), func(source string) bool { return !filepath.IsAbs(source) })
	for _, path := range paths {
		run.Playbooks = append(run.Playbooks, filepath.Base(path))
	}
	for name, v := range o.ExtraVars.All() {
		run.ExtraVars[value.Str(name)] = journal.Digest(v)
	}
	return run
}

// Finish is for when every playbook has run without a failure. It closes the
// journal to resuming, unless hosts of an earlier run were left out.
func (e *Engine) Finish() error {
	r := e.journal
	if r == nil {
		return nil
	}
	e.jobs.running.Wait()
	var left []string
	for name := range r.backlogs {
		if r.ahead(name) != nil {
			left = append(left, name)
		}
	}
	for _, entry := range r.past.Entries {
		if e.tallies[entry.Host] == nil && !entry.IsFinal() {
			left = append(left, entry.Host)
		}
	}
	if slices.Sort(left); left != nil {
		e.warn(fmt.Sprintf("This run did not come to all that %s holds for %s. The journal stays open to resuming.",
			r.Path(), someOf(slices.Compact(left))))
	}
	if left != nil || r.partial {
		return nil
	}
	return r.Finish()
}

func someOf(names []string) string {
	const shown = 10
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}

// describe writes what stands at a place and above it, unless the journal has that.
func (r *recorder) describe(at *place) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	for ; at != nil && !r.described[at.path]; at = at.parent {
		r.described[at.path] = true
		if now := at.describe(); now != r.past.Places[at.path] {
			if err := r.Describe(at.path, now); err != nil {
				return err
			}
		}
	}
	return nil
}

// take returns the entry of a visit, if there is one, and counts it as come to.
func (r *recorder) take(key journal.Key) *journal.Entry {
	entry := r.past.Entries[key]
	if entry != nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.used[entry] = true
	}
	return entry
}

// ahead returns the next thing that a host finished in an earlier run and has not come to yet.
func (r *recorder) ahead(host string) *journal.Entry {
	r.mu.Lock()
	defer r.mu.Unlock()
	backlog := r.backlogs[host]
	for len(backlog) > 0 && r.used[backlog[0]] {
		backlog = backlog[1:]
		r.backlogs[host] = backlog
	}
	if len(backlog) == 0 {
		return nil
	}
	return backlog[0]
}

// keepSecrets writes the secrets that the run has come upon. A resumed run
// must mask them too, though it skips the tasks that showed them to be secret.
func (e *Engine) keepSecrets() error {
	r := e.journal
	r.mu.Lock()
	defer r.mu.Unlock()
	named, among := r.secrets.News()
	if named == nil && among == nil {
		return nil
	}
	data, err := journal.Encode(value.Tuple{value.Strings(named), value.Strings(among)})
	return cmp.Or(err, r.Hide(data))
}

func (e *Engine) restoreSecrets() error {
	for _, data := range e.journal.past.Secrets {
		v, err := journal.Decode(data)
		kept, _ := v.(value.Tuple)
		if len(kept) != 2 {
			return err
		}
		e.secrets.add(texts(kept[0])...)
		e.secrets.addAll(kept[1])
	}
	e.journal.secrets = e.secrets.set.Follow()
	return nil
}
