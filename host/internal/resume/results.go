package resume

import (
	"errors"
	"io/fs"

	"github.com/wasible/wasible/host/internal/action"
	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/host/internal/journal"
	"github.com/wasible/wasible/host/internal/task"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

// The keys in this file are part of the journal's format.

func flagsOf(r *task.Result) map[string]*bool {
	return map[string]*bool{
		"no_log": &r.NoLog, "secret": &r.Secret, "ignore_errors": &r.IgnoreErrors, "ignore_unreachable": &r.IgnoreUnreachable,
		"other_mode": &r.OtherMode, "show_diff": &r.ShowDiff,
	}
}

// storedResult gives all of a result that bears on the rest of the run. midLoop
// adds what only the later items of its loop need.
func storedResult(r *task.Result, midLoop bool) *value.Dict {
	d := &value.Dict{}
	keep := func(name string, v value.Value, wanted bool) {
		if wanted {
			d.Set(name, v)
		}
	}
	for name, flag := range flagsOf(r) {
		keep(name, true, *flag)
	}
	// A module's facts are in its data already.
	isFacts, isInclude := r.Effect.Kind == action.AddFacts, r.IncludeArgs != nil
	keep("facts", true, isFacts)
	keep("action", string(r.Effect.Kind), !isFacts && r.Effect.Kind != "")
	keep("effect", r.Effect.Values, !isFacts && r.Effect.Values != nil)
	keep("data", r.Data, true)
	keep("loaded", r.Loaded, r.Loaded != nil)
	keep("sources", digestsOf(r.Sources), r.Sources != nil)
	keep("include", r.IncludeArgs, isInclude)
	keep("notify", r.Notify, r.Notify != nil)
	keep("delegate", r.Delegate, r.Delegate != "")
	keep("facts_for", r.FactsFor, r.FactsFor != "")
	keep("visible", r.Visible, midLoop && r.Visible != nil)
	keep("args", r.Args, r.Args != nil && r.Status() == event.Failed)
	keep("loop_vars", r.LoopVars, isInclude && r.LoopVars != nil)
	keep("label", r.Label, isInclude && r.Label != nil)
	if r.Items != nil {
		items := value.NewList()
		for _, item := range r.Items {
			items.Items = append(items.Items, storedResult(item, false))
		}
		d.Set("items", items)
	}
	return d
}

func restoredResult(d *value.Dict) *task.Result {
	dict := func(name string) *value.Dict {
		found, _ := d.At(name).(*value.Dict)
		return found
	}
	text := func(name string) string {
		found, _ := d.At(name).(string)
		return found
	}
	r := &task.Result{
		Restored: true, Label: d.At("label"), Args: dict("args"), LoopVars: dict("loop_vars"),
		Delegate: text("delegate"), FactsFor: text("facts_for"), Notify: playbook.Texts(d.At("notify")),
	}
	r.Data, r.Loaded, r.IncludeArgs, r.Visible = dict("data"), dict("loaded"), dict("include"), dict("visible")
	r.Effect = action.Effect{Kind: action.EffectKind(text("action")), Values: dict("effect")}
	if facts, ok := r.Data.At("ansible_facts").(*value.Dict); ok && d.Has("facts") {
		r.Effect = action.Effect{Kind: action.AddFacts, Values: facts}
	}
	for name, flag := range flagsOf(r) {
		*flag = d.Has(name)
	}
	for _, item := range playbook.Listed(d.At("items")) {
		stored, _ := item.(*value.Dict)
		r.Items = append(r.Items, restoredResult(stored))
	}
	return r
}

func digestsOf(files *value.Dict) *value.Dict {
	digests := &value.Dict{}
	for path, content := range files.All() {
		digests.Set(path, journal.Digest(content))
	}
	return digests
}

// reloadsVars reports whether a finished task is to run again, because a file of variables that it read has changed.
// That is for the operator to say: the run itself may have changed the file, and then its old values are the right ones.
func (r *Recorder) reloadsVars(past *journal.Entry) bool {
	if past.State != journal.Done || past.Data == nil {
		return false
	}
	stored, _ := r.decode(past.Data).(*value.Dict)
	for _, part := range append([]value.Value{stored}, playbook.Listed(stored.At("items"))...) {
		part, _ := part.(*value.Dict)
		sources, _ := part.At("sources").(*value.Dict)
		for path, digest := range sources.All() {
			now, err := r.parts.Files.LoadVars(value.Str(path))
			if errors.Is(err, fs.ErrNotExist) || (err == nil && journal.Digest(now) == digest) {
				continue
			}
			if r.options.ReloadVars {
				return true
			}
			what := " has changed since include_vars read it."
			if err != nil {
				what = " can no longer be read."
			}
			r.warn(value.Str(path) + what + " Its old values stand, unless you resume with --reload-vars.")
		}
	}
	return false
}
