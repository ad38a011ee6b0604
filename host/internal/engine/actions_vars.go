package engine

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/internal/datafile"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

func (c *call) setFact(context.Context) (*outcome, error) {
	cacheable, err := c.flagArg("cacheable", false)
	if err != nil {
		return nil, err
	}
	facts, definitions := &value.Dict{}, &value.Dict{}
	for key, v := range c.args.All() {
		if key == "cacheable" {
			continue
		}
		name, err := c.variableName(value.Str(key))
		if err != nil {
			return nil, err
		}
		if text, ok := v.(string); ok && !c.renderer.Jinja.Native &&
			slices.Contains([]string{"true", "false", "yes", "no"}, strings.ToLower(text)) {
			v, _ = value.AsBool(text)
		}
		definitions.Set(name, definition(vars.Settled{Value: v, Marks: c.argMarks[value.Str(key)]}))
		plain, _ := value.Strip(v)
		facts.Set(name, plain)
	}
	if facts.Len() == 0 {
		return nil, actionError("No key/value pairs provided, at least one is required for this action to succeed")
	}
	c.secrets.addPasswordsAmong(facts)
	result := succeeded("ansible_facts", facts)
	result.visible = definitions
	values := value.NewDict("definitions", definitions)
	if cacheable {
		values.Set("cached", facts)
	}
	return c.withEffect(result, values)
}

// variableName renders a key that the task itself wrote, and checks it.
func (c *call) variableName(key string) (string, error) {
	if c.task.Args.Has(key) && strings.Contains(key, "{") {
		rendered, err := c.scope.Render(value.Text{S: key, Marks: value.Trusted})
		if err != nil {
			return "", err
		}
		key = value.Str(rendered.Value)
	}
	if !playbook.IsVariableName(key) {
		return "", actionErrorf("The variable name '%s' is not valid. Variables must start with a letter or underscore "+
			"character, and contain only letters, numbers and underscores.", key)
	}
	return key, nil
}

func (c *call) setStats(context.Context) (*outcome, error) {
	data, isDict := c.arg("data").(*value.Dict)
	if !isDict && c.arg("data") != nil {
		return nil, actionError("The 'data' option needs to be a dictionary/hash")
	}
	if err := c.allow("data", "per_host", "aggregate"); err != nil {
		return nil, err
	}
	for _, key := range data.Keys() {
		if _, err := c.variableName(value.Str(key)); err != nil {
			return nil, err
		}
	}
	perHost, _ := value.AsBool(c.arg("per_host"))
	aggregate, _ := value.AsBool(cmp.Or(c.arg("aggregate"), value.Value(true)))
	stats := value.NewDict("data", data.Clone(), "per_host", perHost, "aggregate", aggregate)
	return c.withEffect(succeeded("changed", false, "ansible_stats", stats), stats)
}

func (e *Engine) addStats(h *host, added *value.Dict) {
	owner := "_run"
	if added.At("per_host") == true {
		owner = h.name
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	stats, _ := e.custom.At(owner).(*value.Dict)
	stats = stats.Clone()
	data, _ := added.At("data").(*value.Dict)
	for key, v := range data.All() {
		if added.At("aggregate") == true {
			v = addStat(stats.At(key), v)
		}
		stats.Set(key, v)
	}
	e.custom.Set(owner, stats)
}

// addStat is Python's +, or a merge. A value of another type leaves the total alone.
func addStat(total, v value.Value) value.Value {
	if total == nil {
		return v
	}
	switch total := total.(type) {
	case int64:
		n, _ := v.(int64)
		return total + n
	case float64:
		n, _ := v.(float64)
		return total + n
	case string:
		s, _ := v.(string)
		return total + s
	case *value.List:
		more, _ := value.AsSlice(v)
		return value.NewList(slices.Concat(total.Items, more)...)
	case *value.Dict:
		more, _ := v.(*value.Dict)
		return datafile.Merge(total, more.Clone())
	}
	return total
}
