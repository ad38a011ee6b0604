package jinja

import (
	"errors"
	"maps"
	"slices"
)

// checkNames fails if a template names a filter or test that cannot exist, even in a branch that is not taken, before 2.19.
func (e *Environment) checkNames(t *template) error {
	if e.CouldExist == nil || e.Rules.LazyContainers || t.namesChecked.Load() {
		return nil
	}
	check := func(names []string, find func(string) (*callable, error)) error {
		for _, name := range names {
			if _, err := find(name); errors.As(err, new(unknownPlugin)) && !e.CouldExist(name) {
				return err
			}
		}
		return nil
	}
	err := check(t.Filters, e.filter)
	if err == nil {
		err = check(t.Tests, e.test)
	}
	t.namesChecked.Store(err == nil)
	return err
}

// HasFilter reports whether the engine itself has a filter of this short name.
func HasFilter(name string) bool { return filters[name] != nil }

// HasTest reports whether the engine itself has a test of this short name.
func HasTest(name string) bool { return tests[name] != nil }

// Names returns the short names of the engine's own filters and tests.
func Names() (filterNames, testNames []string) {
	return slices.Sorted(maps.Keys(filters)), slices.Sorted(maps.Keys(tests))
}
