// Package inventory reads Ansible inventories: hosts, groups and their variables. It is no public API.
//
//   - inventory.go, dynamic.go: an Inventory, and what plays add to it.
//   - source.go: which reader takes a source. The readers are ini.go, tree.go (YAML), toml.go and constructed.go.
//   - listing.go, script.go: inventory scripts, and what they print.
//   - plugins.go, content.go: inventory plugins that are not built in; what plugins see and change.
//   - graph.go, layers.go, vars_plugins.go: groups and hosts; their variables in order of precedence.
//   - pattern.go, address.go: host patterns; addresses and ranges.
package inventory

import (
	"fmt"
	"slices"
	"sync"

	"github.com/wasible/wasible/internal/datafile"
	"github.com/wasible/wasible/sdk/value"
)

// Options are Ansible's inventory settings. The zero value has its defaults.
type Options struct {
	// ReadFile reads a file and says whether it was a vault. By default no vault opens.
	ReadFile func(path string) (data []byte, secret bool, err error)
	// CheckTrusted fails for a source that must be neither read nor run.
	CheckTrusted func(path string) error
	// Render evaluates a template for the constructed plugin, which is refused without it.
	Render func(template string, vars *value.Dict) (value.Value, error)
	// CachedFacts gives the constructed plugin a host's facts from earlier runs.
	CachedFacts func(host string) *value.Dict
	// FindPlugin returns an inventory plugin that is not built in, or nil if there is none such.
	FindPlugin  func(name string) (Plugin, error)
	VarsPlugins VarsPlugins
	// Warn is told of sources, entries and patterns that are skipped.
	Warn func(message string)

	// Python is the interpreter of the implicit localhost, if not the system's.
	Python string

	ExtraVars    *value.Dict // for the constructed plugin
	UseExtraVars bool        // use_extra_vars, where a constructed source does not say

	Plugins          []string // enable_plugins
	IgnoreExtensions []string // ignore_extensions
	IgnorePatterns   []string // ignore_patterns
	VarsExtensions   []string // yaml_valid_extensions
	VarsEnabled      []string // vars_plugins_enabled, for HostGroupVars
	Precedence       []string // precedence
	MergeHashes      bool     // hash_behaviour = merge

	InvalidGroupChars   string // force_valid_group_names: never, always, ignore or silently
	PatternMismatch     string // host_pattern_mismatch: warning, error or ignore
	UnparsedIsFailed    bool   // unparsed_is_failed
	AnyUnparsedIsFailed bool   // any_unparsed_is_failed
	NoUnparsedWarning   bool   // inventory_unparsed_warning = false
}

func (o *Options) setDefaults() {
	if o.ReadFile == nil {
		o.ReadFile = new(datafile.Loader).ReadFile
	}
	if o.FindPlugin == nil {
		o.FindPlugin = func(string) (Plugin, error) { return nil, nil }
	}
	if o.Warn == nil {
		o.Warn = func(string) {}
	}
	if o.Plugins == nil {
		o.Plugins = []string{"host_list", "script", "auto", "yaml", "ini", "toml"}
	}
	if o.VarsEnabled == nil {
		o.VarsEnabled = []string{HostGroupVars}
	}
	if o.IgnoreExtensions == nil {
		o.IgnoreExtensions = []string{".pyc", ".pyo", ".swp", ".bak", "~", ".rpm", ".md", ".txt", ".rst", ".orig", ".ini", ".cfg", ".retry"}
	}
	if o.Precedence == nil {
		o.Precedence = []string{"all_inventory", "groups_inventory", "all_plugins_inventory", "all_plugins_play", "groups_plugins_inventory", "groups_plugins_play"}
	}
	o.VarsExtensions = (&datafile.Loader{Extensions: o.VarsExtensions}).VarsExtensions()
}

func (o *Options) warnf(format string, args ...any) { o.Warn(fmt.Sprintf(format, args...)) }

// Inventory is safe for concurrent use. The dicts that it returns are shared:
// it never changes them, and neither may the caller.
type Inventory struct {
	options Options
	sources []string

	mu       sync.Mutex
	graph    *graph
	limit    []string
	changes  []func(*graph) (bool, error) // made by plays, and made again after Refresh
	cache    derived
	revision int

	varsPlugins VarsPlugins
}

// derived is what is worked out from the graph, and dropped when that changes.
type derived struct {
	groups   *value.Dict
	selected map[string][]*host
	limited  map[*host]bool
}

// Load reads sources: files, folders, programs and lists such as "a,b:2222".
// As in Ansible, one that cannot be parsed is a warning unless options say otherwise.
func Load(sources []string, options Options) (*Inventory, error) {
	options.setDefaults()
	inv := &Inventory{options: options, sources: absoluteSources(sources), varsPlugins: options.VarsPlugins}
	if err := inv.Refresh(); err != nil {
		return nil, err
	}
	return inv, nil
}

// Sources returns the sources, with paths made absolute.
func (inv *Inventory) Sources() []string { return slices.Clone(inv.sources) }

// Python returns the interpreter of the implicit localhost.
func (inv *Inventory) Python() string { return inv.options.python() }

// Refresh reads the sources again. What AddHost and AddToGroup did is kept.
func (inv *Inventory) Refresh() error {
	g, err := readSources(inv.sources, &inv.options, &inv.mu)
	if err != nil {
		return err
	}
	inv.mu.Lock()
	defer inv.mu.Unlock()
	for _, change := range inv.changes {
		_, _ = change(g) // fails only for a host that has left the inventory
	}
	inv.graph, inv.cache = g, derived{}
	g.changes++
	inv.revision++
	return nil
}

// Revision is a number that grows whenever hosts, groups or their variables change.
func (inv *Inventory) Revision() int {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	return inv.revision
}

// Host describes a host.
type Host struct {
	Name string
	// Implicit marks the localhost that stands in where no source lists one.
	Implicit bool
}

// Host looks a host up. The names localhost, 127.0.0.1 and ::1 always find
// one, whose own name may be another of the three.
func (inv *Inventory) Host(name string) (Host, bool) {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	if h := inv.graph.lookup(name); h != nil {
		return Host{h.name, h.implicit}, true
	}
	return Host{}, false
}

// Group describes a group by its direct members.
type Group struct {
	Hosts, Children []string
	Priority        int
}

// Group looks a group up.
func (inv *Inventory) Group(name string) (Group, bool) {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	g := inv.graph.groups[name]
	if g == nil {
		return Group{}, false
	}
	return g.describe(), true
}

func (g *group) describe() Group {
	return Group{hostNames(g.directHosts()), groupNames(g.children), g.priority}
}

// Groups is the groups variable: each group's name, and the names of all hosts in or below it.
func (inv *Inventory) Groups() *value.Dict {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	if inv.cache.groups == nil {
		inv.cache.groups = &value.Dict{}
		for _, g := range inv.graph.groupOrder {
			inv.cache.groups.Set(g.name, hostNames(g.allHosts()))
		}
	}
	return inv.cache.groups
}

// GroupNames is the group_names variable: a host's groups and those above them, sorted, without all.
func (inv *Inventory) GroupNames(hostName string) []string {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	if h := inv.graph.lookup(hostName); h != nil {
		return h.groupNames()
	}
	return nil
}

// AddHost does the work of add_host: it adds a host if it is new, sets
// variables on it and puts it in groups. A port in name becomes ansible_ssh_port.
func (inv *Inventory) AddHost(name string, groups []string, vars *value.Dict) (changed bool, err error) {
	vars = vars.Clone()
	if address, port, ok := parseAddress(name, false); ok && port != 0 {
		name = address
		vars.Set("ansible_ssh_port", port)
	}
	groups = slices.Clone(groups)
	return inv.change(func(g *graph) (bool, error) { return g.addDynamicHost(name, groups, vars) })
}

// AddToGroup does the work of group_by: it puts a host in a group, and the group under parents.
func (inv *Inventory) AddToGroup(hostName, groupName string, parents []string) (changed bool, err error) {
	parents = slices.Clone(parents)
	return inv.change(func(g *graph) (bool, error) { return g.addDynamicGroup(hostName, groupName, parents) })
}

func (inv *Inventory) change(apply func(*graph) (bool, error)) (bool, error) {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	changed, err := apply(inv.graph)
	if changed || err != nil {
		inv.cache = derived{}
		inv.revision++
		inv.graph.changes++
	}
	if err == nil {
		inv.changes = append(inv.changes, apply)
	}
	return changed, err
}
