// Package survey finds the Python plugins that a project uses. It runs none of the project's code outside the sandbox, and so no inventory script.
//
//   - survey.go: the walk, and what actions and settings add to it.
//   - sources.go: which files are playbooks, and which are inventories.
//   - named.go: the plugins and packages that an operator or a lock names.
package survey

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/check"
	"github.com/wasible/wasible/host/internal/config"
	"github.com/wasible/wasible/host/internal/lock"
	"github.com/wasible/wasible/host/internal/python"
	"github.com/wasible/wasible/host/internal/python/packages"
	"github.com/wasible/wasible/host/internal/python/services"
	"github.com/wasible/wasible/internal/datafile"
	"github.com/wasible/wasible/internal/fqcn"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// Parts are what a survey works with.
type Parts struct {
	Check  check.Parts
	Config *config.Config
	Files  *datafile.Loader
	// Unnamed returns the inventory, vars and callback plugins that a run would use, and the names of those that are not installed.
	Unnamed   func(inventories []string) (all []*python.Plugin, missing []string, err error)
	ExtraVars *value.Dict
}

// Found is what a project uses.
type Found struct {
	Plugins  []*python.Plugin
	PlayDirs []string
	// Gaps say what could not be read or found, and so may hide more.
	Gaps []string
	// NeedsCore is a name that may be found once ansible-core is installed, or "".
	NeedsCore string
	// Seen tells which addresses and files the plugins are given.
	Seen services.Project

	parts Parts
}

// New returns a survey that has found nothing yet.
func New(parts Parts) *Found {
	setting := func(name string) string {
		v, _, _ := parts.Config.ForPlugin(name)
		text, _ := value.AsString(v)
		return text
	}
	return &Found{parts: parts, PlayDirs: []string{"."}, Seen: services.Project{Calls: map[lock.Entry][]services.Call{}, Setting: setting}}
}

// Project walks playbooks and inventories. Where none is named, it takes those in the usual places.
func (f *Found) Project(playbooks, inventories []string) {
	if len(playbooks) == 0 {
		playbooks = f.usualPlaybooks()
	}

	f.addFolders(catalog.FoldersIn("."))
	hosts := &sources{Found: f, more: check.More{Variables: []*value.Dict{f.parts.ExtraVars}}}
	for _, source := range f.orUsual(inventories) {
		hosts.add(source)
	}
	report := check.Everything(f.parts.Check, playbooks, hosts.more)
	f.PlayDirs = append(f.PlayDirs, report.PlayDirs...)
	for _, use := range report.Uses {
		if use.Definition == nil { // a role that came later may have brought it
			use.Definition, _ = f.find(use.Kind, use.Name, use.Site) // the report has the error
		}
		f.Add(use.Definition, use.Site)
		if use.Kind == protocol.KindLookup {
			f.noteCalls(use.Definition, services.CallsIn(use.Text, use.Name)...)
		}
	}
	f.Seen.Variables = append(f.Seen.Variables, report.Variables...)
	f.noteGaps(report)
	f.Unnamed(inventories)
	f.addOwn()
	slices.Sort(f.Gaps)
	f.Gaps = slices.Compact(f.Gaps)
}

func (f *Found) noteCalls(d *catalog.Definition, calls ...services.Call) {
	if plugin := f.parts.Check.Python.Of(d); plugin != nil {
		f.Seen.Calls[plugin.Key] = append(f.Seen.Calls[plugin.Key], calls...)
	}
}

func (f *Found) gap(format string, args ...any) {
	f.Gaps = append(f.Gaps, fmt.Sprintf(format, args...))
}

func (f *Found) addFolders(folders []catalog.Folder) {
	for _, folder := range folders {
		if err := f.parts.Check.Catalog.AddFolders([]catalog.Folder{folder}); err != nil {
			f.gap("%v", err)
		}
	}
}

// noteGaps gives one place for each thing that is missing.
func (f *Found) noteGaps(report check.Report) {
	seen := map[string]bool{}
	for _, finding := range report.Findings {
		mayBeSkipped := len(f.parts.Check.Python.Skipped(finding.Kind)) > 0 // that is only a note to check
		isMissing := finding.Name != "" && (finding.Level != check.Note || mayBeSkipped) && slices.Contains([]string{"module", "filter", "test", "lookup"}, finding.Kind)
		isUnread := finding.Name == "" && (finding.Kind != "syntax" || finding.Level != check.Warning)
		if isMissing && finding.Kind != protocol.KindModule {
			d, _ := f.find(finding.Kind, finding.Name, catalog.Site{})
			isMissing = d == nil
		}
		if (isMissing || isUnread) && !seen[finding.Message] {
			if seen[finding.Message] = true; isMissing {
				f.lookFurther(finding.Kind, finding.Name)
			}
			f.gap("%s:%d: %s", relative(finding.File), max(finding.Line, 1), finding.Message)
		}
	}
}

// lookFurther is for a name that may be in a file that does not load, or be one that ansible-core passes on to a collection.
func (f *Found) lookFurther(kind, name string) {
	plugins := f.parts.Check.Python
	collection, _ := fqcn.Split(name)
	isFunction := kind == protocol.KindFilter || kind == protocol.KindTest
	isInstalled := slices.ContainsFunc(f.PlayDirs, func(dir string) bool { return collection != "" && plugins.CollectionDir(collection, dir) != "" })
	if len(plugins.Search().Cores()) == 0 && (isFunction && isInstalled || catalog.IsForeign(kind, name) && kind != protocol.KindLookup) {
		f.NeedsCore = name
	}
	if !isFunction || collection != "" {
		return
	}
	for _, path := range plugins.Files(kind) {
		all, _ := plugins.InFile(kind, path) // its exam has the error
		if description, err := all[0].Describe(); err != nil || description.Failure != "" {
			if !slices.ContainsFunc(f.Plugins, func(known *python.Plugin) bool { return known.Key == all[0].Key }) {
				f.Plugins = append(f.Plugins, all[0])
			}
		}
	}
}

func relative(path string) string {
	if way, err := filepath.Rel(config.AbsPath("."), path); err == nil && filepath.IsLocal(way) {
		return way
	}
	return path
}

func (f *Found) find(kind, name string, at catalog.Site) (*catalog.Definition, error) {
	if kind == protocol.KindModule {
		return f.parts.Check.Catalog.Module(name, at)
	}
	return f.parts.Check.Catalog.Function(kind, name)
}

// Add takes a definition if it is Python, and with an action the modules and actions that it runs.
func (f *Found) Add(d *catalog.Definition, at catalog.Site) {
	plugin := f.parts.Check.Python.Of(d)
	if plugin == nil || slices.Contains(f.Plugins, plugin) {
		return
	}
	f.Plugins = append(f.Plugins, plugin)
	if plugin.Key.Kind != protocol.KindAction {
		return
	}
	source, _ := plugin.Source() // its exam has the error
	for _, name := range append(f.calledBy(plugin.Package(), source), d.FullName) {
		for _, at.NoActions = range []bool{true, false} {
			called, _ := f.find(protocol.KindModule, name, at) // it was only a guess
			f.Add(called, at)
		}
	}
}

var quotedName = regexp.MustCompile(`(module\w*\s*=\s*|_execute_module\(\s*|_loader\.get\(\s*)?['"](\w[\w.]*)['"]`)

// calledBy guesses from an action's source. A bare word is too often an option's name, unless the project has such a module,
// and a collection mostly names another's modules to tell who is calling it.
func (f *Found) calledBy(code *packages.Package, source []byte) (names []string) {
	for _, match := range quotedName.FindAllSubmatch(source, -1) {
		name := string(match[2])
		own, _ := f.parts.Check.Python.InFolders(protocol.KindModule, name)
		collection, _ := fqcn.Split(name)
		if len(match[1]) > 0 || collection == code.Name || code.Kind == packages.Folder && (collection != "" || own != nil) {
			names = append(names, name)
		}
	}
	return names
}

// Unnamed adds the inventory, vars and callback plugins that a run would use.
func (f *Found) Unnamed(inventories []string) {
	all, missing, err := f.parts.Unnamed(f.orUsual(inventories))
	if err != nil {
		f.gap("%v", err)
	}
	for _, name := range missing {
		f.gap("the inventory or vars plugin %s is not installed", name)
	}
	for _, plugin := range all {
		f.Add(plugin.Definition, catalog.Site{})
	}
}

// addOwn adds all of the project's own plugins of those kinds, since the environment or an argument may pick one for a single run.
func (f *Found) addOwn() {
	for _, kind := range []string{protocol.KindInventory, protocol.KindVars, protocol.KindCallback} {
		all, err := f.parts.Check.Python.InAllFolders(kind)
		if err != nil {
			f.gap("%v", err)
		}
		for _, plugin := range all {
			if plugin.Package().IsBesidePlaybooks {
				f.Add(plugin.Definition, catalog.Site{})
			}
		}
	}
}
