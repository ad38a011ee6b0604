package plugintest

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// The runs of a case, in order. A function has only the first.
const (
	checkRun  = "check"
	firstRun  = "first"
	secondRun = "second"
)

var runTitles = map[string]string{checkRun: "in check mode", firstRun: "on the first run", secondRun: "on the second run"}

// An outcome is what one run did. A module's value is its result.
type outcome struct {
	calls   []call
	value   value.Value
	failure *string
	// isPython says that nothing tells its queries from its other commands, and that its libraries try what they can do without.
	isPython bool
}

func (o *outcome) says(key string) bool {
	result, _ := o.value.(*value.Dict)
	return value.Truthy(result.At(key))
}

// refusal returns the first call that the sandbox did not allow.
func (o *outcome) refusal() error {
	for _, c := range o.calls {
		if failure := c.Result.Error; failure != nil && failure.Code == protocol.Refused && (!o.isPython || !c.Op.Controller) {
			return errors.New(failure.Message)
		}
	}
	return nil
}

// firstChange returns the first call that changes something outside the task's temporary folders, or nil.
func (o *outcome) firstChange() *protocol.Op {
	var temps []string
	for _, c := range o.calls {
		op, changes := &c.Op.Op, false
		switch op.Op {
		case protocol.OpTemp:
			temps = append(temps, c.Result.Path+"/")
		case protocol.OpWrite, protocol.OpMkdir, protocol.OpRemove, protocol.OpLink, protocol.OpRename, protocol.OpAttrs:
			changes = !isWithin(op.Path, temps)
		case protocol.OpExec:
			changes = !op.Query && !o.isPython
		case protocol.OpHTTP:
			changes = op.HTTP != nil && !slices.Contains([]string{"", "GET", "HEAD"}, strings.ToUpper(op.HTTP.Method)) ||
				op.Path != "" && !isWithin(op.Path, temps)
		case protocol.OpSave:
			changes = c.Result.Changed
		}
		if changes {
			return op
		}
	}
	return nil
}

func isWithin(path string, folders []string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(path+"/", folder) })
}

// judge holds a run to what its case expects, and to what every module must do.
func (c *testCase) judge(name string, o *outcome, scratch string) error {
	switch {
	case name == checkRun && c.fails != nil:
		return nil // it may or may not foresee the failure
	case o.failure != nil && (c.fails == nil || !strings.Contains(*o.failure, inScratch(*c.fails, scratch))):
		return errors.New("it failed: " + *o.failure)
	case o.failure == nil && c.fails != nil:
		return fmt.Errorf("it should fail with %q, and gave %s", *c.fails, value.Repr(o.value))
	case name == firstRun && c.expects:
		return c.compareExpected(inScratch(c.expect, scratch), o.value)
	case name == secondRun && o.firstChange() != nil:
		return fmt.Errorf("it changes the host again\n  asked:    %s", show(o.firstChange()))
	case name == secondRun && o.says("changed"):
		return errors.New("it reports a change again")
	}
	return nil
}

// compareExpected looks at a function's whole value, and at those keys of a module's result that are wanted.
func (c *testCase) compareExpected(want, got value.Value) error {
	if wanted, ok := want.(*value.Dict); ok && c.kind == protocol.KindModule {
		picked := &value.Dict{}
		for _, key := range wanted.Keys() {
			if v, ok := got.(*value.Dict).Get(key); ok {
				picked.Set(key, v)
			}
		}
		got = picked
	}
	return difference("the result is not as expected", "expected:", want, got)
}

// compareRecorded holds a module's whole result to the recorded one, but for the keys that vary.
func (c *testCase) compareRecorded(recorded, got value.Value) error {
	want, ok := recorded.(*value.Dict)
	if !ok || c.kind != protocol.KindModule {
		return nil
	}
	have := got.(*value.Dict).Clone()
	for _, key := range c.varies {
		want.Delete(key)
		have.Delete(key)
	}
	return difference("the result departs from the recording", "recorded:", want, have)
}

func difference(problem, label string, want, got value.Value) error {
	if value.Equal(want, got) {
		return nil
	}
	return fmt.Errorf("%s\n  %s %.1000s\n  got:      %.1000s", problem, label, value.Repr(want), value.Repr(got))
}
