package packages

import (
	"cmp"
	"strings"
	"testing"
)

func TestVersionsSortInOrder(t *testing.T) {
	python := func(a, b string) int { return compareDebian(sortablePython(a), sortablePython(b)) }
	for _, test := range []struct {
		compare   func(a, b string) int
		ascending string
	}{
		{compareDebian, "1.0~~ 1.0~~a 1.0~rc1 1.0 1.0-1 1.0-1+b1 1.0-10 1.0a 1.0+dfsg 1.0.1 1.10 99999999999999999999999 1:0.1"},
		{compareRPMPart, "1.0~rc1 1.0~rc2 1.0 1.0^git1 1.0a 1.0b 1.0.1 1.9 1.10 2"},
		{python, "1.0.dev1 1.0a1 1.0b2 1.0rc1 1.0 1.0.post1 1.0.1 1.10 1!0.1"},
	} {
		versions := strings.Fields(test.ascending)
		for i, a := range versions {
			for j, b := range versions {
				if got := test.compare(a, b); got != cmp.Compare(i, j) {
					t.Errorf("%s against %s gives %d", a, b, got)
				}
			}
		}
	}
}

func TestPythonRequirements(t *testing.T) {
	const frozen = "My_Gizmo==1.4.2\nother==2.0\n"
	for requirement, want := range map[string]bool{
		"my-gizmo": true, "my.gizmo[a,b]>=1,<2": true, "my-gizmo~=1.3": true, "my-gizmo==1.4.*": true, "other==2": true,
		"my": false, "my-gizmo~=1.3.0": false, "my-gizmo!=1.4.*": false, "my-gizmo > 1.4.2": false, "other!=2.0.0": false,
	} {
		if got := isMet(requirement, frozen); got != want {
			t.Errorf("%s: got %v", requirement, got)
		}
	}
}

func TestRPMPatterns(t *testing.T) {
	p := rpmPackage{"docker-ce", "3", "24.0.7", "1.el9", "x86_64"}
	for pattern, want := range map[string]bool{
		"docker-ce": true, "docker-ce.x86_64": true, "docker-ce-24.0.7": true, "docker-ce-3:24.0.7-1.el9.x86_64": true,
		"docker-ce-24.*": true, "docker*": true,
		"docker": false, "docker-ce-cli": false, "docker-ce-24.0": false, "docker-ce.i686": false, "docker-ce-2:24.0.7": false,
	} {
		if got := len(selectRPMs(pattern, []rpmPackage{p})) > 0; got != want {
			t.Errorf("%s: got %v", pattern, got)
		}
	}
}
