package inventory

import (
	"errors"
	"fmt"

	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/sdk/value"
)

func (g *graph) readYAML(path string) error {
	content, err := g.load(path)
	if err != nil {
		return err
	}
	return g.readTree(content, "YAML")
}

// readTree reads the nested groups that YAML, JSON and TOML sources hold.
func (g *graph) readTree(content value.Value, format string) error {
	groups, isDict := content.(*value.Dict)
	switch {
	case !value.Truthy(content):
		return fmt.Errorf("Parsed empty %s file", format)
	case !isDict:
		return fmt.Errorf("%s inventory has invalid structure, it should be a dictionary, got: %s", format, value.TypeName(content))
	case value.Truthy(groups.At("plugin")):
		return fmt.Errorf("Plugin configuration %s file, not %s inventory", format, format)
	}
	for name, definition := range groups.All() {
		if _, err := g.readGroup(name, definition, groups.KeyPos(name)); err != nil {
			return err
		}
	}
	return nil
}

// readGroup returns nil for a definition that it skips.
func (g *graph) readGroup(name, definition value.Value, pos value.Pos) (*group, error) {
	sections, isDict := definition.(*value.Dict)
	if !isDict && definition != nil {
		g.warnf("%s: Skipping '%s' as this is not a valid group definition", pos, value.Str(name))
		return g.groups[value.Str(name)], nil
	}
	if _, isText := name.(string); !isText {
		return nil, diag.Parsef(pos, "Invalid group name supplied, expected a string but got %s for %s", value.TypeName(name), value.Str(name))
	}
	target, err := g.addGroup(value.Str(name))
	if err != nil {
		return nil, at(pos, err)
	}
	readers := map[value.Value]func(*group, *value.Dict) error{"vars": g.setGroupVars, "children": g.readChildren, "hosts": g.readHosts}
	for key, content := range sections.All() {
		pos, read := sections.KeyPos(key), readers[value.Str(key)]
		entries, isDict := content.(*value.Dict)
		if only, ok := value.AsString(content); ok {
			entries, isDict = value.NewDict(only, nil), true
		}
		switch {
		case content == nil:
		case read == nil:
			g.warnf(`%s: Skipping unexpected key (%s) in group (%s), only "vars", "children" and "hosts" are valid`, pos, value.Str(key), target.name)
		case !isDict:
			return nil, diag.Parsef(pos, `Invalid "%s" entry for "%s" group, requires a dictionary, found "%s" instead.`, key, target.name, value.TypeName(content))
		default:
			if err := read(target, entries); err != nil {
				return nil, at(pos, err)
			}
		}
	}
	return target, nil
}

func (g *graph) readChildren(parent *group, children *value.Dict) error {
	for name, definition := range children.All() {
		child, err := g.readGroup(name, definition, children.KeyPos(name))
		if err == nil && child == nil {
			err = errors.New(value.Str(name) + " is not a known host nor group")
		}
		if err == nil {
			_, err = parent.addChild(child)
		}
		if err != nil {
			return at(children.KeyPos(name), err)
		}
	}
	return nil
}

func (g *graph) readHosts(target *group, hosts *value.Dict) error {
	for key, content := range hosts.All() {
		pattern, isText := key.(string)
		if !isText {
			return diag.Parsef(hosts.KeyPos(key), "Host pattern %s must be a string. Enclose integers/floats in quotation marks.", value.Str(key))
		}
		vars, isDict := content.(*value.Dict)
		if !isDict && value.Truthy(content) {
			return diag.Parsef(hosts.KeyPos(key), "Invalid data from file, expected dictionary for host %s and got %s", pattern, value.TypeName(content))
		}
		names, port, err := expandHosts(pattern)
		if err == nil {
			err = g.addHosts(target, names, port, vars)
		}
		if err != nil {
			return at(hosts.KeyPos(key), err)
		}
	}
	return nil
}
