package scaffold

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// follow runs each sh block, and looks for the lines of an output block in what the last one printed.
// It returns the file that both pages have their module keep.
func follow(t *testing.T, page string) string {
	t.Parallel()
	dir, printed := t.TempDir(), ""
	for _, block := range regexp.MustCompile("(?s)```(sh|output)\n(.*?)```").FindAllStringSubmatch(page, -1) {
		if block[1] == "sh" {
			printed = shell(t, dir, block[2])
			continue
		}
		for line := range strings.Lines(block[2]) {
			if !strings.Contains(printed, line) {
				t.Errorf("%q is not in:\n%s", line, printed)
			}
		}
	}
	return string(must(os.ReadFile(filepath.Join(dir, "hello.txt"))))
}

func TestTutorial(t *testing.T) {
	wantValue(t, follow(t, string(must(os.ReadFile("../../../docs/tutorial.md")))), "Hello from WebAssembly\n")
}

func TestPluginOfTheReadme(t *testing.T) {
	_, section, _ := strings.Cut(string(must(os.ReadFile("../../../README.md"))), "## A plugin")
	wantValue(t, follow(t, section), "Hello")
}
