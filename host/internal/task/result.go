package task

import (
	"slices"
	"time"

	"github.com/wasible/wasible/host/internal/action"
	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/host/internal/redact"
	"github.com/wasible/wasible/host/internal/reshape"
	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/sdk/value"
)

// Result is what a task gave on a host, or one item of its loop.
type Result struct {
	action.Result
	Items []*Result // of a loop

	// These are of an item.
	Label    value.Value
	LoopVars *value.Dict

	// These come from keywords.
	Args              *value.Dict // as rendered
	Delegate          string      // as shown
	FactsFor          string      // the delegate, if the effect is for it
	Notify            []string
	NoLog             bool
	ShowDiff          bool
	IgnoreErrors      bool
	IgnoreUnreachable bool
	OtherMode         bool // its check_mode is not the run's

	Explanation string
	InDoubt     bool // it failed, and its work may be done or still going on
	Restored    bool // from the journal of an earlier run

	hasException bool          // a failure has that key for later tasks, though nothing is shown of it
	cause        error         // of a failure, if that is known
	loading      time.Duration // spent waiting for plugins to load
}

func resultOf(data *value.Dict) *Result { return &Result{Result: action.Result{Data: data}} }

func newResult(pairs ...value.Value) *Result { return resultOf(value.NewDict(pairs...)) }

func failed(message string) *Result { return newResult("failed", true, "msg", message) }

// Is reports whether a key of the data, such as changed, is true.
func (r *Result) Is(key string) bool { return value.Truthy(r.Data.At(key)) }

// Status is how the task ended.
func (r *Result) Status() event.Status {
	failed := "failed"
	if r.Data.Has("failed_when_result") { // it overrules even retries that ran out
		failed = "failed_when_result"
	}
	switch {
	case r.Is(failed):
		return event.Failed
	case r.Is("unreachable"):
		return event.Unreachable
	case r.Is("skipped"):
		return event.Skipped
	case r.Is("changed"):
		return event.Changed
	}
	return event.OK
}

// IsBad reports whether the task failed or its host was unreachable.
func (r *Result) IsBad() bool {
	status := r.Status()
	return status == event.Failed || status == event.Unreachable
}

// IsIgnored reports whether the result is bad, and the host goes on all the same.
func (r *Result) IsIgnored() bool {
	status := r.Status()
	return (status == event.Failed && r.IgnoreErrors) || (status == event.Unreachable && r.IgnoreUnreachable)
}

// IsLost reports whether the result is bad, and stops the host.
func (r *Result) IsLost() bool { return r.IsBad() && !r.IsIgnored() }

// Parts returns the items of a loop, or else the result itself.
func (r *Result) Parts() []*Result {
	if r.Items != nil {
		return r.Items
	}
	return []*Result{r}
}

// Notifications are the names that the task notifies if it has changed something.
func (r *Result) Notifications() (names []string) {
	for _, part := range r.Parts() {
		names = append(names, part.Notify...)
	}
	return names
}

// Shown is the data that may be printed.
func (r *Result) Shown() *value.Dict {
	if !r.NoLog {
		return r.Data
	}
	censored := value.NewDict("censored", redact.Censored)
	for _, key := range []string{"attempts", "changed", "retries"} {
		if v, ok := r.Data.Get(key); ok {
			censored.Set(key, v)
		}
	}
	return censored
}

// seen is the data as later tasks see it.
func (r *Result) seen() *value.Dict {
	lacksException := func(r *Result) bool { return r.hasException && r.Status() == event.Failed && !r.Data.Has("exception") }
	if !slices.ContainsFunc(r.Parts(), lacksException) {
		return r.Data
	}
	data := r.Data.Clone()
	if r.Items == nil {
		data.Set("exception", "(traceback unavailable)")
		return data
	}
	results := value.NewList()
	for _, item := range r.Items {
		results.Items = append(results.Items, item.seen())
	}
	data.Set("results", results)
	return data
}

// registered defines the variable that register names.
func (r *Result) registered() value.Value {
	data := reshape.Without(r.seen(), "invocation")
	if !slices.ContainsFunc(r.Parts(), func(part *Result) bool { return part.Loaded != nil }) {
		return vars.Rendered{Value: data}
	}
	definition := &value.Dict{}
	for key, v := range data.All() {
		definition.Set(key, vars.Rendered{Value: v})
	}
	if r.Items == nil {
		definition.Set("ansible_facts", r.Loaded)
		return definition
	}
	results := value.NewList()
	for _, item := range r.Items {
		results.Items = append(results.Items, item.registered())
	}
	definition.Set("results", results)
	return definition
}
