package catalog

import (
	_ "embed"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/wasible/wasible/host/internal/lock"
	"github.com/wasible/wasible/internal/fqcn"
	"github.com/wasible/wasible/sdk/protocol"
)

// foreignModules lists, between newlines, the short names that Ansible resolves
// to a module of its own or of some collection. They are the names in ansible-core's
// modules folder, and those that its ansible_builtin_runtime.yml redirects.
//
//go:embed foreign_modules.txt
var foreignModules string

// foreignFilters are the short names that Ansible passes on to a collection, and that wasible lacks.
var foreignFilters = strings.Fields(`gcp_kms_encrypt gcp_kms_decrypt k8s_config_resource_name parse_cli parse_cli_textfsm
	parse_xml type5_pw hash_salt comp_type5 vlan_parser`)

// ModuleCouldExist reports whether a name that Module does not find is an action's, or may
// still be a module's and no mistake. A task with such a module loads, and fails only if it is reached.
func (c *Catalog) ModuleCouldExist(name string, at Site) bool {
	name = fqcn.Short(name)
	if collection, short := fqcn.Split(name); collection != "" {
		return c.options.CollectionDir(collection, at.PlayDir) == "" || c.collectionOffers(collection, short, at)
	}
	return c.options.Native(protocol.KindModule, name) || strings.Contains(foreignModules, "\n"+name+"\n") ||
		slices.ContainsFunc(at.Collections, func(collection string) bool { return c.collectionOffers(collection, name, at) })
}

// FunctionCouldExist reports whether Ansible might have a filter or test that wasible lacks.
func (c *Catalog) FunctionCouldExist(name string) bool {
	return strings.Contains(fqcn.Short(name), ".") || slices.Contains(foreignFilters, name) || c.python.hasFunctions.Load()
}

// pythonFiles are the project's own plugins for Ansible. wasible cannot run
// them, and must not run a built-in of the same name in their place.
type pythonFiles struct {
	files        sync.Map    // lock.Entry → path
	hasFunctions atomic.Bool // there are filters or tests, whose names may not all be known
}

var (
	notPlugins = strings.Fields(".wasm .pyc .pyo .swp .bak .rpm .md .txt .rst .yaml .yml .ini")
	// A filter or test file offers its functions as the keys of a dict.
	offeredFunction = regexp.MustCompile(`['"](\w+)['"]\s*:\s*[A-Za-z_]`)
)

func (p *pythonFiles) add(kind, dir string) {
	entries, _ := os.ReadDir(dir) // most such folders do not exist
	for _, entry := range entries {
		path, extension := filepath.Join(dir, entry.Name()), filepath.Ext(entry.Name())
		switch {
		case entry.IsDir():
			p.add(kind, path)
		case slices.Contains(notPlugins, extension) || (kind != protocol.KindModule && extension != ".py"):
		case kind == protocol.KindModule || kind == protocol.KindLookup:
			p.files.LoadOrStore(lock.Entry{Kind: kind, Name: strings.TrimSuffix(entry.Name(), extension)}, path)
		default:
			p.hasFunctions.Store(true)
			source, _ := os.ReadFile(path) // Ansible skips a file that it cannot read
			_, offers, _ := strings.Cut(string(source), "def "+kind+"s(")
			for _, match := range offeredFunction.FindAllStringSubmatch(offers, -1) {
				p.files.LoadOrStore(lock.Entry{Kind: kind, Name: match[1]}, path)
			}
		}
	}
}

// find returns the file that Ansible would use for a name, or "".
func (p *pythonFiles) find(kind, name string) string {
	path, _ := p.files.Load(lock.Entry{Kind: kind, Name: fqcn.TrimLegacy(name)})
	text, _ := path.(string)
	return text
}
