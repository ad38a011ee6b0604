package vars

import "github.com/wasible/wasible/sdk/value"

// Derived is told by Jinja what it has made of a string, so that a secret stays one in its new form.
func (e *Evaluation) Derived(input, output value.Value) {
	if files := e.Scope.renderer.Files; files != nil && files.Secrets != nil {
		files.Secrets.Derive(input, output)
	}
}

// named tells of a variable that has been read, since its name may make it a secret.
func (r *Renderer) named(name string, v value.Value) {
	if r.Files != nil && r.Files.Secrets != nil {
		r.Files.Secrets.AddNamed(name, v)
	}
}
