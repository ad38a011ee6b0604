package inventory

import (
	"errors"
	"fmt"
	"strings"

	"github.com/wasible/wasible/internal/datafile"
	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/sdk/value"
)

// constructor sets variables and groups from expressions, on the hosts read so far.
type constructor struct {
	*graph
	settings *value.Dict
	strict   bool // an expression that fails is an error, where otherwise it is skipped
}

func (g *graph) readConstructed(settings *value.Dict) error {
	if g.Render == nil {
		return refusal{diag.Errorf(settings.Pos(), "the constructed inventory plugin needs a template engine")}
	}
	c := constructor{graph: g, settings: settings, strict: flag(settings, "strict", false)}
	for _, key := range []string{"compose", "groups"} {
		if _, ok := settings.At(key).(*value.Dict); !ok && settings.At(key) != nil {
			return diag.Parsef(settings.KeyPos(key), "%s must be a dictionary", key)
		}
	}
	keyed, isList := value.AsSlice(settings.At("keyed_groups"))
	if !isList && settings.At("keyed_groups") != nil {
		return diag.Parsef(settings.KeyPos("keyed_groups"), "keyed_groups must be a list")
	}
	for _, h := range g.hostOrder {
		if err := c.construct(h, keyed); err != nil {
			return at(settings.Pos(), err)
		}
	}
	return nil
}

func flag(d *value.Dict, key string, fallback bool) bool {
	if b, ok := value.AsBool(d.At(key)); ok {
		return b
	}
	return fallback
}

func (c constructor) construct(h *host, keyed []value.Value) error {
	vars, err := c.varsOf(h)
	if err != nil {
		return err
	}
	compose, _ := c.settings.At("compose").(*value.Dict)
	for name, expression := range compose.All() {
		v, err := c.evaluate(expression, vars)
		if err == nil {
			c.noteReplaced(h.vars, name)
			h.vars.SetAt(name, v, compose.KeyPos(name))
		} else if c.strict {
			return diag.Parsef(compose.KeyPos(name), "Could not set %s for host %s: %w", value.Str(name), h.name, err)
		}
	}
	if vars, err = c.varsOf(h); err != nil {
		return err
	}
	conditions, _ := c.settings.At("groups").(*value.Dict)
	for name, condition := range conditions.All() {
		v, err := c.Render("{{ true if ("+value.Str(condition)+") else false }}", vars)
		if holds, _ := value.AsBool(v); err == nil && holds {
			if _, err := c.join(h, value.Str(name)); err != nil {
				return err
			}
		} else if err != nil && c.strict {
			return diag.Parsef(conditions.KeyPos(name), "Could not add host %s to group %s: %w", h.name, value.Str(name), err)
		}
	}
	for _, item := range keyed {
		rule, ok := item.(*value.Dict)
		if !ok {
			return fmt.Errorf("Invalid keyed group entry, it must be a dictionary: %s", value.Str(item))
		}
		if err := c.joinByKey(h, rule, vars); err != nil {
			return at(rule.Pos(), err)
		}
	}
	return nil
}

func (c constructor) varsOf(h *host) (*value.Dict, error) {
	s := stack{graph: c.graph, plugins: c.VarsPlugins}
	var groups []*group
	// Until all sources are read, only some groups hang under all.
	if above := walk(h.groups, parentsOf); len(above) > len(h.rankedGroups()) {
		groups = append(groups, c.all)
	}
	groups = append(groups, h.rankedGroups()...)
	var dirs []string
	if flag(c.settings, "use_vars_plugins", false) {
		dirs = c.files.sourceDirs
	}
	s.addInline(groups)
	s.addFiles("", dirs, "group_vars", groupNames(groups)...)
	s.add(Layer{Vars: h.source})
	s.add(Layer{Vars: h.vars})
	short, _, _ := strings.Cut(h.name, ".")
	magic := value.NewDict("inventory_hostname", h.name, "inventory_hostname_short", short, "group_names", h.groupNames())
	s.add(Layer{Vars: value.Mark(magic, value.Trusted).(*value.Dict)})
	s.addFiles("", dirs, "host_vars", h.name)
	if c.CachedFacts != nil {
		s.add(Layer{Vars: c.CachedFacts(h.name)})
	}
	layers, err := s.answered()
	vars := &value.Dict{}
	for _, layer := range layers {
		c.setVars(vars, layer.Vars)
	}
	return vars, err
}

func (c constructor) evaluate(expression value.Value, vars *value.Dict) (value.Value, error) {
	if flag(c.settings, "use_extra_vars", c.UseExtraVars) {
		vars = datafile.Combine(vars, c.ExtraVars, c.MergeHashes)
	}
	return c.Render("{{ "+value.Str(expression)+" }}", vars)
}

func (c constructor) join(h *host, name string) (*group, error) {
	target, err := c.addGroup(safeGroupName(name))
	if err == nil {
		target.addHost(h)
	}
	return target, err
}

func (c constructor) joinByKey(h *host, rule, vars *value.Dict) error {
	key, err := c.evaluate(rule.At("key"), vars)
	var parentName value.Value
	if err == nil && value.Truthy(rule.At("parent_group")) {
		parentName, err = c.Render(value.Str(rule.At("parent_group")), vars)
	}
	if err != nil {
		if c.strict {
			return fmt.Errorf("Could not generate group for host %s from %s entry: %w", h.name, value.Str(rule.At("key")), err)
		}
		return nil
	}
	prefix, separator := textOr(rule, "prefix", ""), textOr(rule, "separator", "_")
	names, err := keyedNames(key, rule, separator)
	if err != nil {
		return err
	}
	if _, isText := value.AsString(key); c.strict && len(names) == 0 && (isText || key == nil) {
		return fmt.Errorf("No key or key resulted empty for %s in host %s, invalid entry", value.Str(rule.At("key")), h.name)
	}
	if prefix != "" || flag(c.settings, "leading_separator", true) {
		prefix += separator
	}
	for _, name := range names {
		target, err := c.join(h, prefix+name)
		if err == nil && value.Truthy(parentName) {
			parent, _ := c.addGroup(safeGroupName(value.Str(parentName))) // the name is not empty
			_, err = parent.addChild(target)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func textOr(d *value.Dict, key, fallback string) string {
	if v := d.At(key); v != nil {
		return value.Str(v)
	}
	return fallback
}

// keyedNames are the group names, without their prefix, that a key's value gives.
func keyedNames(key value.Value, rule *value.Dict, separator string) (names []string, err error) {
	if rule.At("default_value") != nil && rule.At("trailing_separator") != nil {
		return nil, errors.New("parameters are mutually exclusive for keyed groups: default_value|trailing_separator")
	}
	orDefault := func(v value.Value) string {
		if text := value.Str(v); text != "" {
			return text
		}
		return textOr(rule, "default_value", "")
	}
	switch key := key.(type) {
	case string, value.Text:
		if value.Truthy(key) || rule.At("default_value") != nil {
			names = append(names, orDefault(key))
		}
	case *value.List:
		for _, item := range key.Items {
			names = append(names, orDefault(item))
		}
	case *value.Dict:
		for name, v := range key.All() {
			if value.Str(v) == "" && !flag(rule, "trailing_separator", true) {
				names = append(names, value.Str(name))
			} else {
				names = append(names, value.Str(name)+separator+orDefault(v))
			}
		}
	default:
		if value.Truthy(key) {
			return nil, fmt.Errorf("Invalid group name format, expected a string or a list of them or dictionary, got: %s", value.TypeName(key))
		}
	}
	return names, nil
}
