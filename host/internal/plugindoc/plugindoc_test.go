package plugindoc

import (
	"os"
	"strings"
	"testing"

	"github.com/wasible/wasible/host/internal/lookup"
	"github.com/wasible/wasible/host/internal/native"
	"github.com/wasible/wasible/internal/manifest"
	"github.com/wasible/wasible/internal/yaml"
	"github.com/wasible/wasible/sdk/protocol"
)

func newCatalog(t *testing.T) *Catalog {
	catalog, err := NewCatalog()
	if err != nil {
		t.Fatal(err)
	}
	return catalog
}

func TestReferenceIsCurrent(t *testing.T) {
	committed, err := os.ReadFile("../../../docs/modules.md")
	if err != nil || string(committed) != newCatalog(t).Reference() {
		t.Errorf("docs/modules.md is not what the manifests give; run \"make docs\" (%v)", err)
	}
}

func TestNativeEntriesMatchTheHost(t *testing.T) {
	catalog := newCatalog(t)
	for kind, names := range map[string][]string{protocol.KindModule: native.Modules(), protocol.KindLookup: lookup.Names()} {
		for _, name := range names {
			if e, ok := catalog.Find(kind, name); !ok || e.Description == "" || e.Examples == "" {
				t.Errorf("native.yml lacks the %s %s", kind, name)
			}
		}
	}
	for _, kind := range manifest.Kinds {
		for _, e := range catalog.All(kind) {
			if e.isNative() && !native.Has(kind, e.Name) && e.Name != "import_playbook" {
				t.Errorf("the host has no %s %s", kind, e.Name)
			}
		}
	}
}

func TestSnippetsAreYAML(t *testing.T) {
	for _, e := range newCatalog(t).All(protocol.KindModule) {
		if _, err := yaml.Load([]byte(e.Snippet()), e.Name, 0); err != nil || !strings.Contains(e.Snippet(), e.FullName+":") {
			t.Errorf("%v in\n%s", err, e.Snippet())
		}
	}
}
