package sources

import (
	"maps"
	"regexp"
	"slices"

	"github.com/wasible/wasible/host/internal/config"
	"github.com/wasible/wasible/host/internal/connvars"
	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/inventory"
	"github.com/wasible/wasible/sdk/value"
)

// passwords are what an inventory's sources say of those for connections and become.
// Nothing is rendered, since that would need the variables that the plugins are about to give.
type passwords struct {
	version  inventory.Version
	texts    []string
	keys     []string        // the files
	madeFrom map[string]bool // the variables that their templates mention, at any remove
}

var word = regexp.MustCompile(`\w+`)

func passwordsIn(view *inventory.View) *passwords {
	isPassword := connvars.Passwords()
	texts, madeFrom, pending := map[string]bool{}, map[string]bool{}, slices.Clone(isPassword)
	for i := 0; i < len(pending); i++ {
		for all := range view.AllVars() {
			v := all.At(pending[i])
			templates := vars.Templates(v)
			if text, isText := value.AsString(v); isText && len(templates) == 0 && i < len(isPassword) {
				texts[text] = true
			}
			for _, template := range templates {
				for _, name := range word.FindAllString(template, -1) {
					if !madeFrom[name] {
						madeFrom[name], pending = true, append(pending, name)
					}
				}
			}
		}
	}
	return &passwords{texts: slices.Collect(maps.Keys(texts)), keys: keysIn(view), madeFrom: madeFrom}
}

func keysIn(view *inventory.View) []string {
	keys, names := map[string]bool{}, connvars.Spellings("ansible_private_key_file")
	for all := range view.AllVars() {
		for _, name := range names {
			if file, _ := value.AsString(all.At(name)); file != "" {
				keys[config.AbsPath(file)] = true
			}
		}
	}
	return slices.Collect(maps.Keys(keys))
}
