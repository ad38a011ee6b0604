package cli

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/wasible/wasible/sdk/protocol"
)

const vowelsManifest = "name: vowels\nfilters:\n  count_vowels: {export: count_vowels, input: text, output: json}\n"

const vowelsPlay = `
- hosts: localhost
  gather_facts: false
  tasks:
    - debug: {msg: "{{ ('Hello World' | count_vowels).count }} vowels"}
`

// countVowels finds the example plugin of Extism's SDK. It must first be called within the module.
var countVowels = sync.OnceValues(func() (string, error) {
	dir, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/extism/go-sdk").Output()
	return filepath.Join(strings.TrimSpace(string(dir)), "wasm", "count_vowels.wasm"), err
})

// inPluginProject is inProject, with Extism's example as raw.wasm.
func inPluginProject(t *testing.T, files map[string]string) {
	t.Helper()
	raw, err := countVowels()
	if err != nil {
		t.Fatal(err)
	}
	inProject(t, files)
	putFile(t, "raw.wasm", contentOf(t, raw))
}

func contentOf(t *testing.T, file string) string {
	t.Helper()
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func putFile(t *testing.T, file, text string) {
	t.Helper()
	if err := os.WriteFile(file, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

func deleteAll(t *testing.T, path string) {
	t.Helper()
	if err := os.RemoveAll(path); err != nil {
		t.Fatal(err)
	}
}

func packAs(t *testing.T, out, manifestText string) {
	t.Helper()
	putFile(t, "m.yml", manifestText)
	expectRun(t, "wasible plugin pack raw.wasm --manifest m.yml -o "+out, "", 0, "Packed "+out)
}

func expectParts(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if absent, negated := strings.CutPrefix(part, "not: "); strings.Contains(text, absent) == negated {
			t.Errorf("want %q in:\n%s", part, text)
		}
	}
}

func expectUntouched(t *testing.T) {
	t.Helper()
	for _, name := range []string{"wasible.lock", "library", "filter_plugins"} {
		if _, err := os.Stat(name); err == nil {
			t.Errorf("%s was made", name)
		}
	}
}

func TestPluginLifeCycle(t *testing.T) {
	inPluginProject(t, map[string]string{
		"elsewhere/site.yml":             vowelsPlay,
		"elsewhere/filter_plugins/py.py": "def filters(self):\n  return {'count_vowels': count}\n",
	})
	packAs(t, "v.wasm", vowelsManifest)
	if !strings.HasPrefix(contentOf(t, "v.wasm"), contentOf(t, "raw.wasm")) {
		t.Error("pack changed the code")
	}
	const play, installed = "wasible playbook elsewhere/site.yml", "filter_plugins/vowels.wasm"
	expectRun(t, "wasible plugin add v.wasm", "y\n", 1, "there is no terminal")
	expectUntouched(t)
	expectRun(t, play, "", 2, "FilterModule")
	expectRun(t, "wasible plugin add v.wasm --yes", "", 0, "filter count_vowels asks for nothing")
	expectRun(t, play, "", 0, "3 vowels")
	expectRun(t, "wasible plugin list", "", 0, "source: v.wasm")
	expectRun(t, "wasible plugin verify", "", 0, "vowels: ok")

	packAs(t, installed, vowelsManifest+"version: '2'")
	expectParts(t, expectRun(t, play, "", 1, "plugin vowels has changed"), "not: TASK")
	expectRun(t, "wasible plugin verify", "", 1, "has changed")
	expectRun(t, "wasible plugin install", "", 0, "restored "+installed)
	deleteAll(t, "filter_plugins")
	expectRun(t, play, "", 1, "restore it with: wasible plugin install")
	expectRun(t, "wasible plugin install", "", 0, "restored "+installed)
	expectRun(t, play, "", 0, "3 vowels")

	expectRun(t, "wasible plugin remove vowels typo", "", 1, "no plugin named typo")
	expectRun(t, "wasible plugin verify", "", 0, "vowels: ok")
	expectRun(t, "wasible plugin remove vowels", "", 0, "Removed")
	expectRun(t, "wasible plugin list", "", 0, "There is no WebAssembly plugin")
	expectRun(t, "wasible doc count_vowels", "", 1, "not found")
}

func TestPluginUpgradeKeepsANarrowedGrant(t *testing.T) {
	inPluginProject(t, nil)
	release := func(version, needs string) {
		packAs(t, "p.wasm", "{name: p, version: '"+version+"', modules: {m: {export: count_vowels, needs: {"+needs+"}}}}")
	}
	release("1", `write: ["/**"], shell: "to\e[2Jbuild", vars: [old]`)
	output := expectRun(t, `wasible plugin add p.wasm --yes --local --deny shell --grant {"write":["/srv/a"]}`, "", 0, "Installed")
	expectParts(t, output, "not granted: run a shell", "amounts to root: writing anywhere", "in its place: read and write /srv/a", "not: \x1b")

	release("2", `write: ["/**"], shell: other, connect: [/var/run/docker.sock]`)
	before := contentOf(t, "wasible.lock") + contentOf(t, "library/p.wasm")
	expectParts(t, expectRun(t, "wasible plugin add p.wasm", "", 1, "It replaces version 1"),
		"+ module m now asks to connect to /var/run/docker.sock  [!] amounts to root", "- module m no longer asks to read the host's variable old")
	if before != contentOf(t, "wasible.lock")+contentOf(t, "library/p.wasm") {
		t.Error("an upgrade that was not approved changed the project")
	}
	expectRun(t, "wasible plugin add p.wasm --yes", "", 0, "Installed")
	expectGrant(t, protocol.Needs{Write: []string{"/srv/a"}, Connect: []string{"/var/run/docker.sock"}})
	expectParts(t, contentOf(t, "wasible.lock"), "local: true")
}

func TestPluginApprovalInPlace(t *testing.T) {
	inPluginProject(t, map[string]string{"site.yml": "[{hosts: localhost, gather_facts: false, tasks: [acme.tools.ping: , ansible.builtin.ping: ]}]"})
	for manifestText, refusal := range map[string]string{
		"{name: p, collection: acme.tools, modules: {ping: {export: count_vowels}}}":                     "shadows the built-in module ping",
		"{name: p, collection: acme.tools, modules: {ping: {export: count_vowels, needs: {vars: [x]}}}}": "has no grant",
	} {
		deleteAll(t, "wasible.lock")
		packAs(t, "library/mine.wasm", manifestText)
		expectParts(t, expectRun(t, "wasible playbook site.yml", "", 1, refusal), "not: TASK")
		expectRun(t, "wasible plugin verify", "", 1, refusal)
		expectRun(t, "wasible doc ping", "", 0, "acme.tools.ping (library/mine.wasm)")
		expectParts(t, expectRun(t, "wasible plugin add library/mine.wasm --yes", "", 0, "as library/mine.wasm"), "[!] It shadows the built-in module ping")
		expectParts(t, expectRun(t, "wasible playbook -v site.yml", "", 0, `"vowels"`), `"pong"`)
	}
}

func TestPluginMistakesChangeNothing(t *testing.T) {
	inPluginProject(t, map[string]string{
		"typo.yml":  "{name: p, filters: {f: {export: count}}}",
		"bare.yml":  "{name: p, filters: {f: {}}}",
		"empty.yml": "{name: p}",
	})
	packAs(t, "v.wasm", vowelsManifest)
	packAs(t, "debug.wasm", "{name: p, modules: {debug: {export: count_vowels}}}")
	putFile(t, "cut.wasm", contentOf(t, "v.wasm")[:1000])
	for line, want := range map[string]string{
		"pack raw.wasm --manifest typo.yml -o library/x.wasm":  `does not export "count"`,
		"pack raw.wasm --manifest bare.yml -o library/x.wasm":  `give "export"`,
		"pack raw.wasm --manifest empty.yml -o library/x.wasm": "offers no module",
		"pack bare.yml --manifest bare.yml -o library/x.wasm":  "not a WebAssembly module",
		"add raw.wasm --yes":                "wasible plugin pack",
		"add cut.wasm --yes":                "cut short",
		"add . --yes":                       "not a .wasm file",
		"add debug.wasm --yes":              "cannot be replaced",
		"add v.wasm --yes --deny shel":      `does not ask for "shel"`,
		"add v.wasm --yes --grant /etc/x":   "expected a need and its scopes",
		"add ftp://127.0.0.1/v.wasm --yes":  "a source is a file",
		"push v.wasm http://127.0.0.1/v:1":  "expected oci://",
		"push raw.wasm oci://127.0.0.1/v:1": "has no wasible.manifest",
	} {
		expectRun(t, "wasible plugin "+line, "", 1, want)
		expectUntouched(t)
	}
	if err := os.Chmod(".", 0o777); err != nil {
		t.Fatal(err)
	}
	expectRun(t, "wasible plugin add v.wasm --yes", "", 1, "anyone can write")
	expectUntouched(t)
}

func TestPluginFromURL(t *testing.T) {
	inPluginProject(t, nil)
	packAs(t, "v.wasm", vowelsManifest)
	routes := http.NewServeMux()
	routes.Handle("/", http.FileServer(http.Dir(".")))
	routes.HandleFunc("/endless", func(w http.ResponseWriter, _ *http.Request) {
		for chunk, err := bytes.Repeat([]byte{0}, 1<<20), error(nil); err == nil; {
			_, err = w.Write(chunk)
		}
	})
	server := httptest.NewServer(routes)
	defer server.Close()
	base := strings.Replace(server.URL, "://", "://me:hunter2@", 1)
	expectParts(t, expectRun(t, "wasible plugin add --yes "+base+"/absent.wasm", "", 1, "404"), "not: hunter2")
	expectRun(t, "wasible plugin add --yes "+base+"/endless", "", 1, "at most 64 MiB")
	expectUntouched(t)
	output := expectRun(t, "wasible plugin add --yes "+base+"/v.wasm", "", 0, "Installed")
	expectParts(t, output+contentOf(t, "wasible.lock"), "not: hunter2")
	deleteAll(t, "filter_plugins")
	expectRun(t, "wasible plugin install", "", 0, "restored")
	deleteAll(t, "filter_plugins")
	packAs(t, "v.wasm", vowelsManifest+"version: '2'")
	expectRun(t, "wasible plugin install", "", 1, "v.wasm has changed")
	expectRun(t, "wasible plugin verify", "", 1, "is missing")
}

func TestListAndVerifyCoverUnsandboxedModules(t *testing.T) {
	inPluginProject(t, map[string]string{"library/old": "#!/bin/sh\necho '{}'\n"})
	expectRun(t, "wasible plugin allow old --file library/old", "", 0, "")
	packAs(t, "v.wasm", vowelsManifest)
	expectRun(t, "wasible plugin add v.wasm --yes", "", 0, "Installed")
	expectRun(t, "wasible plugin list", "", 0, "library/old\n  [!] runs outside the sandbox")
	expectRun(t, "wasible plugin verify", "", 0, "")
	putFile(t, "library/old", "#!/bin/sh\n")
	expectRun(t, "wasible plugin verify", "", 1, "changed since it was allowed")
}

func TestDoc(t *testing.T) {
	inPluginProject(t, nil)
	packAs(t, "p.wasm", `{name: p, modules: {m: {export: count_vowels, examples: "- m: {at: x}", needs: {shell: why},
		options: {at: {description: The place., required: true, choices: [x, z]}}}}}`)
	expectParts(t, expectRun(t, "wasible doc p.wasm", "", 0, "= at (str; choices: x, z)"), "The place.", "- m: {at: x}", "[!] amounts to root")
	for _, c := range []struct {
		line   string
		status int
		want   string
	}{
		{"wasible doc lineinfile", 0, "= path"},
		{"wasible doc ansible.builtin.set_fact", 0, "cacheable"},
		{"wasible doc combine", 0, "> FILTER ansible.builtin.combine"},
		{"ansible-doc -t lookup file", 0, "> LOOKUP ansible.builtin.file"},
		{"ansible-doc -s ping", 0, "  ansible.builtin.ping:\n    data:"},
		{"ansible-doc -j ping", 0, `"default": "pong"`},
		{"ansible-doc -l", 0, "\nansible.builtin.debug "},
		{"ansible-doc -t lookup -l -j community", 0, "{\n    \"community.general.cartesian\""},
		{"ansible-doc nothing", 0, "nothing was not found"},
		{"wasible doc nothing", 1, "nothing was not found"},
		{"ansible-doc -t strategy -l", 2, "no plugins of the type"},
		{"ansible-doc", 5, "Missing name"},
	} {
		expectRun(t, c.line, "", c.status, c.want)
	}
}
