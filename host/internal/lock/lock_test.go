package lock

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/wasible/wasible/sdk/protocol"
)

func TestVersion1(t *testing.T) {
	want := &File{Plugins: map[string]*Plugin{"motd": {
		File: "library/motd.wasm", Source: "oci://registry.example/motd:1.0.0", Digest: Digest(nil), Local: true,
		Shadows: []Entry{{"module", "copy"}},
		Grants: map[Entry]protocol.Needs{{"lookup", "on"}: {}, {"module", "motd"}: {
			Write:      []string{"{path}", `/etc/é "x"/*`},
			Exec:       []protocol.Command{{Argv: []string{"test", "no", "0644", "..."}, Query: true}},
			Controller: protocol.ControllerNeeds{Env: []string{"HOME"}},
		}},
	}}}
	fixture, err := os.ReadFile("testdata/v1/wasible.lock")
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{string(fixture), "\ufeff" + strings.ReplaceAll(string(fixture), "\n", "\r\n")} {
		if got, err := Parse([]byte(text), Name); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("Parse gave %+v, %v", got, err)
		}
	}
	dir := t.TempDir()
	if err := want.Save(dir); err != nil {
		t.Fatal(err)
	}
	if saved, _ := os.ReadFile(filepath.Join(dir, Name)); string(saved) != strings.Replace(string(fixture), "version: 1", "version: 2", 1) {
		t.Errorf("Save wrote:\n%s", saved)
	}
	if err := os.Chmod(dir, 0o777); err != nil {
		t.Fatal(err)
	}
	if _, err := Load(dir); !errors.Is(err, ErrWorldWritable) {
		t.Errorf("in a world-writable folder, Load gave %v", err)
	}
}

func TestVersion1WithAnUnsandboxedModule(t *testing.T) {
	fixture, err := os.ReadFile("testdata/v1/unsandboxed.lock")
	if err != nil {
		t.Fatal(err)
	}
	want := map[string]*Unsandboxed{"acme.db.user": {
		File: "collections/ansible_collections/acme/db/plugins/modules/user.py", Core: "/usr/lib/python3/dist-packages/ansible", Digest: Digest(nil),
	}}
	if got, err := Parse(fixture, Name); err != nil || !reflect.DeepEqual(got.Unsandboxed, want) {
		t.Errorf("Parse gave %+v, %v", got, err)
	}
}

func TestVersion2(t *testing.T) {
	fixture, err := os.ReadFile("testdata/v2/wasible.lock")
	if err != nil {
		t.Fatal(err)
	}
	motd := &Plugin{
		File: "library/motd.wasm", Source: "oci://registry.example/motd:1.0.0", Digest: Digest(nil),
		Key: "MFkw", Artifact: "sha256:a1", Unconfined: true, Withheld: []string{"shell"},
	}
	motd.Grant(Entry{"module", "motd"}, &protocol.Entry{
		Needs: protocol.Needs{Write: []string{"{path}"}, Shell: "why"},
		Spec:  protocol.Spec{Options: map[string]*protocol.Option{"path": {Aliases: []string{"no", "dest"}}}},
	}, protocol.Needs{Write: []string{"{path}"}})
	want := &File{Plugins: map[string]*Plugin{"motd": motd}}
	want.Allow("user", &Unsandboxed{
		Module: "acme.db.user", Digest: "sha256:b2", Local: true, CheckMode: true, Parts: map[string]string{"ansible-core": "2.17.6 c3"},
	})
	if got, err := Parse(fixture, Name); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("Parse gave %+v, %v", got, err)
	}
	if text, err := want.Format(); err != nil || string(text) != string(fixture) {
		t.Errorf("Format gave %s, %v", text, err)
	}
}

func TestBadLocks(t *testing.T) {
	const head = "version: 1\nplugins:\n  p:\n"
	for text, want := range map[string]string{
		"version: 4":                  `up to 3, not 4`,
		"[]":                          `up to 3, not None`,
		head + "    withheld: shell":  "wasible.lock:4: withheld: expected a list",
		head + "    aliases: {m: {}}": "wasible.lock:4: m: expected a key such as",
		head + "    key: k\n    digest: " + Digest(nil): "a key and an artifact go together",
		head + "    local: true":                        "wasible.lock:3: p: it needs a digest",
		head + "    locale: true":                       "wasible.lock:4: locale: unknown key",
		head + "    local: maybe":                       "wasible.lock:4: local: it cannot be of type str",
		head + "    shadows: [copy]":                    "wasible.lock:4: shadows: expected a list such as",
		head + "    modules:\n      m: {wr: [/]}":       `wasible.lock:5: m: unknown field "wr"`,
	} {
		if _, err := Parse([]byte(text), Name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v; want %s", text, err, want)
		}
	}
}

func TestVersion3(t *testing.T) {
	fixture, err := os.ReadFile("testdata/v3/wasible.lock")
	if err != nil {
		t.Fatal(err)
	}
	want := &File{Plugins: map[string]*Plugin{}}
	want.ApprovePython(Entry{"lookup", "lookup_plugins/settings.py"}, &Python{Asked: protocol.Needs{Controller: protocol.ControllerNeeds{Show: true}}})
	want.ApprovePython(Entry{"module", "community.general.git_config"}, &Python{
		Local: true, Shadows: true, Grant: protocol.Needs{Write: []string{"{file}"}}, Asked: protocol.Needs{Shell: "why"},
	})
	want.Pin("roles/app/library/", &Package{Own: true})
	want.Pin("yaml", &Package{Distribution: "PyYAML", Version: "6.0.3", Digest: "sha256:b2"})
	if got, err := Parse(fixture, Name); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("Parse gave %+v, %v", got, err)
	}
	if text, err := want.Format(); err != nil || string(text) != string(fixture) {
		t.Errorf("Format gave %s, %v", text, err)
	}
	if _, err := Parse([]byte("version: 3\npackages: {yaml: {version: '6'}}"), Name); err == nil || !strings.Contains(err.Error(), "wasible.lock:2") {
		t.Errorf("a package with no digest gave %v", err)
	}
}
