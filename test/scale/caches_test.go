//go:build lab

package scale

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

func TestCachesMayBeSharedReadOnlyOrCorrupt(t *testing.T) {
	p := labProject(t, 2, `
- hosts: all
  gather_subset: min
  tasks:
    - assert: {that: "ansible_hostname == 'node' + inventory_hostname[1:]"}
`)
	caches := t.TempDir()
	p.env = append(p.env, "WASIBLE_CACHE_DIR="+caches+"/compiled",
		"ANSIBLE_GATHERING=smart", "ANSIBLE_CACHE_PLUGIN=jsonfile", "ANSIBLE_CACHE_PLUGIN_CONNECTION="+caches+"/facts")

	for _, r := range []*process{p.start(), p.start()} {
		<-r.done
		wantCount(t, r.expect(0), "WARNING", 0)
	}
	wantCount(t, p.run(), "Gathering Facts", 0)

	// Root writes whatever the mode, but not to a read-only mount.
	p.wrapper = []string{"unshare", "-m", "sh", "-c", `mount --bind -o ro "$0" "$0" && exec "$@"`, caches}
	output := p.run("--flush-cache")
	wantCount(t, output, "Gathering Facts", 1)
	wantCount(t, output, "the fact cache cannot be written", 2)
	p.wrapper = nil

	must(t, filepath.WalkDir(caches, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || entry.Name() == "seal" { // a broken seal would give the rest away
			return err
		}
		data, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		clear(data[len(data)/3 : len(data)/2])
		return os.WriteFile(path, data, 0o600)
	}))
	output = p.run()
	wantCount(t, output, "ignoring the cached facts", 2)
	wantCount(t, output, ": ok=2 ", 2)
	wantCount(t, p.run(), "WARNING", 0)
}
