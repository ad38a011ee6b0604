package scaffold

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// TestTutorial runs each sh block, and looks for the lines of an output block in what the last one printed.
func TestTutorial(t *testing.T) {
	t.Parallel()
	dir, printed := t.TempDir(), ""
	page := string(must(os.ReadFile("../../../docs/tutorial.md")))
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
	wantValue(t, string(must(os.ReadFile(filepath.Join(dir, "hello.txt")))), "Hello from WebAssembly\n")
}
