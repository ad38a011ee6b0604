// Package conformance runs the recorded cases against a fresh build of wasible.
package conformance

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wasible/wasible/internal/ansibletest"
	"github.com/wasible/wasible/internal/generation"
)

var links = []string{
	"ansible", "ansible-playbook", "ansible-inventory", "ansible-vault",
	"ansible-doc", "ansible-galaxy", "ansible-config",
}

// The tests that are written in Go hold wasible to the older rules, whatever Ansible this machine has.
func TestMain(m *testing.M) {
	_ = os.Setenv("WASIBLE_ANSIBLE_VERSION", generation.Older) // the name is valid
	m.Run()
}

// build returns a folder that holds wasible and its ansible-* links.
func build(t *testing.T, flags ...string) string {
	t.Helper()
	bin := t.TempDir()
	args := slices.Concat([]string{"build", "-trimpath", "-o", bin}, flags, []string{"../../host/cmd/wasible"})
	if out, err := exec.CommandContext(t.Context(), "go", args...).CombinedOutput(); err != nil {
		t.Fatalf("go build: %v\n%s", err, out)
	}
	for _, link := range links {
		if err := os.Symlink("wasible", filepath.Join(bin, link)); err != nil {
			t.Fatal(err)
		}
	}
	return bin
}

// allCases lists every folder that holds a cmd file.
func allCases(t *testing.T) []string {
	t.Helper()
	var cases []string
	err := filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		if info, err := os.Stat(filepath.Join(path, "cmd")); err == nil && info.Mode().IsRegular() {
			cases = append(cases, path)
			return filepath.SkipDir
		}
		return nil
	})
	if err != nil || len(cases) == 0 {
		t.Fatalf("found %d cases: %v", len(cases), err)
	}
	return cases
}

// today ends the name of a case that is run as ansible-core 2.20.
const today = "@2.20"

func needsServer(name string) bool { return filepath.Dir(name) == "servers" }

func isOfCollection(name string) bool {
	return filepath.Dir(name) == "collections" || needsServer(name)
}

func needsHosts(name string) bool {
	return strings.HasSuffix(filepath.Dir(name), "remote") || isOfCollection(name)
}

func failingList(t *testing.T) string {
	t.Helper()
	data, err := os.ReadFile("failing.txt")
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func namesIn(list string) (names []string) {
	for line := range strings.Lines(list) {
		name, _, _ := strings.Cut(line, "#")
		names = append(names, strings.Fields(name)...)
	}
	return names
}

// check runs one case and holds its outcome against failing.txt.
func check(t *testing.T, bin, listedAs string) {
	t.Helper()
	name, isToday := strings.CutSuffix(listedAs, today)
	run := exec.CommandContext(t.Context(), "./run", "--bin", bin, "--timeout", "300", name)
	if isToday {
		run.Args = append(run.Args, "--today")
	}
	if strings.HasPrefix(name, "python") || isOfCollection(name) {
		ansible := ansibletest.Find(t)
		run.Env = append(os.Environ(), "PATH="+ansible.Path, "LAB_COLLECTIONS="+ansible.Packages)
	}
	out, err := run.CombinedOutput()
	exit, _ := errors.AsType[*exec.ExitError](err)
	differs := exit != nil && strings.HasPrefix(string(out), "FAIL "+name)
	switch listed := slices.Contains(namesIn(failingList(t)), listedAs); {
	case listed && err == nil:
		t.Errorf("%s passes: take it out of failing.txt", listedAs)
	case listed && differs:
		t.Skip("listed in failing.txt")
	case err != nil:
		t.Errorf("%v\n%s", err, out)
	}
}
