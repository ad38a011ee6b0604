//go:build !lab && !linux

package conformance

import "testing"

func testTerminal(t *testing.T, _ string) { t.Skip("the test opens a terminal as Linux does") }
