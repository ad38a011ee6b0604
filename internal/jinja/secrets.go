package jinja

import (
	"github.com/wasible/wasible/internal/jinja/py"
	"github.com/wasible/wasible/sdk/value"
)

// Deriver is a Scope that wants to know what is made of a string, which may hold a secret.
type Deriver interface {
	Derived(input, output value.Value)
}

func (r *renderer) derived(input, output value.Value) {
	_, isText := value.AsString(input)
	if deriver, ok := r.scope.(Deriver); ok && isText {
		deriver.Derived(input, output)
	}
}

// rewriting are the built-in filters whose result can give their subject away in another form.
var rewriting = []string{
	"lower", "upper", "capitalize", "title", "trim", "replace", "format", "truncate", "wordwrap", "pprint",
	"escape", "forceescape", "striptags", "tojson", "urlencode", "urlize", "reverse", "join",
}

// This runs after the table of filters is filled, since files are initialised in the order of their names.
func init() {
	for _, name := range rewriting {
		b := filters[name]
		run := b.run
		b.run = func(r *renderer, a *py.Args) (value.Value, error) {
			subject := a.Values[0]
			v, err := run(r, a)
			r.derived(subject, v)
			return v, err
		}
	}
}
