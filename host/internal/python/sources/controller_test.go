package sources

import (
	"os"
	"testing"

	"github.com/wasible/wasible/inventory"
	"github.com/wasible/wasible/sdk/value"
)

func TestAPluginGetsNothingThatAPasswordMayBeMadeFrom(t *testing.T) {
	file := t.TempDir() + "/hosts.yml"
	const hosts = `all: {hosts: {a: {plain: seen, vaulted: !vault "$ANSIBLE_VAULT;1.1;AES256\n3030", ansible_password: "{{ coded | b64decode }}"}}}`
	if err := os.WriteFile(file, []byte(hosts), 0o600); err != nil {
		t.Fatal(err)
	}
	loaded, err := inventory.Load([]string{file}, inventory.Options{})
	if err != nil {
		t.Fatal(err)
	}
	c := &controller{view: loaded.View(), passwords: New(Parts{Project: func() []string { return nil }}).passwordsIn(loaded.View())}
	for name, want := range map[string]bool{"plain": true, "vaulted": false} {
		if _, found, _ := c.Var("a", name); found != want {
			t.Errorf("%s gave %t", name, found)
		}
	}
	if !c.FeedsPassword("coded") {
		t.Error("it may read what another host's password is made from")
	}
}

func TestTextThatIsUnsafeAnywhereStaysSo(t *testing.T) {
	w := written{}
	w.note(value.NewList("{{ a }}", value.Text{S: "{{ a }}", Marks: value.Trusted}))
	if w["{{ a }}"]&value.Trusted != 0 {
		t.Error("it is trusted")
	}
}
