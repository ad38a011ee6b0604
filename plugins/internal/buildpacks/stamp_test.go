package main

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"
)

func TestStampFollowsTheSource(t *testing.T) {
	source := fstest.MapFS{
		"go.mod":          {Data: []byte("module example\n")},
		"main.go":         {Data: []byte("package main\nimport _ \"example/used\"\nfunc main() {}\n")},
		"used/a.go":       {Data: []byte("package used\n")},
		"used/a.yml":      {Data: []byte("modules: {}\n")},
		"used/a_test.go":  {Data: []byte("package used\n")},
		"other/other.go":  {Data: []byte("package other\n")},
		"other/other.yml": {Data: []byte("modules: {}\n")},
	}
	stampAfterEditing := func(name string) []byte {
		dir := t.TempDir()
		if err := os.CopyFS(dir, source); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(dir, name), append(bytes.Clone(source[name].Data), '\n'), 0o600); err != nil {
			t.Fatal(err)
		}
		stamp, err := stampOf(t.Context(), dir)
		if err != nil {
			t.Fatal(err)
		}
		return stamp
	}
	plain := stampAfterEditing("go.mod")
	for name, stale := range map[string]bool{
		"main.go": true, "used/a.go": true, "used/a.yml": true, "used/a_test.go": false, "other/other.go": false, "other/other.yml": false,
	} {
		if got := !bytes.Equal(stampAfterEditing(name), plain); got != stale {
			t.Errorf("after a change to %s, the pack is stale: %t", name, got)
		}
	}
}
