package python_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wasible/wasible/host/internal/cli"
	"github.com/wasible/wasible/host/internal/projecttest"
	"github.com/wasible/wasible/internal/ansibletest"
)

// inProject moves into a new folder that holds files, away from the user's own settings, wheels and package index.
func inProject(t testing.TB, files map[string]string) {
	t.Helper()
	projecttest.Enter(t, files)
	for name, text := range map[string]string{
		"ANSIBLE_HOME": t.TempDir(), "XDG_DATA_HOME": t.TempDir(), "PYTHONPATH": "", "PIP_NO_INDEX": "1",
		"PIP_FIND_LINKS": "", "PIP_CONFIG_FILE": os.DevNull,
	} {
		t.Setenv(name, text)
	}
}

// write adds a file to the project, or replaces one.
func write(t testing.TB, name, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

func read(t testing.TB, name string) string {
	t.Helper()
	text, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// expect runs wasible in this process and returns its output, in which all of want must occur. The words of line are its arguments.
func expect(t testing.TB, line string, status int, want ...string) string {
	t.Helper()
	return expectArgs(t, strings.Fields(line), status, want...)
}

// expectArgs is expect for arguments that have spaces.
func expectArgs(t testing.TB, args []string, status int, want ...string) string {
	t.Helper()
	var output strings.Builder
	if got := cli.Main(append([]string{"wasible"}, args...), strings.NewReader(""), &output, &output); got != status {
		t.Fatalf("wasible %s\nexits with %d, want %d:\n%s", strings.Join(args, " "), got, status, &output)
	}
	for _, text := range want {
		if !strings.Contains(output.String(), text) {
			t.Errorf("wasible %s\ndoes not print %q:\n%s", strings.Join(args, " "), text, &output)
		}
	}
	return output.String()
}

// localPlay is a playbook with these tasks for this machine. Each is YAML on one line.
func localPlay(tasks ...string) string {
	return "- hosts: localhost\n  gather_facts: false\n  tasks:\n    - " + strings.Join(tasks, "\n    - ") + "\n"
}

// needCore puts an installed Ansible on PATH.
func needCore(t testing.TB) {
	t.Helper()
	t.Setenv("PATH", ansibletest.Find(t).Path)
}
