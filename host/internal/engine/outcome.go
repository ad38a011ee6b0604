package engine

import (
	"slices"
	"time"

	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/sdk/value"
)

// outcome is the result of a task on a host, or of one item of its loop.
type outcome struct {
	data  *value.Dict // what register keeps
	items []*outcome
	label value.Value

	delegate          string // as shown
	explanation       string
	alwaysShow        bool
	noLog             bool
	secret            bool // the data came from a vault, and is hidden as under no_log
	showDiff          bool
	ignoreErrors      bool
	ignoreUnreachable bool
	inDoubt           bool          // it failed, and its work may be done or still going on
	otherMode         bool          // its check_mode is not the run's
	loading           time.Duration // spent waiting for plugins to load
	connectionLost    bool          // the host became unreachable after work had been sent

	notify []string
	// defines gives a host the variables that the task set; factsFor names that
	// host if it is a delegate. visible is the same for the rest of a loop.
	defines  func(*host)
	effect   effect // from which defines can be made again
	factsFor string
	visible  *value.Dict

	includeArgs, loopVars *value.Dict
	args                  *value.Dict // as rendered
	loaded                *value.Dict // by include_vars, and still to be rendered
	sources               *value.Dict // a digest of each file that include_vars read, if there is a journal

	restored bool // from the journal of an earlier run
	seq      int  // of its record in the journal, if there is one
}

func succeeded(pairs ...value.Value) *outcome { return &outcome{data: value.NewDict(pairs...)} }

func failure(message string) *outcome {
	return &outcome{data: value.NewDict("failed", true, "msg", message)}
}

func (o *outcome) is(key string) bool { return value.Truthy(o.data.At(key)) }

func (o *outcome) status() event.Status {
	failed := "failed"
	if o.data.Has("failed_when_result") { // it overrules even retries that ran out
		failed = "failed_when_result"
	}
	switch {
	case o.is(failed):
		return event.Failed
	case o.is("unreachable"):
		return event.Unreachable
	case o.is("skipped"):
		return event.Skipped
	case o.is("changed"):
		return event.Changed
	}
	return event.OK
}

func (o *outcome) ignored() bool {
	status := o.status()
	return (status == event.Failed && o.ignoreErrors) || (status == event.Unreachable && o.ignoreUnreachable)
}

// parts returns the items of a loop, or else the outcome itself.
func (o *outcome) parts() []*outcome {
	if o.items != nil {
		return o.items
	}
	return []*outcome{o}
}

// registered defines the variable that register names.
func (o *outcome) registered() value.Value {
	data := without(o.data, "invocation")
	if !slices.ContainsFunc(o.parts(), func(part *outcome) bool { return part.loaded != nil }) {
		return vars.Settled{Value: data}
	}
	definition := &value.Dict{}
	for key, v := range data.All() {
		definition.Set(key, vars.Settled{Value: v})
	}
	if o.items == nil {
		definition.Set("ansible_facts", o.loaded)
		return definition
	}
	results := value.NewList()
	for _, item := range o.items {
		results.Items = append(results.Items, item.registered())
	}
	definition.Set("results", results)
	return definition
}

func (o *outcome) notifications() (names []string) {
	for _, part := range o.parts() {
		names = append(names, part.notify...)
	}
	return names
}

// shown is the data that may be printed.
func (o *outcome) shown() *value.Dict {
	if !o.noLog {
		return o.data
	}
	censored := value.NewDict("censored", "the output has been hidden due to the fact that 'no_log: true' was specified for this result")
	for _, key := range []string{"attempts", "changed", "retries"} {
		if v, ok := o.data.Get(key); ok {
			censored.Set(key, v)
		}
	}
	return censored
}

func (st *step) resultEvent(host string, o *outcome) event.Result {
	result := event.Result{
		Task: st.banner, Host: host, Delegate: o.delegate, Status: o.status(), Data: o.shown(), Ignored: o.ignored(),
		Explanation: o.explanation, Check: st.options.Check != o.otherMode, Loading: o.loading,
	}
	result.Rescued = result.Status == event.Failed && !result.Ignored && st.around.rescue
	if !o.noLog {
		result.Label, result.Summary, result.AlwaysShow = o.label, o.items != nil, o.alwaysShow
		if o.showDiff && result.Status == event.Changed {
			result.Diff = o.data.At("diff")
		}
	}
	return result
}

// reported is the event for a result: the result itself, unless it comes from the journal.
func (o *outcome) reported(result event.Result) event.Event {
	if o.restored {
		return event.Restored{Result: result}
	}
	return result
}
