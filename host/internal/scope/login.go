package scope

import (
	"slices"

	"github.com/wasible/wasible/host/internal/connvars"
	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/sdk/value"
)

// LoginVariables are what templates see of the connection to a host where no variable in its scope
// says: each variable's other name, then the keyword, then the default.
func (t *Task) LoginVariables(h *Host, scope *vars.Scope) *value.Dict {
	t.play.learnPasswords(h, scope)
	connections := t.play.run.options.Connections
	d := vars.TrustedDict(connections.ShownConstants()...)
	for _, v := range connections.Shown(h.Name) {
		if definition, found := t.loginDefinition(scope, v); found {
			for _, name := range slices.Backward(v.Names) {
				d.Set(name, definition)
			}
		}
	}
	return d
}

func (t *Task) loginDefinition(scope *vars.Scope, v connvars.Shown) (definition value.Value, found bool) {
	for _, name := range v.Names {
		if definition, found := scope.Definition(name); found {
			return definition, true
		}
	}
	for written := range t.source.Inherited(v.Keyword) {
		// A keyword that is a template could be defined by this very variable.
		if !vars.HasTemplate(written) {
			return written, true
		}
	}
	return vars.Trusted(v.Fallback), v.Fallback != ""
}

// learnPasswords makes secrets of a host's passwords before anything connects, or if nothing ever does.
// One that is a template is left until it is needed, since rendering may fail or run a lookup.
func (p *Play) learnPasswords(h *Host, scope *vars.Scope) {
	if _, done := p.searched.LoadOrStore(h, true); done {
		return
	}
	for _, name := range connvars.Passwords() {
		definition, _ := scope.Definition(name)
		if text, ok := value.AsString(definition); ok && !vars.HasTemplate(definition) {
			p.run.options.Secrets.Add(text)
		}
	}
}
