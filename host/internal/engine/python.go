package engine

import (
	_ "embed"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/wasible/wasible/internal/fqcn"
	"github.com/wasible/wasible/sdk/protocol"
)

// foreignModules lists, between newlines, the short names that Ansible resolves
// to a module of its own or of some collection.
//
//go:embed foreign_modules.txt
var foreignModules string

func ansibleKnows(name string) bool {
	short := fqcn.Short(name)
	return strings.Count(short, ".") >= 2 || strings.Contains(foreignModules, "\n"+short+"\n")
}

// foreignFilters are the short names that Ansible passes on to a collection, and that wasible lacks.
var foreignFilters = strings.Fields(`gcp_kms_encrypt gcp_kms_decrypt k8s_config_resource_name parse_cli parse_cli_textfsm
	parse_xml type5_pw hash_salt comp_type5 vlan_parser`)

// couldExist reports whether Ansible might have a filter or test that wasible lacks.
func (e *Engine) couldExist(name string) bool {
	return strings.Contains(fqcn.Short(name), ".") || slices.Contains(foreignFilters, name) || e.python.hasFunctions.Load()
}

// pythonPlugins are the project's own plugins for Ansible. wasible cannot run
// them, and must not run a built-in of the same name in their place.
type pythonPlugins struct {
	files        sync.Map    // pluginName → path
	hasFunctions atomic.Bool // there are filters or tests, whose names may not all be known
}

type pluginName struct{ kind, name string }

var (
	notPlugins = strings.Fields(".wasm .pyc .pyo .swp .bak .rpm .md .txt .rst .yaml .yml .ini")
	// A filter or test file offers its functions as the keys of a dict.
	offeredFunction = regexp.MustCompile(`['"](\w+)['"]\s*:\s*[A-Za-z_]`)
)

func (p *pythonPlugins) add(kind, dir string) {
	entries, _ := os.ReadDir(dir) // most such folders do not exist
	for _, entry := range entries {
		path, extension := filepath.Join(dir, entry.Name()), filepath.Ext(entry.Name())
		switch {
		case entry.IsDir():
			p.add(kind, path)
		case slices.Contains(notPlugins, extension) || (kind != protocol.KindModule && extension != ".py"):
		case kind == protocol.KindModule || kind == protocol.KindLookup:
			p.files.LoadOrStore(pluginName{kind, strings.TrimSuffix(entry.Name(), extension)}, path)
		default:
			p.hasFunctions.Store(true)
			source, _ := os.ReadFile(path) // Ansible skips a file that it cannot read
			_, offers, _ := strings.Cut(string(source), "def "+kind+"s(")
			for _, match := range offeredFunction.FindAllStringSubmatch(offers, -1) {
				p.files.LoadOrStore(pluginName{kind, match[1]}, path)
			}
		}
	}
}

// find returns the file that Ansible would use for a name, or "".
func (p *pythonPlugins) find(kind, name string) string {
	path, _ := p.files.Load(pluginName{kind, fqcn.TrimLegacy(name)})
	text, _ := path.(string)
	return text
}
