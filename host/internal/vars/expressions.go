package vars

import (
	"errors"
	"fmt"
	"strings"

	"github.com/wasible/wasible/internal/generation"
	"github.com/wasible/wasible/internal/jinja"
	"github.com/wasible/wasible/sdk/value"
)

// This file has conditions, names and debug's var as ansible-core takes them from 2.19 on.

const allowBroken = "allow_broken_conditionals = true"

// isAllTemplate reports whether text starts and ends as a template does.
func isAllTemplate(text string) bool {
	return (strings.HasPrefix(text, "{{") || strings.HasPrefix(text, "{%")) && (strings.HasSuffix(text, "}}") || strings.HasSuffix(text, "%}"))
}

// AsExpression returns the expression that was written, or that a template of its own names. If it gives no text, that is the result.
func (s *Scope) AsExpression(written value.Value) (Rendered, error) {
	text, isText := written.(value.Text)
	if text.S = strings.TrimSpace(text.S); !isText {
		return s.Render(written)
	} else if !isTemplate(text) || !isAllTemplate(text.S) {
		return Rendered{text.S, text.Marks}, nil
	}
	rendered, err := s.Render(text)
	if _, isText := rendered.Value.(string); isText && err == nil && !s.renderer.Jinja.IsOneExpression(text.S) {
		err = generation.Rejected("An expression cannot be built by a template.", "")
	}
	return rendered, err
}

func (s *Scope) booleanCondition(condition value.Value) (bool, error) {
	if _, isText := value.AsString(condition); !isText {
		if _, isRendered := condition.(Rendered); !isRendered {
			return s.broken(value.Truthy(condition), "Conditional expressions must be strings.")
		}
	}
	result, err := s.AsExpression(condition)
	expression, isText := result.Value.(string)
	switch {
	case err != nil:
		return false, err
	case result.Value == nil || isText && strings.TrimSpace(expression) == "":
		return s.broken(true, "Empty conditional expressions are not allowed.")
	case isText && result.Marks&value.Trusted == 0:
		return false, errors.New("Encountered untrusted template or expression.")
	case isText:
		if result.Value, err = s.valueOf(expression, true); err != nil {
			return false, err
		}
	}
	if holds, isBoolean := result.Value.(bool); isBoolean {
		return holds, nil
	}
	v, err := jinja.Stored(result.Value, jinja.Fail)
	if err != nil {
		return false, err
	}
	holds := value.Truthy(v)
	return s.broken(holds, fmt.Sprintf("Conditional result (%s) was derived from value of type '%s'. Conditionals must have a boolean result.",
		value.Str(holds), value.TypeName(v)))
}

func (s *Scope) valueOf(expression string, isCondition bool) (value.Value, error) {
	v, err := s.renderer.Jinja.Value(expression, s.Evaluation(), isCondition)
	if _, isSyntax := errors.AsType[*jinja.SyntaxError](err); isSyntax && jinja.IsTemplate(expression) {
		err = generation.Rejected("Template delimiters are not supported in expressions.", "")
	}
	return v, err
}

// broken gives what a condition used to give, if a setting allows that.
func (s *Scope) broken(holds bool, problem string) (bool, error) {
	if !s.renderer.AllowBrokenConditions {
		return false, generation.Rejected(problem, allowBroken)
	}
	s.renderer.Warn(problem)
	return holds, nil
}

// Inspect gives the value of an expression for people, with a note in place of whatever is undefined.
func (s *Scope) Inspect(expression string) (value.Value, error) {
	defer s.time().End()
	note := Numbered()
	standIn := func(err error) (value.Value, error) {
		if errors.As(err, new(value.Undefined)) {
			return note(err), nil
		}
		return nil, err
	}
	v, err := s.valueOf(expression, false)
	if err != nil {
		return standIn(err)
	}
	return jinja.Stored(v, standIn)
}

// Display renders a name for people. If that fails it is left as written, or has the errors in it.
func (s *Scope) Display(name value.Value) string {
	if text, _ := name.(value.Text); s.Rules().ErrorsInPlace && isTemplate(name) {
		return s.renderer.Jinja.Display(text.S, s.Evaluation(), Numbered())
	}
	if rendered, err := s.Render(name); err == nil {
		name = rendered.Value
	}
	return value.Str(name)
}
