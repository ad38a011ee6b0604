package cli

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/wasible/wasible/internal/datafile"
	"github.com/wasible/wasible/internal/yaml"
	"github.com/wasible/wasible/inventory"
	"github.com/wasible/wasible/sdk/value"
)

// inventoryView lays an inventory out for printing. It keeps the first error that it meets.
type inventoryView struct {
	*inventory.Inventory
	files         *datafile.Loader
	extraVars     *value.Dict
	playbookDirs  []string
	export, merge bool
	err           error
}

// hiddenVars are set by wasible itself, and so left out of a listing.
var hiddenVars = []string{
	"inventory_dir", "inventory_file", "inventory_hostname", "inventory_hostname_short",
	"groups", "group_names", "playbook_dir", "ansible_facts", "omit",
}

func (v *inventoryView) flatten(layers []inventory.Layer, err error) *value.Dict {
	v.err = cmp.Or(v.err, err)
	vars := &value.Dict{}
	for _, layer := range layers {
		if v.merge {
			vars = datafile.Merge(vars, layer.Vars)
		} else {
			vars.Update(layer.Vars)
		}
	}
	for _, name := range hiddenVars {
		vars.Delete(name)
	}
	// A plain string here is unsafe. As Text, it stands out from the listing's own names.
	marked, _ := value.Transform(vars, func(leaf value.Value) (value.Value, error) {
		if s, ok := leaf.(string); ok {
			return value.Text{S: s}, nil
		}
		return leaf, nil
	})
	return marked.(*value.Dict)
}

func (v *inventoryView) hostVars(name string) *value.Dict {
	if v.export {
		return v.flatten(v.OwnLayers(name, v.playbookDirs))
	}
	dirs := v.playbookDirs
	if dirs == nil {
		dirs = []string{"."}
	}
	layers, err := v.Layers(name, dirs)
	return v.flatten(append(layers, inventory.Layer{Vars: v.extraVars}), err)
}

func (v *inventoryView) groupVars(name string, group inventory.Group) *value.Dict {
	vars := v.flatten(v.GroupLayers(name, v.playbookDirs))
	if group.Priority != 1 {
		vars.Set("ansible_group_priority", group.Priority)
	}
	return vars
}

// listing writes each group once, and each host's variables once.
type listing struct {
	view                            *inventoryView
	selected, seenGroups, seenHosts map[string]bool
}

func (v *inventoryView) newListing(hosts []string) listing {
	l := listing{v, map[string]bool{}, map[string]bool{}, map[string]bool{}}
	for _, name := range hosts {
		l.selected[name] = true
	}
	return l
}

// visit returns a group with its selected hosts, of which all shows none.
func (l listing) visit(name string) (group inventory.Group, first bool) {
	if l.seenGroups[name] {
		return group, false
	}
	l.seenGroups[name] = true
	group, _ = l.view.Group(name)
	group.Hosts = slices.DeleteFunc(group.Hosts, func(host string) bool { return name == "all" || !l.selected[host] })
	return group, true
}

func (l listing) hostsWithVars(names []string) *value.Dict {
	hosts := &value.Dict{}
	for _, name := range names {
		vars := &value.Dict{}
		if !l.seenHosts[name] {
			l.seenHosts[name], vars = true, l.view.hostVars(name)
		}
		hosts.Set(name, vars)
	}
	return hosts
}

// addGroup leaves out empty sections, and a group that has no others.
func (l listing) addGroup(into *value.Dict, name string, group inventory.Group, children, hosts value.Value) {
	sections := value.NewDict("children", children, "hosts", hosts)
	if l.view.export {
		sections.Set("vars", l.view.groupVars(name, group))
	}
	for _, key := range sections.Keys() {
		if !value.Truthy(sections.At(key)) {
			sections.Delete(key)
		}
	}
	if sections.Len() > 0 {
		into.Set(name, sections)
	}
}

// scriptListing is the layout of an inventory script.
func (v *inventoryView) scriptListing(hosts []string) *value.Dict {
	l, out := v.newListing(hosts), &value.Dict{}
	for queue := []string{"all"}; len(queue) > 0; queue = queue[1:] {
		if group, first := l.visit(queue[0]); first {
			l.addGroup(out, queue[0], group, group.Children, group.Hosts)
			queue = append(queue, group.Children...)
		}
	}
	hostvars := &value.Dict{}
	for _, name := range hosts {
		if vars := v.hostVars(name); vars.Len() > 0 {
			hostvars.Set(name, vars)
		}
	}
	out.Set("_meta", value.NewDict("hostvars", hostvars))
	return out
}

// nestedListing is the layout of a YAML inventory.
func (v *inventoryView) nestedListing(hosts []string) *value.Dict {
	out := &value.Dict{}
	v.newListing(hosts).nest(out, "all")
	return out
}

func (l listing) nest(into *value.Dict, name string) {
	group, first := l.visit(name)
	children := &value.Dict{}
	if !first {
		into.Set(name, children)
		return
	}
	for _, child := range group.Children {
		l.nest(children, child)
	}
	l.addGroup(into, name, group, children, l.hostsWithVars(group.Hosts))
}

// flatListing is the layout of a TOML inventory.
func (v *inventoryView) flatListing(hosts []string) *value.Dict {
	out := &value.Dict{}
	v.newListing(hosts).spread(out, "all")
	return out
}

func (l listing) spread(into *value.Dict, name string) {
	group, first := l.visit(name)
	if !first {
		return
	}
	for _, child := range group.Children {
		l.spread(into, child)
	}
	if name == "all" {
		group.Children = nil
	}
	l.addGroup(into, name, group, group.Children, l.hostsWithVars(group.Hosts))
}

func (v *inventoryView) graph(name string, showVars bool) string {
	return strings.Join(v.drawGroup(nil, name, 0, showVars), "\n")
}

func branch(depth int, text string) string {
	if depth == 0 {
		return text
	}
	return strings.Repeat("  |", depth) + "--" + text
}

func (v *inventoryView) drawGroup(lines []string, name string, depth int, showVars bool) []string {
	group, _ := v.Group(name)
	lines = append(lines, branch(depth, "@"+name+":"))
	for _, child := range group.Children {
		lines = v.drawGroup(lines, child, depth+1, showVars)
	}
	if name == "all" {
		group.Hosts = nil
	}
	for _, host := range group.Hosts {
		lines = append(lines, branch(depth+1, host))
		if showVars {
			lines = v.drawVars(lines, v.hostVars(host), depth+2)
		}
	}
	if showVars {
		lines = v.drawVars(lines, v.groupVars(name, group), depth+1)
	}
	return lines
}

func (v *inventoryView) drawVars(lines []string, vars *value.Dict, depth int) []string {
	texts := map[string]string{}
	for name, definition := range vars.All() {
		opened, err := value.Transform(definition, func(leaf value.Value) (value.Value, error) {
			if vaulted, ok := leaf.(yaml.Vaulted); ok {
				return v.files.Open(vaulted)
			}
			return leaf, nil
		})
		v.err = cmp.Or(v.err, err)
		if err == nil {
			texts[value.Str(name)] = value.Str(opened)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		lines = append(lines, branch(depth, "{"+name+" = "+texts[name]+"}"))
	}
	return lines
}
