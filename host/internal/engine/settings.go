package engine

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

// settings renders a task's keywords. It keeps the first error, so that a
// caller can read several and check once.
type settings struct {
	of    *playbook.Task
	scope *vars.Scope
	err   error
}

func (s *settings) note(keyword string, err error) {
	if err != nil && s.err == nil {
		s.err = fmt.Errorf("The field '%s' has an invalid value: %w", keyword, err)
	}
}

// render gives nil for omit.
func (s *settings) render(keyword string, written value.Value) (value.Value, error) {
	switch written.(type) {
	case nil, bool, int64:
		return written, nil
	}
	rendered, err := s.scope.Render(written)
	if s.note(keyword, err); err != nil || isOmit(rendered.Value) {
		return nil, err
	}
	return rendered.Value, nil
}

// own returns a keyword that is not inherited, or nil.
func (s *settings) own(keyword string) value.Value {
	v, _ := s.render(keyword, s.of.Own(keyword))
	return v
}

func (s *settings) inherited(keyword string) (value.Value, error) {
	for written := range s.of.Inherited(keyword) {
		if v, err := s.render(keyword, written); v != nil || err != nil {
			return v, err
		}
	}
	return nil, nil
}

// value returns the nearest value of a keyword, or nil.
func (s *settings) value(keyword string) value.Value {
	v, _ := s.inherited(keyword)
	return v
}

func (s *settings) textOr(keyword, fallback string) string {
	if v := s.value(keyword); v != nil {
		return value.Str(v)
	}
	return fallback
}

func (s *settings) text(keyword string) string { return s.textOr(keyword, "") }

func (s *settings) flagOr(keyword string, fallback bool) (bool, error) {
	v, err := s.inherited(keyword)
	if v == nil || v == "" {
		return fallback, err
	}
	b, ok := value.AsBool(v)
	if !ok {
		err = fmt.Errorf("'%s' is not a valid boolean", value.Str(v))
		s.note(keyword, err)
	}
	return b, err
}

func (s *settings) flag(keyword string) bool {
	b, _ := s.flagOr(keyword, false)
	return b
}

func (s *settings) number(keyword string, fallback float64) float64 {
	v := s.value(keyword)
	if v == nil {
		return fallback
	}
	n, err := toNumber(v)
	s.note(keyword, err)
	return n
}

func toNumber(v value.Value) (float64, error) {
	n, err := strconv.ParseFloat(strings.TrimSuffix(strings.TrimSpace(value.Str(v)), "%"), 64)
	if err != nil {
		return 0, fmt.Errorf("%s is not a number", value.Repr(v))
	}
	return n, nil
}

// describe renders a name for display, and leaves it as written if that fails.
func (e *Engine) describe(name value.Value, scope *vars.Scope) string {
	if name == nil {
		return ""
	}
	if rendered, err := scope.Render(name); err == nil {
		name = rendered.Value
	}
	return value.Str(name)
}
