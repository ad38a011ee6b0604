package inventory

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wasible/wasible/sdk/value"
)

func folderWith(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

type pluginFunc func(soFar *Content) (*Content, error)

func (f pluginFunc) Parse(_ string, isNamed bool, soFar *View) (*Content, error) {
	if !isNamed {
		return nil, nil
	}
	return f(soFar.Content())
}

func TestInventoryPluginIsNeverSkipped(t *testing.T) {
	for want, plugin := range map[string]Plugin{
		"{'all': ['kept', 'vm1'], 'ungrouped': ['kept', 'vm1']}": pluginFunc(func(c *Content) (*Content, error) {
			c.Hosts = append(c.Hosts[1:], Member{Entity: Entity{Name: "vm1"}})
			c.Groups[1].Hosts = nil
			return c, nil
		}),
		"is not in the inventory": pluginFunc(func(c *Content) (*Content, error) { return &Content{Groups: c.Groups}, nil }),
		"cannot be removed":       pluginFunc(func(*Content) (*Content, error) { return &Content{}, nil }),
		"the cloud is down":       pluginFunc(func(*Content) (*Content, error) { return nil, errors.New("the cloud is down") }),
		"does not take this file": pluginFunc(func(*Content) (*Content, error) { return nil, nil }),
		"or not installed":        nil,
	} {
		for _, enabled := range [][]string{nil, {"acme.cloud.vms", "ini"}} {
			dir := folderWith(t, map[string]string{"a": "gone\nkept\n", "b.yml": "plugin: acme.cloud.vms\n"})
			inv, err := Load([]string{dir}, Options{Plugins: enabled, FindPlugin: func(string) (Plugin, error) { return plugin, nil }})
			got := fmt.Sprint(err)
			if err == nil {
				got = value.Str(inv.Groups())
			}
			if !strings.Contains(got, want) {
				t.Errorf("with %v: got %s, want %s", enabled, got, want)
			}
		}
	}
}

func TestPluginsAreListedWithoutRunning(t *testing.T) {
	dir := folderWith(t, map[string]string{"a/b.yml": "plugin: acme.cloud.vms\n", "c.yml": "plugin: constructed\n", "d.yml": "all: {}\n"})
	names, err := PluginsFor([]string{dir, "x,"}, Options{Plugins: []string{"own", "auto", "ansible.builtin.ini"}})
	if err != nil || !slices.Equal(names, []string{"own", "acme.cloud.vms"}) {
		t.Errorf("got %v, %v", names, err)
	}
}

func TestASourceThatIsNotTrustedIsNotRead(t *testing.T) {
	distrusted := errors.New("a plugin wrote it")
	_, err := Load([]string{folderWith(t, map[string]string{"hosts": "a"})}, Options{CheckTrusted: func(string) error { return distrusted }})
	if !errors.Is(err, distrusted) {
		t.Errorf("got %v", err)
	}
}
