package python

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/python/packages"
	"github.com/wasible/wasible/internal/fqcn"
	"github.com/wasible/wasible/internal/yaml"
	"github.com/wasible/wasible/sdk/value"
)

var documentationConstant = regexp.MustCompile(`(?ms)^(DOCUMENTATION|EXAMPLES|RETURN)\s*=\s*[ru]?(?:"""(.*?)"""|'''(.*?)''')`)

var documentationKeys = map[string]string{"EXAMPLES": "examples", "RETURN": "returns"}

// Documentation is as in a Description, and is never nil. A YAML file beside the plugin stands in for what its source lacks.
// For a plugin that does not load it comes from the text of the source, and so has no fragments.
func (p *Plugin) Documentation() *value.Dict {
	if description, err := p.Describe(); err == nil && description.Documentation.Len() > 0 && p.sidecar() == nil {
		return description.Documentation
	}
	return p.DocumentationAsWritten()
}

// DocumentationAsWritten does not load the plugin.
func (p *Plugin) DocumentationAsWritten() *value.Dict {
	constants := p.sidecar()
	if constants == nil {
		constants = &value.Dict{}
		source, _ := p.Source() // without it there is no documentation
		for _, match := range documentationConstant.FindAllSubmatch(source, -1) {
			constants.Set(string(match[1]), string(match[2])+string(match[3]))
		}
	}
	documentation := DictOf(constants.At("DOCUMENTATION"))
	for constant, key := range documentationKeys {
		if constants.Has(constant) {
			documentation.Set(key, constants.At(constant))
		}
	}
	return documentation
}

// DictOf takes a dict or the YAML of one, and returns an empty one for anything else.
func DictOf(v value.Value) *value.Dict {
	if text, isText := value.AsString(v); isText {
		v, _ = yaml.Load([]byte(text), "", 0)
	}
	if dict, is := v.(*value.Dict); is && dict != nil {
		return dict
	}
	return &value.Dict{}
}

func (p *Plugin) sidecar() *value.Dict {
	tree, err := p.file.code.Read()
	base := path.Join(p.file.code.Prefix, path.Dir(p.file.name), fqcn.Base(p.Definition.FullName))
	for _, extension := range []string{".yml", ".yaml"} {
		var text []byte
		if p.file.code.Kind == packages.Folder { // whose tree has only Python
			text, _ = os.ReadFile(filepath.Join(p.file.code.Dir, base+extension))
		} else if err == nil {
			text = tree.Files[base+extension]
		}
		if constants := DictOf(string(text)); constants.Has("DOCUMENTATION") {
			return constants
		}
	}
	return nil
}

// HasOption implements catalog.Python.
func (p *Plugins) HasOption(module *catalog.Definition, name string) bool {
	for key, option := range DictOf(p.Of(module).Documentation().At("options")).All() {
		aliases, _ := value.AsSlice(DictOf(option).At("aliases"))
		if value.Str(key) == name || slices.ContainsFunc(aliases, func(alias value.Value) bool { return value.Str(alias) == name }) {
			return true
		}
	}
	return false
}
