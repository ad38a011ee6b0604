// Package projecttest puts a test that runs wasible's commands in its own process into a project.
package projecttest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

// Enter changes to a new folder with the files and an ansible.cfg. Those that start with #! can be run.
func Enter(t testing.TB, files map[string]string) {
	t.Helper()
	content := fstest.MapFS{"ansible.cfg": {}}
	for name, text := range files {
		content[name] = &fstest.MapFile{Data: []byte(text)}
		if strings.HasPrefix(text, "#!") {
			content[name].Mode = 0o755
		}
	}
	// Tests share compiled code, but not with wasible itself: wazero files a test's under another version, and each would evict the other's.
	if caches, err := os.UserCacheDir(); err == nil && os.Getenv("WASIBLE_CACHE_DIR") == "" {
		t.Setenv("WASIBLE_CACHE_DIR", filepath.Join(caches, "wasible-tests"))
	}
	t.Setenv("WASIBLE_ANSIBLE_VERSION", "2.17.6")
	t.Chdir(t.TempDir())
	t.Setenv("ANSIBLE_CONFIG", "ansible.cfg")
	if err := os.CopyFS(".", content); err != nil {
		t.Fatal(err)
	}
}
