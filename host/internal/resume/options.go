package resume

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/journal"
	"github.com/wasible/wasible/host/internal/selection"
	"github.com/wasible/wasible/sdk/value"
)

// Invocation is what the command line says about a run, as far as a resumption has to repeat it.
type Invocation struct {
	Playbooks []string // paths
	Inventory []string // sources
	Check     bool
	Tags      selection.Tags
	StartAt   string
	Limit     string
	Slice     selection.Slice
	ExtraVars *value.Dict

	AnsibleVersion string
}

func (i Invocation) describe() journal.Run {
	run := journal.Run{
		Check: i.Check, Tags: slices.Sorted(slices.Values(i.Tags.Wanted())), SkipTags: slices.Sorted(slices.Values(i.Tags.Skip)),
		StartAt: i.StartAt, Limit: i.Limit, Slice: i.Slice.String(), ExtraVars: map[string]string{}, AnsibleVersion: i.AnsibleVersion,
	}
	run.Dir, _ = filepath.Abs(filepath.Dir(i.Playbooks[0]))
	run.Inventory = slices.DeleteFunc(slices.Clone(i.Inventory), func(source string) bool { return !filepath.IsAbs(source) })
	for _, path := range i.Playbooks {
		run.Playbooks = append(run.Playbooks, filepath.Base(path))
	}
	for name, v := range i.ExtraVars.All() {
		run.ExtraVars[value.Str(name)] = journal.Digest(v)
	}
	return run
}

func (r *Recorder) checkOptions(was, now journal.Run) error {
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

// checkExtraVars refuses other values unless the operator allows them: hosts would end on a mix of the old and the new.
func (r *Recorder) checkExtraVars(was, now map[string]string) error {
	var changed []string
	for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(was)), maps.Keys(now)) {
		if was[name] != now[name] {
			changed = append(changed, name)
		}
	}
	switch {
	case changed == nil:
	case r.options.NewVars:
		r.warn("These extra variables differ from the last run's. Finished tasks keep what they did with the old values: " + someOf(changed))
	default:
		return r.refusal(value.Pos{}, "these extra variables differ from the last run's: %s. Finished tasks would keep what they did "+
			"with the old values. Give the same values, or add --allow-new-vars", someOf(changed))
	}
	return nil
}
