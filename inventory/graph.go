package inventory

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/wasible/wasible/internal/datafile"
	"github.com/wasible/wasible/sdk/value"
)

const (
	maxHosts      = 1_000_000
	maxGroupDepth = 500
)

var localNames = []string{"localhost", "127.0.0.1", "::1"}

type host struct {
	name     string
	implicit bool
	source   *value.Dict // inventory_file and inventory_dir
	vars     *value.Dict
	groups   []*group // those that hold it directly
}

type group struct {
	name              string
	priority, depth   int
	vars              *value.Dict
	hosts             []*host // may hold hosts that have left; see members
	members           map[*host]bool
	parents, children []*group
}

// graph is the content of an inventory, in the order in which it was read.
type graph struct {
	*Options
	hosts          map[string]*host
	groups         map[string]*group
	hostOrder      []*host
	groupOrder     []*group
	all, ungrouped *group
	localhost      *host
	source         *value.Dict // of the hosts that are being added
	files          varsFiles
	replaced       map[*value.Dict][]*value.Dict // by the variables of a host or group

	mu      *sync.Mutex // the inventory's
	changes int
	answers sync.Map // question → func() (*value.Dict, error)
}

func newGraph(options *Options) *graph {
	g := &graph{Options: options, hosts: map[string]*host{}, groups: map[string]*group{}, replaced: map[*value.Dict][]*value.Dict{}}
	g.all, _ = g.addGroup("all")
	g.ungrouped, _ = g.addGroup("ungrouped")
	_, _ = g.all.addChild(g.ungrouped)
	return g
}

func (g *graph) lookup(name string) *host {
	if h := g.hosts[name]; h != nil || !slices.Contains(localNames, name) {
		return h
	}
	if g.localhost == nil {
		vars := value.NewDict("ansible_python_interpreter", trusted(g.python()), "ansible_connection", trusted("local"))
		g.localhost = &host{name: name, implicit: true, vars: vars}
	}
	return g.localhost
}

func (o *Options) python() string { return cmp.Or(o.Python, "/usr/bin/python3") }

func trusted(text string) value.Text { return value.Text{S: text, Marks: value.Trusted} }

// addHost returns the named host, which is new unless it is there. Only a new one takes the port.
func (g *graph) addHost(name string, port int) (*host, error) {
	switch {
	case g.hosts[name] != nil:
		return g.hosts[name], nil
	case name == "":
		return nil, errors.New("Invalid empty host name provided")
	case len(g.hosts) == maxHosts:
		return nil, errTooManyHosts
	}
	h := &host{name: name, source: g.source, vars: &value.Dict{}}
	if port != 0 {
		h.vars.Set("ansible_port", port)
	}
	g.hosts[name], g.hostOrder = h, append(g.hostOrder, h)
	if slices.Contains(localNames, name) && (g.localhost == nil || g.localhost.implicit) {
		g.localhost = h
	}
	return h, nil
}

var invalidInGroupName = regexp.MustCompile(`^\p{Nd}|[^\pL\pN_]`)

func safeGroupName(name string) string { return invalidInGroupName.ReplaceAllString(name, "_") }

func (g *graph) groupName(name string) string {
	if g.groups[name] != nil || !invalidInGroupName.MatchString(name) {
		return name
	}
	switch g.InvalidGroupChars {
	case "always":
		g.Warn("Invalid characters were found in group names and automatically replaced, use -vvvv to see details")
		return safeGroupName(name)
	case "silently":
		return safeGroupName(name)
	case "ignore":
	default:
		g.Warn("Invalid characters were found in group names but not replaced, use -vvvv to see details")
	}
	return name
}

func (g *graph) addGroup(name string) (*group, error) {
	if name == "" {
		return nil, errors.New("Invalid empty/false group name provided")
	}
	name = g.groupName(name)
	if g.groups[name] == nil {
		g.groups[name] = newGroup(name)
		g.groupOrder = append(g.groupOrder, g.groups[name])
	}
	return g.groups[name], nil
}

func newGroup(name string) *group {
	return &group{name: name, priority: 1, vars: &value.Dict{}, members: map[*host]bool{}}
}

// setVars changes vars in place, so it is only for dicts that nobody has been given.
func (g *graph) setVars(vars, updates *value.Dict) {
	for key, v := range updates.All() {
		under, underIsDict := vars.At(key).(*value.Dict)
		if over, ok := v.(*value.Dict); ok && underIsDict && g.MergeHashes {
			v = datafile.Merge(under, over)
		}
		g.noteReplaced(vars, key)
		vars.SetAt(key, v, updates.KeyPos(key))
	}
}

// noteReplaced keeps a definition that is about to be overridden.
func (g *graph) noteReplaced(vars *value.Dict, key value.Value) {
	if old, ok := vars.Get(key); ok {
		earlier := &value.Dict{}
		earlier.SetAt(key, old, vars.KeyPos(key))
		g.replaced[vars] = append(g.replaced[vars], earlier)
	}
}

// setHostVars follows Ansible in giving them to a group of the same name, if there is one yet.
func (g *graph) setHostVars(h *host, vars *value.Dict) error {
	if namesake := g.groups[h.name]; namesake != nil {
		return g.setGroupVars(namesake, vars)
	}
	g.setVars(h.vars, vars)
	return nil
}

func (g *graph) setGroupVars(target *group, vars *value.Dict) error {
	g.setVars(target.vars, vars)
	switch priority, _ := target.vars.Delete("ansible_group_priority"); priority := priority.(type) {
	case nil:
	case float64:
		target.priority = int(priority)
	default:
		n, err := strconv.Atoi(strings.TrimSpace(value.Str(priority)))
		if err != nil {
			return fmt.Errorf("ansible_group_priority of group %s must be an integer, not %s", target.name, value.Repr(priority))
		}
		target.priority = n
	}
	return nil
}

func (g *group) addHost(h *host) (changed bool) {
	member, listed := g.members[h]
	if member {
		return false
	}
	if !listed {
		g.hosts = append(g.hosts, h)
	}
	g.members[h], h.groups = true, append(h.groups, g)
	return true
}

func (g *group) addChild(child *group) (changed bool, err error) {
	if slices.Contains(child.parents, g) {
		return false, nil
	}
	if slices.Contains(walk([]*group{g}, parentsOf), child) {
		return false, fmt.Errorf("Adding group '%s' as child to '%s' creates a recursive dependency loop.", child.name, g.name)
	}
	g.children, child.parents = append(g.children, child), append(child.parents, g)
	return true, child.deepen(g.depth + 1)
}

// deepen keeps depth the length of the longest way down to each group.
func (g *group) deepen(depth int) error {
	if depth > maxGroupDepth {
		return fmt.Errorf("groups are nested more than %d levels deep", maxGroupDepth)
	}
	if depth <= g.depth {
		return nil
	}
	g.depth = depth
	for _, child := range g.children {
		if err := child.deepen(depth + 1); err != nil {
			return err
		}
	}
	return nil
}

func parentsOf(g *group) []*group  { return g.parents }
func childrenOf(g *group) []*group { return g.children }

// walk returns start and every group reached from it, breadth first.
func walk(start []*group, next func(*group) []*group) []*group {
	found := slices.Clone(start)
	seen := map[*group]bool{}
	for _, g := range start {
		seen[g] = true
	}
	for i := 0; i < len(found); i++ {
		for _, g := range next(found[i]) {
			if !seen[g] {
				seen[g], found = true, append(found, g)
			}
		}
	}
	return found
}

func (g *group) directHosts() []*host {
	return slices.DeleteFunc(slices.Clone(g.hosts), func(h *host) bool { return !g.members[h] })
}

func (g *group) allHosts() []*host {
	var hosts []*host
	for _, below := range walk([]*group{g}, childrenOf) {
		hosts = append(hosts, below.directHosts()...)
	}
	return slices.DeleteFunc(distinct(hosts), func(h *host) bool { return h.implicit && g.name == "all" })
}

func distinct(hosts []*host) []*host {
	seen := make(map[*host]bool, len(hosts))
	return slices.DeleteFunc(hosts, func(h *host) bool {
		repeated := seen[h]
		seen[h] = true
		return repeated
	})
}

// rankedGroups are a host's groups other than all, those whose variables win last.
func (h *host) rankedGroups() []*group {
	groups := slices.DeleteFunc(walk(h.groups, parentsOf), func(g *group) bool { return g.name == "all" })
	slices.SortFunc(groups, func(a, b *group) int {
		return cmp.Or(cmp.Compare(a.depth, b.depth), cmp.Compare(a.priority, b.priority), cmp.Compare(a.name, b.name))
	})
	return groups
}

func (h *host) groupNames() []string {
	names := groupNames(h.rankedGroups())
	slices.Sort(names)
	return names
}

func hostNames(hosts []*host) []string {
	names := make([]string, len(hosts))
	for i, h := range hosts {
		names[i] = h.name
	}
	return names
}

func groupNames(groups []*group) []string {
	names := make([]string, len(groups))
	for i, g := range groups {
		names[i] = g.name
	}
	return names
}

// reconcile puts groups without a parent under all, and hosts without a group in ungrouped.
func (g *graph) reconcile(groups []*group, hosts []*host) error {
	for _, candidate := range groups {
		if candidate != g.all && len(candidate.parents) == 0 {
			if _, err := g.all.addChild(candidate); err != nil {
				return err
			}
		}
		if g.hosts[candidate.name] != nil {
			g.warnf("Found both group and host with same name: %s", candidate.name)
		}
	}
	for _, h := range hosts {
		grouped := slices.ContainsFunc(h.groups, func(of *group) bool { return of != g.all && of != g.ungrouped })
		if !grouped && !h.implicit {
			g.ungrouped.addHost(h)
		} else if g.ungrouped.members[h] {
			g.ungrouped.members[h] = false
			h.groups = slices.DeleteFunc(h.groups, func(of *group) bool { return of == g.ungrouped })
		}
	}
	return nil
}
