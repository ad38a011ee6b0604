package catalog

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/wasible/wasible/host/internal/lock"
	"github.com/wasible/wasible/plugins"
	"github.com/wasible/wasible/sdk/protocol"
)

// A folder is a project with one plugin in its library.
type folder struct{ dir, file string }

func newFolder(t *testing.T, manifestText string) folder {
	dir := t.TempDir()
	f := folder{dir, filepath.Join(dir, "library", "p.wasm")}
	f.install(t, manifestText)
	return f
}

func (f folder) install(t *testing.T, manifestText string) {
	write(t, f.file, pluginWith(manifestText))
}

func (f folder) approve(t *testing.T, lockDir string, shadows ...lock.Entry) {
	wasm, m, err := ReadPlugin(f.file)
	if err != nil {
		t.Fatal(err)
	}
	pinned := lock.Approve(wasm, m)
	pinned.File, pinned.Shadows = "library/p.wasm", shadows
	if err := (&lock.File{Plugins: map[string]*lock.Plugin{m.Name: pinned}}).Save(lockDir); err != nil {
		t.Fatal(err)
	}
}

// open loads the folder as a role of the project in dir.
func (f folder) open(dir string) (*Catalog, error) {
	s := must(New(Options{ProjectDir: dir, Packs: plugins.Packs(), Native: func(_, name string) bool { return name == "debug" }}))
	return s, s.AddFolders(FoldersIn(f.dir))
}

func (f folder) wantRefused(t *testing.T, dir string, parts ...string) {
	t.Helper()
	_, err := f.open(dir)
	wantText(t, err, append(parts, f.file)...)
}

func TestApproval(t *testing.T) {
	const needy = `{name: p, modules: {m: {needs: {write: ["{path}"]}}}}`
	f := newFolder(t, needy)
	f.wantRefused(t, f.dir, `plugin p (module m) needs {"write":["{path}"]} and has no grant in wasible.lock`)
	f.approve(t, f.dir)
	if grant := must(f.open(f.dir)).Find(protocol.KindModule, "m").Grant; len(grant.Write) != 1 {
		t.Errorf("the grant is %+v", grant)
	}
	f.wantRefused(t, t.TempDir(), "has no grant") // a role's own lock does not count

	for _, changed := range []string{`{name: p, modules: {m: {}}}`, `{name: renamed, modules: {m: {}}}`} {
		f.install(t, changed)
		f.wantRefused(t, f.dir, "plugin p has changed")
	}
	f.install(t, needy)
	if err := os.Chmod(f.dir, 0o777); err != nil {
		t.Fatal(err)
	}
	f.wantRefused(t, f.dir, "has no grant")
	if err := os.Truncate(f.file, 20); err != nil {
		t.Fatal(err)
	}
	f.wantRefused(t, f.dir, "cut short or corrupt")
}

func TestShadowing(t *testing.T) {
	f := newFolder(t, `{name: p, modules: {mine: {aliases: [ping]}}}`)
	f.wantRefused(t, f.dir, "shadows the built-in module ping")
	f.approve(t, f.dir, lock.Entry{Kind: protocol.KindModule, Name: "ping"})
	s := must(f.open(f.dir))
	trust := func(name string) Trust { return s.Find(protocol.KindModule, name).Trust }
	if trust("ping") != Confined || trust("ansible.legacy.ping") != Confined || trust("ansible.builtin.ping") != Builtin {
		t.Error("the plugin must answer to the short and the legacy name only")
	}
	for manifestText, want := range map[string]string{
		`{name: p, modules: {debug: {}}}`:                          "shadows the built-in module debug",
		`{name: p, collection: ansible.builtin, modules: {m: {}}}`: "reserved",
	} {
		f := newFolder(t, manifestText)
		f.wantRefused(t, f.dir, want)
	}
}

func TestNames(t *testing.T) {
	f := newFolder(t, `{name: p, collection: acme.tools, filters: {f: {aliases: [g, old.tools.h]}}}`)
	s, err := f.open(f.dir)
	if err := errors.Join(err, s.AddFolders(FoldersIn(f.dir))); err != nil {
		t.Fatal(err)
	}
	for name, found := range map[string]bool{
		"f": true, "g": true, "acme.tools.f": true, "acme.tools.g": true, "old.tools.h": true, "ansible.legacy.f": true,
		"h": false, "other.tools.f": false, "ansible.builtin.f": false,
	} {
		if (s.Find(protocol.KindFilter, name) != nil) != found || s.Find(protocol.KindModule, name) != nil {
			t.Errorf("%s: want found = %v, and as a filter only", name, found)
		}
	}
}
