//go:build !lab

package conformance

import (
	"slices"
	"testing"
)

func TestLanguage(t *testing.T) {
	bin := build(t)
	for _, name := range slices.DeleteFunc(allCases(t), needsHosts) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			check(t, bin, name)
		})
	}
}

func TestFailingListNamesRealCases(t *testing.T) {
	cases := allCases(t)
	for _, name := range knownFailures(t) {
		if !slices.Contains(cases, name) {
			t.Errorf("failing.txt lists %s, which is not a case", name)
		}
	}
}
