//go:build !lab

package conformance

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const runSite = "playbook -i node, -c local site.yml"

// project is a scratch folder in which wasible runs.
type project struct {
	*testing.T
	bin, dir string
}

func newProject(t *testing.T, bin string, files map[string]string) project {
	p := project{t, bin, t.TempDir()}
	for name, content := range files {
		p.write(name, content)
	}
	return p
}

func (p project) write(name, content string) {
	p.Helper()
	path := filepath.Join(p.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		p.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		p.Fatal(err)
	}
}

func (p project) has(name string) bool {
	_, err := os.Stat(filepath.Join(p.dir, name))
	return err == nil
}

// expect runs wasible, checks its status and that it says each of want, and returns all that it said.
func (p project) expect(words string, status int, want ...string) string {
	p.Helper()
	cmd := exec.CommandContext(p.Context(), filepath.Join(p.bin, "wasible"), strings.Fields(words)...)
	cmd.Dir = p.dir
	out, _ := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != status {
		p.Errorf("%s: exit status %d, want %d:\n%s", words, cmd.ProcessState.ExitCode(), status, out)
	}
	for _, text := range want {
		if !strings.Contains(string(out), text) {
			p.Errorf("%s: no %q in:\n%s", words, text, out)
		}
	}
	return string(out)
}
