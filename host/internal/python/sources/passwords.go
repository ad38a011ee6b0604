package sources

import (
	"maps"
	"regexp"
	"slices"

	"github.com/wasible/wasible/host/internal/connvars"
	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/inventory"
	"github.com/wasible/wasible/sdk/value"
)

// passwords are what an inventory's sources say of those for connections and become.
// Nothing is rendered, since that would need the variables that the plugins are about to give.
type passwords struct {
	texts    []string
	madeFrom map[string]bool // the variables that their templates mention, at any remove
}

var word = regexp.MustCompile(`\w+`)

func passwordsIn(view *inventory.View) passwords {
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
	return passwords{slices.Collect(maps.Keys(texts)), madeFrom}
}
