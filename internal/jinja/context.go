package jinja

import (
	"slices"

	"github.com/wasible/wasible/internal/jinja/py"
	"github.com/wasible/wasible/sdk/value"
)

// Context is the Scope of a filter or test for which Environment.SeesContext holds, and lasts for one call.
// As in Jinja2, it adds what the template has set at its top level, and all that was visible where the template was included.
// The names of the template's own loops, macros and blocks are not in it.
type Context struct {
	Scope
	top *frame
}

func (r *renderer) context() *Context {
	top := r.calling
	for top != nil && top.parent != nil && top.inherited == nil {
		top = top.parent
	}
	return &Context{r.scope, top}
}

// Local returns a name that templates have set, which hides the Scope's.
func (c *Context) Local(name string) (v value.Value, found bool, err error) {
	for f := c.top; f != nil; f = f.parent {
		local := f.find(name)
		if local == nil && f.inherited != nil { // the template may have changed its copy
			local = f.inherited.find(name)
		}
		if local != nil {
			v, err = py.Export(local.value)
			return v, true, err
		}
	}
	return nil, false, nil
}

// Locals lists the names that templates have set to data, as against macros, loops and imports.
func (c *Context) Locals() (names []string) {
	for f := c.top; f != nil; f = f.parent {
		for _, local := range f.list {
			if _, isModule := local.value.(*module); !isModule && !isCallable(local.value) && !slices.Contains(names, local.name) {
				names = append(names, local.name)
			}
		}
	}
	return names
}

// IsIsolated reports whether the template was imported or included without context, and so has none of the Scope's variables.
func (c *Context) IsIsolated() bool {
	f := c.top
	for f != nil && f.parent != nil {
		f = f.parent
	}
	return f != nil && f.isolated
}
