package task

import (
	"fmt"
	"time"

	"github.com/wasible/wasible/host/internal/clock"
	"github.com/wasible/wasible/host/internal/reshape"
	"github.com/wasible/wasible/host/internal/templating"
	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

// loopControl is the keyword loop_control, rendered but for its label and break_when.
type loopControl struct {
	item, index        string
	label, breakWhen   value.Value
	pause              time.Duration
	extended, allItems bool
}

func (c *Call) readLoopControl() (loopControl, error) {
	written, _ := c.source.Own("loop_control").(*value.Dict)
	written = written.Clone()
	label, _ := written.Delete("label")
	breakWhen, _ := written.Delete("break_when")
	for _, key := range []string{"loop_var", "index_var"} {
		if name, _ := c.Scope().Render(written.At(key)); name.CheckMaySteer() != nil { // an error comes again below
			return loopControl{}, fmt.Errorf("%s: %w", key, name.CheckMaySteer())
		}
	}
	rendered, err := c.Scope().Render(written)
	if err != nil {
		return loopControl{}, err
	}
	options, _ := rendered.Value.(*value.Dict)
	control := loopControl{item: "item", label: label, breakWhen: breakWhen, allItems: true}
	if name := options.At("loop_var"); value.Truthy(name) {
		control.item = value.Str(name)
	}
	if name := options.At("index_var"); value.Truthy(name) {
		control.index = value.Str(name)
	}
	if pause := options.At("pause"); pause != nil {
		n, err := vars.Number(pause)
		if err != nil {
			return control, err
		}
		control.pause = clock.Seconds(n)
	}
	control.extended, _ = value.AsBool(options.At("extended"))
	if all, ok := value.AsBool(options.At("extended_allitems")); ok {
		control.allItems = all
	}
	if _, taken := c.Scope().Definition(control.item); taken {
		c.runner.warn(fmt.Sprintf("TASK: %s: The loop variable '%s' is already in use. You should set the `loop_var` value in the "+
			"`loop_control` option for the task to something else to avoid variable collisions and unexpected behavior.",
			c.step.Banner.Name, control.item))
	}
	return control, nil
}

// variables defines the loop's variables for item i.
func (control loopControl) variables(scope *vars.Scope, items templating.Items, i int) *value.Dict {
	all := items.Values
	d := value.NewDict(control.item, scope.Kept(vars.Rendered{Value: items.Defined[i], Marks: items.Marks}), "ansible_loop_var", vars.Trusted(control.item))
	if control.index != "" {
		d.Set(control.index, vars.Counted(i, items.Marks))
		d.Set("ansible_index_var", vars.Trusted(control.index))
	}
	if control.extended {
		n := len(all)
		loop := value.NewDict("index", i+1, "index0", i, "first", i == 0, "last", i == n-1, "length", n, "revindex", n-i, "revindex0", n-i-1)
		if control.allItems {
			loop.Set("allitems", value.NewList(all...))
		}
		if i+1 < n {
			loop.Set("nextitem", all[i+1])
		}
		if i > 0 {
			loop.Set("previtem", all[i-1])
		}
		d.Set("ansible_loop", vars.Rendered{Value: loop, Marks: items.Marks})
	}
	return d
}

// addVariables puts the loop's variables into an item's result.
func (control loopControl) addVariables(result *Result, loopVars *value.Dict, item value.Value) {
	item = reshape.Copy(item, nil) // without tuples
	result.LoopVars, result.Label = loopVars, item
	for name, definition := range loopVars.All() {
		plain, _ := value.Strip(definition)
		if final, ok := definition.(vars.Rendered); ok {
			plain = final.Value
		}
		result.Data.Set(name, plain)
	}
	result.Data.Set(control.item, item)
}

func (control loopControl) addLabel(result *Result, scope *vars.Scope) {
	if !value.Truthy(control.label) {
		return
	}
	label, err := scope.Render(control.label)
	result.Label = label.Value
	if err != nil {
		result.Data.Update(failed("Failed to template loop_control.label: " + err.Error()).Data)
	}
}

// breaks reports whether the loop ends after an item.
func (control loopControl) breaks(scope *vars.Scope) (bool, error) {
	conditions := playbook.Listed(control.breakWhen)
	if len(conditions) == 0 {
		return false, nil
	}
	return scope.AllHold(conditions)
}
