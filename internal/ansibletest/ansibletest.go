// Package ansibletest finds the installed Ansible whose Python the tests run in the sandbox.
package ansibletest

import (
	"os"
	"path/filepath"
	"testing"
)

// Ansible is an environment that has the package ansible.
type Ansible struct {
	// Path is this process's PATH, with the environment's commands after it.
	Path string
	// Packages is its site-packages, which holds ansible_collections.
	Packages string
}

// Find returns the one that ANSIBLE_ENVIRONMENT names. Without it the test is skipped or, in CI, fails.
func Find(t testing.TB) Ansible {
	t.Helper()
	prefix := os.Getenv("ANSIBLE_ENVIRONMENT")
	found, _ := filepath.Glob(filepath.Join(prefix, "lib", "python3*", "site-packages", "ansible_collections"))
	if prefix == "" || len(found) == 0 {
		const reason = "ANSIBLE_ENVIRONMENT must name an environment with Ansible 13; see test/conformance/README.md"
		if os.Getenv("CI") == "true" {
			t.Fatal(reason)
		}
		t.Skip(reason)
	}
	return Ansible{os.Getenv("PATH") + string(filepath.ListSeparator) + filepath.Join(prefix, "bin"), filepath.Dir(found[len(found)-1])}
}
