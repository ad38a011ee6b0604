package inventory

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wasible/wasible/sdk/value"
)

// cloud has one host, in a group that is named after the region in its settings.
type cloud struct{ region string }

func (c cloud) List() (*value.Dict, error) { return value.NewDict(c.region, []string{"vm1"}), nil }

func (c cloud) HostVars(host string) (*value.Dict, error) {
	return value.NewDict("ansible_host", host+"."+c.region), nil
}

func TestPluginFileIsReadThroughItsSource(t *testing.T) {
	load := func(plugin string) (*Inventory, error) {
		path := filepath.Join(t.TempDir(), "cloud.yml")
		if err := os.WriteFile(path, []byte("plugin: "+plugin+"\nregion: north\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		return Load([]string{path}, Options{OpenPlugin: func(name, _ string, settings *value.Dict) Source {
			if name != "acme.cloud.vms" {
				return nil
			}
			return cloud{value.Str(settings.At("region"))}
		}})
	}
	inv, err := load("acme.cloud.vms")
	if err != nil {
		t.Fatal(err)
	}
	if got := value.Str(inv.Groups().At("north")); got != "['vm1']" {
		t.Errorf("the group north has %s", got)
	}
	if got := value.Str(inv.graph.hosts["vm1"].vars.At("ansible_host")); got != "vm1.north" {
		t.Errorf("vm1 is at %s", got)
	}
	if _, err := load("acme.cloud.other"); err == nil || !strings.Contains(err.Error(), "acme.cloud.other is not supported") {
		t.Errorf("a plugin that is missing gave %v", err)
	}
}
