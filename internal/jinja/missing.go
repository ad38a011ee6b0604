package jinja

import (
	"errors"
	"slices"
	"strings"

	"github.com/wasible/wasible/internal/jinja/py"
	"github.com/wasible/wasible/internal/jinja/syntax"
	"github.com/wasible/wasible/sdk/value"
)

// miss is a name, attribute or item that turned out not to exist.
type miss struct {
	undefined value.Undefined
	x         syntax.Expr
	owner     value.Value
	key       value.Value
	frame     *frame
}

// noteMiss remembers the last few. An undefined value is mostly used, and so fails, soon after it is made.
func (r *renderer) noteMiss(m miss) {
	const kept = 8
	if len(r.misses) == kept {
		r.misses = slices.Delete(r.misses, 0, 1)
	}
	r.misses = append(r.misses, m)
}

// noteMember looks at v, the value of x, which asked owner for key.
func (r *renderer) noteMember(x syntax.Expr, owner, key, v value.Value) {
	if undefined, ok := v.(value.Undefined); ok {
		if _, earlier := owner.(value.Undefined); !earlier {
			r.noteMiss(miss{undefined: undefined, x: x, owner: owner, key: key})
		}
	}
}

func (r *renderer) errorAt(line int, err error) error {
	failure := r.current.errorAt(line, err)
	if undefined, ok := errors.AsType[value.Undefined](err); ok {
		for _, m := range r.misses {
			if m.undefined == undefined {
				failure.miss = &m
			}
		}
	}
	return failure
}

// Missing is the variable, attribute or item for lack of which a template failed.
type Missing struct {
	Name string
	// Member is set for an attribute or item. Owner is then the expression that lacks it, if
	// that is a plain path such as a.b, and Variable the first word of the path.
	Member          bool
	Owner, Variable string
	// Known lists the owner's keys, or else the template's own variables.
	Known func() []string
}

// Missing says what was undefined, if this very template asked for it.
func (e *Error) Missing() (Missing, bool) {
	m := e.miss
	if m == nil {
		return Missing{}, false
	}
	missing := Missing{Name: value.Str(m.key), Known: m.known}
	switch x := m.x.(type) {
	case *syntax.Attr:
		missing.Member, missing.Owner = true, plainPath(x.X)
	case *syntax.Item:
		missing.Member, missing.Owner = true, plainPath(x.X)
		if _, written := x.Index.(*syntax.Const); !written {
			missing.Name = "" // it is data, which may be secret
		}
	}
	missing.Variable = missing.Owner[:strings.IndexAny(missing.Owner+".", ".[")]
	return missing, true
}

func (m *miss) known() (names []string) {
	switch owner := py.Unwrap(m.owner).(type) {
	case value.Mapping:
		return owner.Keys()
	case *value.Dict:
		for key := range owner.All() {
			names = append(names, value.Str(key))
		}
	}
	for f := m.frame; f != nil; f = f.parent {
		for _, local := range f.list {
			names = append(names, local.name)
		}
	}
	return names
}

// plainPath writes out an expression such as a.b[c], and gives "" for any other.
func plainPath(x syntax.Expr) string {
	switch x := x.(type) {
	case *syntax.Name:
		return x.Name
	case *syntax.Attr:
		if owner := plainPath(x.X); owner != "" {
			return owner + "." + x.Name
		}
	case *syntax.Item:
		owner, index := plainPath(x.X), plainPath(x.Index)
		if literal, ok := x.Index.(*syntax.Const); ok {
			index = value.Repr(literal.Value)
		}
		if owner != "" && index != "" {
			return owner + "[" + index + "]"
		}
	}
	return ""
}

// Source is the text that failed: a template, or the expression of a condition.
func (e *Error) Source() string {
	if expression, ok := strings.CutSuffix(e.src, conditionEnd); ok {
		return strings.TrimPrefix(expression, conditionStart)
	}
	return e.src
}

// UnknownPlugin returns the filter or test that failed the template by not existing, or "".
func (e *Error) UnknownPlugin() string {
	unknown, _ := errors.AsType[unknownPlugin](e.Err)
	return unknown.name
}
