package main

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/value"
)

// isTrue is Ansible's bool filter.
func isTrue(v value.Value) bool {
	if word, ok := v.(string); ok {
		return slices.Contains([]string{"yes", "on", "1", "true"}, strings.ToLower(word))
	}
	return value.Equal(v, true)
}

type serviceTest func(c *plugin.Call, service value.Value) (bool, error)

func serviceFilter(test serviceTest) plugin.Func {
	return func(c *plugin.Call) (value.Value, error) {
		args, err := bind(c, "service")
		if err != nil {
			return nil, err
		}
		return test(c, args[0])
	}
}

// attribute reads one field of a service, whose other fields may well be undefined.
func attribute(service value.Value, name string) (value.Value, error) {
	v := at(service, name)
	if undefined, ok := v.(value.Undefined); ok {
		return nil, undefined
	}
	return v, nil
}

func lacks(service value.Value, what string) error {
	name := cmp.Or(text(at(service, "container_name")), "<unknown>")
	return fmt.Errorf("Service definition for '%s' does not have %s attribute", name, what)
}

func isEnabled(_ *plugin.Call, service value.Value) (bool, error) {
	enabled, err := attribute(service, "enabled")
	if err == nil && enabled == nil {
		err = lacks(service, "an 'enabled'")
	}
	return isTrue(enabled), err
}

func isMapped(c *plugin.Call, service value.Value) (bool, error) {
	if decided, err := attribute(service, "host_in_groups"); decided != nil || err != nil {
		return isTrue(decided), err
	}
	group, err := attribute(service, "group")
	if group == nil {
		return false, cmp.Or(err, lacks(service, "a 'group' or 'host_in_groups'"))
	}
	groups, err := c.Var("group_names")
	return group == "all" || slices.Contains(texts(groups), text(group)), err
}

func isEnabledAndMapped(c *plugin.Call, service value.Value) (bool, error) {
	if enabled, err := isEnabled(c, service); !enabled {
		return false, err
	}
	return isMapped(c, service)
}

func selectServices(c *plugin.Call) (value.Value, error) {
	args, err := bind(c, "services")
	if err != nil {
		return nil, err
	}
	services, err := needDict(c, args[0])
	if err != nil {
		return nil, err
	}
	selected := &value.Dict{}
	for name, service := range services.All() {
		if wanted, err := isEnabledAndMapped(c, service); err != nil {
			return nil, err
		} else if wanted {
			selected.Set(name, service)
		}
	}
	return selected, nil
}

func needDict(c *plugin.Call, v value.Value) (*value.Dict, error) {
	if d, ok := v.(*value.Dict); ok {
		return d, nil
	}
	return nil, fmt.Errorf("%s takes a dict, not %s", c.Name, value.TypeName(v))
}

// customiseFluentd lets a file NAME stand in for the default template NAME.j2.
func customiseFluentd(c *plugin.Call) (value.Value, error) {
	args, err := bind(c, "default_paths", "customised_paths")
	if err != nil {
		return nil, err
	}
	byName := map[string]string{}
	for _, file := range texts(args[0]) {
		byName[strings.TrimSuffix(path.Base(file), path.Ext(file))] = file
	}
	for _, file := range texts(args[1]) {
		byName[path.Base(file)] = file
	}
	files := &value.List{}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		files.Items = append(files.Items, byName[name])
	}
	return files, nil
}

func extractCell(c *plugin.Call) (value.Value, error) {
	args, err := bind(c, "list_cells_cli_output", "cell_name")
	if err != nil {
		return nil, err
	}
	listing, err := needDict(c, args[0])
	if err != nil {
		return nil, err
	}
	var found value.Value
	for _, line := range texts(listing.At("stdout_lines")) {
		row := strings.Split(line, "|")
		for i := range row {
			row[i] = strings.TrimSpace(row[i])
		}
		if len(row) != 7 || row[2] == "UUID" || row[1] != text(args[1]) {
			continue
		}
		if found != nil {
			return nil, fmt.Errorf("Cell: %s has duplicates. Manual cleanup required.", row[1])
		}
		var name value.Value
		if row[1] != "" {
			name = row[1]
		}
		found = value.NewDict("cell_name", name, "cell_uuid", row[2], "cell_message_queue", row[3],
			"cell_database", row[4], "cell_disabled", row[5])
	}
	return found, nil
}

func namespaceForCell(c *plugin.Call) (value.Value, error) {
	args, err := bind(c, "services", "cell_name")
	if err != nil {
		return nil, err
	}
	services, err := needDict(c, args[0])
	if err != nil || !value.Truthy(args[1]) {
		return services, err
	}
	renamed := func(d *value.Dict) *value.Dict {
		out := &value.Dict{}
		for name, v := range d.All() {
			out.Set(text(name)+"_"+text(args[1]), v)
		}
		return out
	}
	for _, service := range services.All() {
		if entries, ok := at(service, "haproxy").(*value.Dict); ok {
			asDict(service).Set("haproxy", renamed(entries))
		}
	}
	return renamed(services), nil
}
