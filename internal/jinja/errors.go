package jinja

import (
	"errors"
	"fmt"
	"strings"

	"github.com/wasible/wasible/internal/jinja/py"
	"github.com/wasible/wasible/internal/jinja/syntax"
	"github.com/wasible/wasible/sdk/value"
)

// Error is a failure at a line of a template.
type Error struct {
	// Name is that of the file, and empty for a string.
	Name string
	Line int
	Err  error
	src  string
	miss *miss
}

func (t *template) errorAt(line int, err error) *Error {
	return &Error{Name: t.name, Line: line + t.headerLines, Err: err, src: t.src}
}

func (e *Error) Unwrap() error { return e.Err }

// Error uses Ansible's words, which playbooks test for. A file is named where
// Ansible would quote all of it.
func (e *Error) Error() string {
	message := e.Err.Error()
	switch e.Err.(type) { //nolint:errorlint // a wrapped one is from another template, which has put it in words
	case *syntax.Error, unknownPlugin:
		if e.Name == "" {
			message = "template error while templating string: " + message + ". String: " + e.src
			if strings.HasSuffix(e.src, conditionEnd) {
				message += ". " + e.Err.Error()
			}
		} else {
			message = "template error while templating string: TemplateSyntaxError: " + message
		}
	case py.TypeError:
		if e.Name == "" {
			message = "Unexpected templating type error occurred on (" + e.src + "): " + message
		} else {
			message = "Unexpected templating type error occurred: " + message
		}
	}
	switch {
	case e.Name != "":
		return fmt.Sprintf("%s:%d: %s", e.Name, e.Line, message)
	case strings.Contains(strings.TrimSpace(e.src), "\n"):
		return fmt.Sprintf("%s (line %d of the template)", message, e.Line)
	}
	return message
}

// SyntaxError is the cause of an Error for text that does not parse.
type SyntaxError = syntax.Error

// unknownPlugin is a filter or test that nothing provides.
type unknownPlugin struct{ kind, name string }

func (u unknownPlugin) Error() string {
	if strings.ContainsFunc(u.name, py.IsSpace) {
		return fmt.Sprintf("Could not load %q: 'invalid plugin name: ansible.builtin.%s'", u.name, u.name)
	}
	return fmt.Sprintf("Could not load %q: No %s named '%s'", u.name, u.kind, u.name)
}

var errRecursion = fmt.Errorf("maximum recursion depth exceeded: macros, loops and includes nest more than %d deep", maxRecursion)

// explain gives err the place at which the render failed.
func (r *renderer) explain(err error) error {
	switch {
	case err == nil:
		return nil
	case r.failure != nil && errors.Is(r.failure, err):
		return r.failure
	}
	return r.errorAt(1, err)
}

func undefinedName(name string) value.Undefined {
	return value.Undefined{Message: "'" + name + "' is undefined"}
}

// undefinedMember is the result of asking owner for an attribute or item that it lacks.
func undefinedMember(owner, key value.Value) value.Undefined {
	if view, ok := py.Unwrap(owner).(View); ok {
		return view.Missing(value.Str(key))
	}
	kind := value.TypeName(owner) + " object"
	switch owner := owner.(type) {
	case nil:
		kind = "None"
	case value.Time, py.Delta:
		kind = "datetime." + kind
	case interface{ Module() string }:
		kind = owner.Module() + "." + kind
	}
	if name, ok := value.AsString(key); ok {
		return value.Undefined{Message: "'" + kind + "' has no attribute " + value.Repr(name)}
	}
	text, err := py.Repr(key)
	if err != nil {
		text = value.TypeName(key)
	}
	return value.Undefined{Message: kind + " has no element " + text}
}
