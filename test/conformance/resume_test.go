//go:build !lab

package conformance

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// fx is the side effect of the playbooks here: it appends its words to a log. A file
// named after them makes it fail, stall, or kill wasible before or after that, once.
const fx = `#!/bin/sh
fault=fault-$(echo "$*" | tr ' ' -)
kind=$(cat "$fault" 2>/dev/null) && rm "$fault"
case $kind in
fail) exit 1 ;;
stall) sleep 3; exit 1 ;;
before) kill -9 "$(cat pid)"; exit 1 ;;
interrupt) kill -INT "$(cat pid)"; sleep 3; exit 1 ;;
esac
echo "$*" >>log
echo "$*"
if [ "$kind" = after ]; then kill -9 "$(cat pid)"; fi
`

const killed = -1

// repair is a project whose runs keep a journal.
type repair struct{ project }

func newRepair(t *testing.T, bin string, files map[string]string) repair {
	r := repair{newProject(t, bin, nil)}
	for name, content := range files {
		r.write(name, content)
	}
	r.write("fx", fx)
	return r
}

// write spells out FX, which stands for a task's action.
func (r repair) write(name, content string) {
	r.project.write(name, strings.ReplaceAll(content, "FX ", "command: sh fx {{ inventory_hostname }} "))
}

func (r repair) read(name string) string {
	data, _ := os.ReadFile(filepath.Join(r.dir, name))
	return string(data)
}

func (r repair) edit(name, from, to string) {
	r.Helper()
	text := strings.ReplaceAll(r.read(name), "command: sh fx {{ inventory_hostname }} ", "FX ")
	if !strings.Contains(text, from) {
		r.Fatalf("%s has no %q", name, from)
	}
	r.write(name, strings.Replace(text, from, to, 1))
}

func (r repair) fault(effect, kind string) {
	r.write("fault-"+strings.ReplaceAll(effect, " ", "-"), kind)
}

func (r repair) command(name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(r.Context(), name, args...)
	cmd.Dir = r.dir
	return cmd
}

// try runs wasible playbook, on hosts a and b unless the words name others.
func (r repair) try(words string) (out string, status int) {
	if !strings.Contains(words, "-i ") {
		words += " -i a,b"
	}
	script := `echo $$ >pid; exec "$0" playbook -c local ` + words
	cmd := r.command("sh", "-c", script, filepath.Join(r.bin, "wasible"))
	said, _ := cmd.CombinedOutput()
	return string(said), cmd.ProcessState.ExitCode()
}

func (r repair) play(words string, status int, want ...string) string {
	r.Helper()
	out, got := r.try(words)
	if got != status {
		r.Fatalf("%s: exit status %d, want %d:\n%s", words, got, status, out)
	}
	for _, text := range want {
		if !strings.Contains(out, text) {
			r.Errorf("%s: no %q in:\n%s", words, text, out)
		}
	}
	return out
}

// start and resume work on one host at a time, so that the log has one order.
func (r repair) start(words string, status int, want ...string) string {
	r.Helper()
	return r.play("-f 1 --journal j site.yml "+words, status, want...)
}

func (r repair) resume(words string, status int, want ...string) string {
	r.Helper()
	return r.play("-f 1 --resume j site.yml "+words, status, want...)
}

// did checks the effects since it was last called.
func (r repair) did(want string) {
	r.Helper()
	if got := strings.ReplaceAll(strings.TrimSpace(r.read("log")), "\n", ", "); got != want {
		r.Errorf("effects:\n got %s\nwant %s", got, want)
	}
	r.write("log", "")
}

func sortedLines(text string) []string { return slices.Sorted(strings.Lines(text)) }

func TestResume(t *testing.T) {
	bin := build(t)
	t.Setenv("WASIBLE_JOURNAL_KEY_FILE", filepath.Join(t.TempDir(), "key"))
	t.Run("fixture", func(t *testing.T) { resumesTheFixture(t, bin) })
	for _, c := range resumptions {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			c.steps(newRepair(t, bin, map[string]string{"site.yml": c.site}))
		})
	}
	for _, c := range edits {
		t.Run("edit/"+c.name, func(t *testing.T) {
			t.Parallel()
			c.check(t, bin)
		})
	}
	t.Run("random faults", func(t *testing.T) { survivesRandomFaults(t, bin) })
}

// The journal of format 1 in testdata was written by a run that failed on b. It must stay readable.
func resumesTheFixture(t *testing.T, bin string) {
	r := newRepair(t, bin, nil)
	if err := os.CopyFS(r.dir, os.DirFS("testdata/journal-1")); err != nil {
		t.Fatal(err)
	}
	t.Setenv("WASIBLE_JOURNAL_KEY_FILE", filepath.Join(r.dir, "absent"))
	r.resume("", 1, "its key is not at")
	t.Setenv("WASIBLE_JOURNAL_KEY_FILE", filepath.Join(r.dir, "key"))
	r.resume("", 0, "b                          : ok=8")
	r.did("b item 2, b end first 18446744073709551616 2020-01-02 True, b handler")
}
