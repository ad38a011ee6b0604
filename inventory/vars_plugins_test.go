package inventory

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wasible/wasible/sdk/value"
)

func TestVarsPluginIsNeverSkipped(t *testing.T) {
	for name, c := range map[string]struct {
		file, source string
		enabled      []string
		want         string
	}{
		"none":            {want: "port 80"},
		"beside":          {file: "vars_plugins/sops.py", want: "sops.py is not supported"},
		"in the path":     {file: "lib/sops.py", want: "sops.py is not supported"},
		"enabled":         {enabled: []string{"host_group_vars", "community.sops.sops"}, want: "community.sops.sops is not supported"},
		"not enabled":     {file: "vars_plugins/sops.py", source: "class VarsModule:\n    REQUIRES_ENABLED = True\n", want: "port 80"},
		"built-in is off": {enabled: []string{}, want: "port <nil>"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			for file, text := range map[string]string{"hosts": "web1\n", "group_vars/all": "port: 80\n", c.file: c.source} {
				path := filepath.Join(dir, file)
				if err := os.MkdirAll(filepath.Dir(path), 0o700); file != "" && (err != nil || os.WriteFile(path, []byte(text), 0o600) != nil) {
					t.Fatal("cannot write", file)
				}
			}
			inv, err := Load([]string{filepath.Join(dir, "hosts")}, Options{VarsPlugins: c.enabled, VarsPluginDirs: []string{filepath.Join(dir, "lib")}})
			if err != nil {
				t.Fatal(err)
			}
			layers, err := inv.Layers("web1", nil)
			all := &value.Dict{}
			for _, layer := range layers {
				all.Update(layer.Vars)
			}
			if got := fmt.Sprint("port ", all.At("port"), err); !strings.Contains(got, c.want) {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}
