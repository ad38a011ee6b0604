package vars

import (
	"errors"
	"fmt"

	"github.com/wasible/wasible/internal/jinja"
	"github.com/wasible/wasible/sdk/value"
)

// family is what a scope shares with those that it leads to.
type family struct {
	depth int
	// undefined has the variables whose own templates were undefined. Such a
	// value travels through templates and plugins as nothing but its message.
	undefined map[value.Undefined]*definitionError
}

// definitionError is a failure to render a variable.
type definitionError struct {
	scope      *Scope
	name       string
	definition value.Value
	err        error
}

func (e *definitionError) Unwrap() error { return e.err }

func (e *definitionError) Error() string {
	if errors.Is(e.err, errRecursion) {
		return e.err.Error()
	}
	return fmt.Sprintf("An unhandled exception occurred while templating '%s': %v", describe(e.definition), e.err)
}

func (f *family) noteUndefined(undefined value.Undefined, cause *definitionError) {
	if f.undefined == nil {
		f.undefined = map[value.Undefined]*definitionError{}
	}
	f.undefined[undefined] = cause
}

// Link is one stage on the way to a failure: a variable's definition, or the text that was being rendered.
type Link struct {
	Variable   string // "" for a template file, and for the first link
	Definition value.Value
	Pos        value.Pos
	// Template is where this stage failed, or nil.
	Template *jinja.Error
}

// Trail follows an error from the text that was being rendered, through
// variables and template files, to its cause. It renders nothing.
func (s *Scope) Trail(err error) []Link {
	trail := []Link{{}}
	for err != nil && len(trail) <= 2*maxNesting {
		last := &trail[len(trail)-1]
		switch e := err.(type) { //nolint:errorlint // each layer is looked at in turn
		case *jinja.Error:
			if e.Name != "" || last.Template != nil {
				trail = append(trail, Link{Template: e})
			} else {
				last.Template = e
			}
		case *definitionError:
			trail = append(trail, Link{Variable: e.name, Definition: withMarks(e.definition), Pos: e.scope.Pos(e.name)})
		case value.Undefined:
			if cause := s.family.undefined[e]; cause != nil {
				err = cause
				continue
			}
		}
		err = errors.Unwrap(err)
	}
	return trail
}

// Pos is where the winning definition of a variable stands, if in a file.
func (s *Scope) Pos(name string) value.Pos {
	for _, layer := range s.layers {
		if layer.Has(name) {
			return layer.KeyPos(name)
		}
	}
	return value.Pos{}
}
