package vars

import (
	"errors"
	"fmt"

	"github.com/wasible/wasible/sdk/value"
)

// Condition evaluates one item of when, until, that and their like.
func (s *Scope) Condition(condition value.Value) (bool, error) {
	if b, ok := condition.(bool); ok {
		return b, nil
	}
	if text, isText := value.AsString(condition); condition == nil || isText && text == "" && !s.Rules().BooleanConditions {
		return true, nil
	}
	defer s.time().End()
	holds, err := s.condition(condition)
	if err == nil || (s.renderer.Lenient && errors.As(err, new(value.Undefined))) {
		return holds, nil
	}
	text := describe(condition)
	if errors.As(err, new(value.Undefined)) {
		err = fmt.Errorf("error while evaluating conditional (%s): %w", text, err)
	}
	return false, fmt.Errorf("The conditional check '%s' failed. The error was: %w", text, err)
}

func (s *Scope) condition(condition value.Value) (bool, error) {
	if s.Rules().BooleanConditions {
		return s.booleanCondition(condition)
	}
	if isTemplate(condition) {
		s.renderer.Warn("conditional statements should not include jinja2 templating delimiters such as {{ }} or {% %}. Found: " +
			describe(condition))
	}
	rendered, err := s.Render(condition)
	if b, ok := rendered.Value.(bool); ok || err != nil || value.Str(rendered.Value) == "" {
		return b, err
	}
	if rendered.Marks&value.Trusted == 0 {
		return false, errors.New("Conditional is marked as unsafe, and cannot be evaluated.")
	}
	return s.renderer.Jinja.Condition(value.Str(rendered.Value), s.Evaluation())
}

// FirstFalse returns the first of the conditions that does not hold.
func (s *Scope) FirstFalse(conditions []value.Value) (condition value.Value, found bool, err error) {
	for _, condition := range conditions {
		if holds, err := s.Condition(condition); err != nil || !holds {
			plain, _ := value.Strip(condition)
			return plain, err == nil, err
		}
	}
	return nil, false, nil
}

// AllHold evaluates conditions until one is false.
func (s *Scope) AllHold(conditions []value.Value) (bool, error) {
	_, found, err := s.FirstFalse(conditions)
	return !found && err == nil, err
}
