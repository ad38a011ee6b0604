//go:build !lab

package conformance

import (
	"path/filepath"
	"slices"
	"testing"
)

func TestLanguage(t *testing.T) {
	bin := build(t)
	for _, name := range withToday(slices.DeleteFunc(allCases(t), needsHosts)) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			check(t, bin, name)
		})
	}
}

// withToday adds a second run of each case that sets no version of its own.
func withToday(cases []string) []string {
	for _, name := range cases {
		if family := filepath.Dir(name); family != "python" && family != "today" {
			cases = append(cases, name+today)
		}
	}
	return cases
}

func TestFailingListNamesRealCases(t *testing.T) {
	cases := withToday(allCases(t))
	// The made-up lines keep the test honest when the list is empty.
	listed := namesIn(failingList(t) + cases[0] + " # real\n# flow/commented-out\nflow/made-up\n")
	unknown := slices.DeleteFunc(listed, func(name string) bool { return slices.Contains(cases, name) })
	if !slices.Equal(unknown, []string{"flow/made-up"}) {
		t.Errorf("these are listed as failing, and are no cases: %s", unknown)
	}
}
