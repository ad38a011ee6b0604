package packages

import (
	"slices"
	"testing"
)

func TestAptPolicyAndOrigins(t *testing.T) {
	policy := parsePolicies(`libc6:i386:
  Installed: 2.36-9
  Candidate: 2.36-9+deb12u1
  Version table:
     2.37-1 -1
        100 http://deb.debian.org/debian bookworm-backports/main i386 Packages
     2.36-9+deb12u1 500
        500 http://deb.debian.org/debian bookworm/main i386 Packages
 *** 2.36-9 500
        500 http://deb.debian.org/debian bookworm/main i386 Packages
        100 /var/lib/dpkg/status
`)["libc6:i386"]
	for spec, want := range map[aptSpec]string{
		{"", "=", "2.3*"}: "2.36-9+deb12u1", {"", "=", "2.36-9"}: "2.36-9", {"", "=", "2.36"}: "", {"", "=", "2.37-1"}: "",
	} {
		if got := policy.candidateFor(spec, func(v aptVersion) bool { return v.priority < 0 }); got != want {
			t.Errorf("%v: got %q, want %q", spec, got, want)
		}
	}
	origins := parseOrigins(`Package files:
 100 /var/lib/dpkg/status
     release a=now
 500 http://deb.debian.org/debian bookworm/main i386 Packages
     release v=12.5,o=Debian,a=stable,n=bookworm,l=Debian,c=main,b=i386
     origin deb.debian.org
`)
	if installed := policy.versions[2]; !installed.installed || origins[installed.source] != "Debian" {
		t.Errorf("got %+v in %v", installed, origins)
	}
}

func TestDnfTransactionTable(t *testing.T) {
	gizmo, gadget := rpmPackage{"gizmo", "", "1.0", "1", "noarch"}, rpmPackage{"gadget", "", "1.0", "1", "noarch"}
	got := parseTransaction(`Dependencies resolved.
================================================================
 Package        Arch      Version          Repository      Size
================================================================
Upgrading:
 gizmo          noarch    2:1.10-1         gizmos         5.8 k
     replacing  gadget.noarch 1.0-1
Installing dependencies:
 a-name-too-long-for-its-column
                x86_64    1.0-1            gizmos         5.9 k
Removing unused dependencies:
 old            noarch    1.0-1            @System          0
Skipping packages with broken dependencies:
 broken         noarch    1.0-1            gizmos         5.9 k

Transaction Summary
`, []rpmPackage{gizmo, gadget})
	want := []rpmChange{
		{rpmPackage{"gizmo", "2", "1.10", "1", "noarch"}, false}, {gizmo, true}, {gadget, true},
		{rpmPackage{"a-name-too-long-for-its-column", "", "1.0", "1", "x86_64"}, false}, {rpmPackage{"old", "", "1.0", "1", "noarch"}, true},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestRepoFileKeepsWhatIsNotTheTasks(t *testing.T) {
	const file = "# ours\r\n[a]\r\nname=A\r\nbaseurl=x\r\n  y\r\n[b]\r\nname=B"
	if got := replaceSection(file, "a", "[a]\nbaseurl = x\n\ty\nname = A\n\n"); got != file {
		t.Errorf("the same settings gave %q", got)
	}
	if got := replaceSection(file, "a", "[a]\nname = A\n\n"); got != "# ours\r\n[b]\r\nname=B\n[a]\nname = A\n\n" {
		t.Errorf("other settings gave %q", got)
	}
}
