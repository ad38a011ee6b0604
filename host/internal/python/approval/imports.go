package approval

import (
	"maps"
	"regexp"
	"strings"

	"github.com/wasible/wasible/host/internal/python"
	"github.com/wasible/wasible/host/internal/python/interpreter"
	"github.com/wasible/wasible/host/internal/python/packages"
	"github.com/wasible/wasible/sdk/protocol"
)

// imports is what a plugin has imported, and what it may import once it has a task.
type imports struct {
	view     *packages.View
	packages map[*packages.Package]bool
	loaded   map[string]bool
	seen     map[string]bool
	// named are the top-level names in the import statements of its own file (true) and of the code that is shared with it.
	named map[string]bool
}

func importsOf(plugin *python.Plugin, description *interpreter.Description) imports {
	i := imports{plugin.View(), map[*packages.Package]bool{plugin.Package(): true}, map[string]bool{}, map[string]bool{}, map[string]bool{}}
	for _, name := range description.Imports {
		i.loaded[name] = true
	}
	source, _ := plugin.Source() // it has been described
	folder := strings.TrimPrefix(plugin.Path(), plugin.Package().Dir)
	folder = strings.ReplaceAll(plugin.Package().Prefix+folder[:strings.LastIndexByte(folder, '/')], "/", ".")
	for _, name := range statements(source, folder) {
		i.named[topOf(name)] = true
		i.follow(name)
	}
	for _, name := range description.Imports {
		i.follow(name)
	}
	// ansible-core has its own copy, and takes the system's where there is one. That is seldom one that an index could restore.
	if _, isNamed := i.named["distro"]; !isNamed {
		maps.DeleteFunc(i.packages, func(code *packages.Package, _ bool) bool { return code.Name == "distro" })
	}
	i.dropStrays()
	if plugin.Key.Kind != protocol.KindModule { // wasible's own side of the API uses them where they are installed
		for _, name := range []string{"ansible.module_utils", "jinja2", "markupsafe"} {
			i.follow(name)
		}
	}
	return i
}

// dropStrays leaves out what libraries have merely tried to import, and found in another program's environment.
// If the plugin's own code needs one from there, that may need the others: a distribution's metadata often does not say.
func (i *imports) dropStrays() {
	for code := range i.packages {
		if _, isNamed := i.named[topOf(code.Name)]; isNamed && code.IsStray {
			return
		}
	}
	maps.DeleteFunc(i.packages, func(code *packages.Package, _ bool) bool { return code.IsStray })
}

// follow reads on in a collection's or a role's code, and in what has been loaded of ansible-core. A library's metadata says what it needs.
func (i *imports) follow(name string) {
	if i.seen[name] {
		return
	}
	i.seen[name] = true
	module, _ := i.view.Module(name) // if the plugin does import it, the run says what is wrong
	if module.From == nil {
		return
	}
	i.packages[module.From] = true
	if module.From.Kind == packages.Library || module.From.Kind == packages.Core && !i.loaded[name] {
		return
	}
	if !module.IsPackage {
		name = name[:max(strings.LastIndexByte(name, '.'), 0)]
	}
	for _, imported := range statements(module.Source, name) {
		if top := topOf(imported); module.From.Kind != packages.Core && !i.named[top] {
			i.named[top] = false
		}
		i.follow(imported)
	}
}

var (
	importStatement = regexp.MustCompile(`(?m)^[ \t]*(?:try:[ \t]*)?(?:import[ \t]+([\w., \t]+)|from[ \t]+([\w.]+)[ \t]+import[ \t]*(\([^)]*\)|.*))`)
	importCall      = regexp.MustCompile(`(?:import_module|__import__)\(\s*['"](\w[\w.]*)['"]`)
)

// statements returns the modules that a source may import, wherever it does so. within is the package that holds it.
func statements(source []byte, within string) (names []string) {
	for _, match := range importStatement.FindAllSubmatch(source, -1) {
		names = append(names, firstWords(string(match[1]))...)
		from := string(match[2])
		if rest := strings.TrimLeft(from, "."); rest != from {
			parts := strings.Split(within, ".")
			parts = parts[:max(len(parts)-(len(from)-len(rest)-1), 0)]
			from = strings.Trim(strings.Join(append(parts, rest), "."), ".")
		}
		if from == "" {
			continue
		}
		names = append(names, from)
		for _, member := range firstWords(strings.Trim(string(match[3]), "()")) {
			if member[0] >= '_' { // a class or a constant is no module
				names = append(names, from+"."+member)
			}
		}
	}
	for _, match := range importCall.FindAllSubmatch(source, -1) {
		names = append(names, string(match[1]))
	}
	return names
}

// firstWords takes "a as b, c" for a and c.
func firstWords(list string) (words []string) {
	for item := range strings.SplitSeq(list, ",") {
		if fields := strings.Fields(item); len(fields) > 0 {
			words = append(words, fields[0])
		}
	}
	return words
}
