package sources

import (
	"fmt"
	"strings"

	"github.com/wasible/wasible/sdk/value"
)

// written has the marks of each text in the files that a plugin has loaded.
type written map[string]value.Marks

// note lets !unsafe win where a text is written both ways.
func (w written) note(content value.Value) {
	eachLeaf(content, func(leaf value.Value) {
		text, isText := value.AsString(leaf)
		if !isText {
			return
		}
		marked, _ := leaf.(value.Text)
		if before, known := w[text]; known {
			marked.Marks = marked.Marks.Join(before)
		}
		w[text] = marked.Marks
	})
}

// restore gives the operator's text in some variables its marks again. All other text is data.
func (r *runner) restore(given *value.Dict, at value.Pos) *value.Dict {
	restored := &value.Dict{}
	for name, v := range given.All() {
		v, _ = value.Transform(v, func(leaf value.Value) (value.Value, error) { // it fails only as this does
			text, _ := leaf.(string)
			marks, isWritten := r.written[text]
			if marks != 0 && text != "" {
				return value.Text{S: text, Marks: marks}, nil
			}
			if !isWritten && !r.warned && (strings.Contains(text, "{{") || strings.Contains(text, "{%")) {
				r.warned = true
				r.parts.Warn(fmt.Sprintf("%s gave '%s' text that looks like a template. It stays text, as does any more like it: "+
					"only what stands word for word in a file that the plugin has loaded through its loader is rendered", r.definition, value.Str(name)))
			}
			return leaf, nil
		})
		restored.SetAt(name, v, at)
	}
	return restored
}
