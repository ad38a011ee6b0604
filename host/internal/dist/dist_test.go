package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestDebVersionsSortAsGoSortsThem(t *testing.T) {
	if _, err := exec.LookPath("dpkg"); err != nil {
		t.Skip(err)
	}
	versions := []string{
		"0.0.0-20260101000000-fedcba987654", "0.0.0-20260102000000-0123456789ab+dirty", "1.0.0-rc.1",
		"1.0.0-rc.1.0.20260103000000-0123456789ab", "1.0.0", "1.0.1-0.20260104000000-0123456789ab", "1.0.1",
	}
	for i, later := range versions[1:] {
		earlier := debVersion(versions[i])
		if output, err := exec.Command("dpkg", "--compare-versions", earlier, "lt", debVersion(later)).CombinedOutput(); err != nil || len(output) > 0 {
			t.Errorf("%s is not before %s: %v %s", earlier, debVersion(later), err, output)
		}
	}
}

func TestArchiveUnpacksAndIsReproducible(t *testing.T) {
	r := &release{
		os: "darwin", arch: "arm64", version: "1.2.3", date: time.Unix(1e9, 0), links: []string{"ansible-playbook"},
		binary: []byte("#!/bin/sh\nbasename \"$0\"\n"), papers: []entry{{name: "docs/install.md", content: []byte("text")}},
	}
	archive, err := r.archive()
	if again, _ := r.archive(); err != nil || !bytes.Equal(archive, again) {
		t.Fatalf("two archives of one release differ, or: %v", err)
	}
	dir := t.TempDir()
	for _, name := range []string{"wasible_earlier.tar.gz", "a.tar.gz"} {
		if err := write(dir, map[string][]byte{name: archive}); err != nil {
			t.Fatal(err)
		}
	}
	cmd := exec.Command("sh", "-ec", `sha256sum -c SHA256SUMS; tar xzf *.tar.gz; cd wasible_1.2.3_darwin_arm64; ls bin; ansible-links/ansible-playbook`)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "LC_ALL=C")
	if output, err := cmd.CombinedOutput(); err != nil || string(output) != "a.tar.gz: OK\nwasible\nansible-playbook\n" {
		t.Errorf("%v\n%s", err, output)
	}
	if info, err := os.Stat(filepath.Join(dir, r.archiveName(), "docs/install.md")); err != nil || !info.ModTime().Equal(r.date) {
		t.Errorf("the manual is missing or has another date: %v", err)
	}
}

func TestNoticesCoverTheHostAndThePacks(t *testing.T) {
	t.Chdir("../../..")
	notices, err := thirdPartyNotices("linux", "amd64")
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"Go and its standard library: LICENSE", "tetratelabs/wazero", "PYTHON SOFTWARE FOUNDATION LICENSE", ": NOTICE\n", "GehirnInc/crypt", "gopkg.in/yaml.v3"} {
		if !strings.Contains(string(notices), want) {
			t.Errorf("the notices lack %q", want)
		}
	}
}
