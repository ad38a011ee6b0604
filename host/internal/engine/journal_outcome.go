package engine

import (
	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/host/internal/journal"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

func (o *outcome) flags() map[string]*bool {
	return map[string]*bool{
		"no_log": &o.noLog, "secret": &o.secret, "ignore_errors": &o.ignoreErrors, "ignore_unreachable": &o.ignoreUnreachable,
		"other_mode": &o.otherMode, "show_diff": &o.showDiff,
	}
}

func (o *outcome) dicts() map[string]**value.Dict {
	return map[string]**value.Dict{
		"data": &o.data, "loaded": &o.loaded, "sources": &o.sources, "include": &o.includeArgs, "effect": &o.effect.values,
	}
}

// stored gives all of an outcome that bears on the rest of the run. midLoop
// adds what only the later items of its loop need.
func (o *outcome) stored(midLoop bool) *value.Dict {
	d := &value.Dict{}
	for name, flag := range o.flags() {
		if *flag {
			d.Set(name, true)
		}
	}
	for name, dict := range o.dicts() {
		if *dict != nil {
			d.Set(name, *dict)
		}
	}
	keep := func(name string, v value.Value, wanted bool) {
		if wanted {
			d.Set(name, v)
		}
	}
	keep("notify", o.notify, o.notify != nil)
	keep("delegate", o.delegate, o.delegate != "")
	keep("facts_for", o.factsFor, o.factsFor != "")
	keep("action", o.effect.action, o.effect.action != "")
	keep("facts", true, o.effect.action == "" && o.defines != nil)
	keep("visible", o.visible, midLoop && o.visible != nil)
	keep("args", o.args, o.args != nil && o.status() == event.Failed)
	keep("loop_vars", o.loopVars, o.includeArgs != nil && o.loopVars != nil)
	keep("label", o.label, o.includeArgs != nil && o.label != nil)
	if o.items != nil {
		items := value.NewList()
		for _, item := range o.items {
			items.Items = append(items.Items, item.stored(false))
		}
		d.Set("items", items)
	}
	return d
}

// restore reads an outcome of this task on h back. It returns nil, and ends the run, if it cannot.
func (st *step) restore(h *host, data []byte) *outcome {
	d, ok := st.decode(data).(*value.Dict)
	if !ok {
		return nil
	}
	return st.restoreFrom(h, d)
}

func (st *step) restoreFrom(h *host, d *value.Dict) *outcome {
	o := &outcome{restored: true, label: d.At("label")}
	for name, flag := range o.flags() {
		*flag = d.Has(name)
	}
	for name, dict := range o.dicts() {
		*dict, _ = d.At(name).(*value.Dict)
	}
	o.visible, _ = d.At("visible").(*value.Dict)
	o.args, _ = d.At("args").(*value.Dict)
	o.loopVars, _ = d.At("loop_vars").(*value.Dict)
	o.delegate, _ = d.At("delegate").(string)
	o.factsFor, _ = d.At("facts_for").(string)
	o.effect.action, _ = d.At("action").(string)
	o.notify = texts(d.At("notify"))
	for _, item := range playbook.Listed(d.At("items")) {
		stored, _ := item.(*value.Dict)
		o.items = append(o.items, st.restoreFrom(h, stored))
	}
	if facts, ok := o.data.At("ansible_facts").(*value.Dict); ok && d.Has("facts") {
		o.defines = func(h *host) { st.addFacts(h, facts) }
	} else if err := st.takeEffect(h, o); err != nil {
		st.abort(st.errorf("%w", err))
	}
	return o
}

func texts(list value.Value) (out []string) {
	for _, item := range playbook.Listed(list) {
		out = append(out, value.Str(item))
	}
	return out
}

// encode and decode end the run if they fail.
func (e *Engine) encode(v value.Value) (data []byte, ok bool) {
	data, err := journal.Encode(v)
	return data, e.journaled(err)
}

func (e *Engine) decode(data []byte) value.Value {
	v, err := journal.Decode(data)
	e.journaled(err)
	return v
}

// journaled ends the run if the journal has failed.
func (e *Engine) journaled(err error) bool {
	if err != nil {
		e.abort(err)
	}
	return err == nil
}
