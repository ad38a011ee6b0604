package sources

import (
	"io/fs"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/config"
	"github.com/wasible/wasible/host/internal/connvars"
	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/internal/yaml"
	"github.com/wasible/wasible/inventory"
	"github.com/wasible/wasible/sdk/value"
)

// passwords are what an inventory's sources, group_vars and host_vars say of those for connections and become.
// Nothing is rendered, since that would need the variables that the plugins are about to give.
type passwords struct {
	version  inventory.Version
	folders  int // of the project, which only grow
	texts    []string
	keys     []string        // the files
	madeFrom map[string]bool // the variables that their templates mention, at any remove
}

var (
	word = regexp.MustCompile(`\w+`)
	// loneVariable is a template that gives another variable's value as it is.
	loneVariable = regexp.MustCompile(`^\{\{\s*(\w+)\s*(?:\|\s*(?:default|d|string|trim)\b.*)?\}\}$`)
)

func (p *Plugins) passwordsIn(view *inventory.View) *passwords {
	folders := p.parts.Project()
	if known := p.passwords.Load(); known != nil && known.version == view.Version() && known.folders == len(folders) {
		return known
	}
	layers := slices.AppendSeq(p.varsFiles(folders), view.AllVars())
	known := &passwords{version: view.Version(), folders: len(folders), keys: keysIn(layers), madeFrom: map[string]bool{}}
	texts, isPassword, pending := map[string]bool{}, map[string]bool{}, slices.Clone(connvars.Credentials())
	for _, name := range pending {
		isPassword[name] = true
	}
	for i := 0; i < len(pending); i++ {
		for _, layer := range layers {
			v := layer.At(pending[i])
			templates, text := vars.Templates(v), p.textOf(v)
			if alias := loneVariable.FindStringSubmatch(text); alias != nil && isPassword[pending[i]] {
				isPassword[alias[1]] = true
			} else if text != "" && len(templates) == 0 && isPassword[pending[i]] {
				texts[text] = true
			}
			for _, name := range word.FindAllString(strings.Join(templates, " "), -1) {
				if !known.madeFrom[name] {
					known.madeFrom[name], pending = true, append(pending, name)
				}
			}
		}
	}
	known.texts = slices.Collect(maps.Keys(texts))
	p.passwords.Store(known)
	return known
}

func (p *Plugins) textOf(v value.Value) (text string) {
	switch v := v.(type) {
	case yaml.Vaulted:
		text, _ = p.parts.Files.Open(v) // no plugin can open it either
	case int64:
		text = value.Str(v)
	default:
		text, _ = value.AsString(v)
	}
	return text
}

// varsFiles returns all that is in the group_vars and host_vars of some folders, whomever it is for.
func (p *Plugins) varsFiles(folders []string) (layers []*value.Dict) {
	for _, folder := range folders {
		for _, kind := range []string{"group_vars", "host_vars"} {
			_ = filepath.WalkDir(filepath.Join(folder, kind)+"/", func(path string, entry fs.DirEntry, err error) error { // it need not exist
				if err == nil && !entry.IsDir() && slices.Contains(append(p.parts.Files.VarsExtensions(), ""), filepath.Ext(path)) {
					layer, _ := p.parts.Files.LoadVars(path) // the inventory reports a bad one, if it needs it
					layers = append(layers, layer)
				}
				return nil
			})
		}
	}
	return layers
}

func keysIn(layers []*value.Dict) []string {
	keys, names := map[string]bool{}, connvars.Spellings("ansible_private_key_file")
	for _, layer := range layers {
		for _, name := range names {
			if file, _ := value.AsString(layer.At(name)); file != "" {
				keys[config.AbsPath(file)] = true
			}
		}
	}
	return slices.Collect(maps.Keys(keys))
}
