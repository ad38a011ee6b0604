package cli

import (
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/wasible/wasible/host/internal/lock"
	"github.com/wasible/wasible/sdk/protocol"
)

var moduleM = lock.Entry{Kind: "module", Name: "m"}

// releaseModule packs p.wasm, whose module m has these fields.
func releaseModule(t *testing.T, fields string) {
	t.Helper()
	packAs(t, "p.wasm", "{name: p, modules: {m: {export: count_vowels, "+fields+"}}}")
}

func pinnedPlugin(t *testing.T, name string) *lock.Plugin {
	t.Helper()
	locked, err := lock.Load(".")
	if err != nil {
		t.Fatal(err)
	}
	return locked.Plugins[name]
}

func expectGrant(t *testing.T, want protocol.Needs) {
	t.Helper()
	if got := pinnedPlugin(t, "p").Grants[moduleM]; !reflect.DeepEqual(got, want) {
		t.Errorf("the grant is %+v, want %+v", got, want)
	}
}

func TestAddShowsTheLevel(t *testing.T) {
	inPluginProject(t, nil)
	const add = "wasible plugin add p.wasm --yes"
	releaseModule(t, `needs: {exec: [{argv: [git, config, ...]}], write: ["{repo}/**"], env: [PATH]}`)
	expectRun(t, "wasible plugin add p.wasm", "", 1, "Level: [!] all that the task's user has")
	expectParts(t, expectRun(t, add+" --deny env", "", 0, "Level: narrow"), "with any input", "only if you add --unconfined", "not: does not confine")
	if pinnedPlugin(t, "p").Unconfined {
		t.Error("it is unconfined without the flag")
	}
	expectRun(t, add+" --unconfined", "", 0, "[!] On a host that cannot confine")
	expectRun(t, add, "", 0, "[!] On a host that cannot confine")
	expectParts(t, expectRun(t, "wasible plugin list", "", 0, "has the level: narrow"), "withheld: env", "cannot confine")
	expectParts(t, expectRun(t, add+" --unconfined=false", "", 0, "Installed")+contentOf(t, lock.Name), "not: unconfined: true")
}

func TestTheLockHasNoAbsoluteSource(t *testing.T) {
	inPluginProject(t, nil)
	outside := t.TempDir() + "/v.wasm"
	packAs(t, outside, vowelsManifest)
	expectRun(t, "wasible plugin add --yes "+outside, "", 0, "Installed")
	expectParts(t, contentOf(t, lock.Name), `source: "../`)
	deleteAll(t, "filter_plugins")
	expectRun(t, "wasible plugin install", "", 0, "restored")
}

func TestAPluginOfAnInstalledCollection(t *testing.T) {
	inPluginProject(t, nil)
	root := t.TempDir()
	dir := root + "/ansible_collections/acme/tools/plugins/filter"
	if err := os.MkdirAll(dir, 0o755); err != nil {
		t.Fatal(err)
	}
	packAs(t, dir+"/v.wasm", "{name: v, filters: {v: {export: count_vowels, description: counts them}}}")
	t.Setenv("ANSIBLE_COLLECTIONS_PATH", root)
	expectRun(t, "wasible doc acme.tools.v", "", 0, "counts them")
	expectRun(t, "wasible doc acme.tools.none", "", 1, "was not found")
	expectRun(t, "wasible plugin add --yes "+dir+"/v.wasm", "", 0, "Installed")
	expectParts(t, contentOf(t, lock.Name), "not: source:")
}

func TestAnUpgradeShowsANewAlias(t *testing.T) {
	inPluginProject(t, nil)
	releaseModule(t, `needs: {write: ["{path}"]}, options: {path: {aliases: [dest]}, text: {aliases: [words]}}`)
	expectParts(t, expectRun(t, "wasible plugin add p.wasm --yes", "", 0, `takes a task's "dest" for {path}`), "not: words")
	releaseModule(t, `needs: {write: ["{path}"]}, options: {path: {}, validate: {aliases: [comment]}}`)
	expectParts(t, expectRun(t, "wasible plugin add p.wasm", "", 1, "nothing was installed"), "not: the same",
		`+ module m now takes a task's "comment" for {validate}`, `- module m no longer takes a task's "dest" for {path}`)
	if got := pinnedPlugin(t, "p").Aliases[moduleM]; !reflect.DeepEqual(got, map[string][]string{"path": {"dest"}}) {
		t.Errorf("the lock has the aliases %v", got)
	}
}

func TestWhatWasWithheldStaysSo(t *testing.T) {
	inPluginProject(t, nil)
	upgrade := func(needs, flags string) {
		t.Helper()
		deleteAll(t, "library")
		releaseModule(t, "needs: {"+needs+"}")
		expectRun(t, "wasible plugin add p.wasm --yes "+flags, "", 0, "Installed")
	}
	upgrade(`shell: why, write: ["/**"], vars: [a, b]`, `--deny shell --grant {"write":["/srv/a"]}`)
	putFile(t, lock.Name, strings.Replace(contentOf(t, lock.Name), `["a", "b"]`, `["a"]`, 1))
	want := protocol.Needs{Write: []string{"/srv/a"}, Vars: []string{"a"}, Links: true}
	// It drops the shell for one version, and asks for the rest in other words.
	upgrade(`write: ["/*/**"], vars: [a, "b*"], links: true`, "")
	expectGrant(t, want)
	upgrade(`shell: again, write: ["/**"], vars: [a, b], links: true`, "")
	expectGrant(t, want)
	packAs(t, "other.wasm", "{name: p, modules: {renamed: {export: count_vowels, needs: {shell: why}}}}")
	expectRun(t, "wasible plugin add other.wasm", "", 1, "not granted: run a shell")

	upgrade(`shell: again, write: ["/**"], vars: [a, b], links: true`, "--allow shell")
	want.Shell = "again"
	expectGrant(t, want)
	if got := pinnedPlugin(t, "p").Withheld; !reflect.DeepEqual(got, []string{"vars", "write"}) {
		t.Errorf("withheld are %v", got)
	}
}

func TestUpgradeFromALockOfVersion1(t *testing.T) {
	for _, hasOldFile := range []bool{true, false} {
		inPluginProject(t, nil)
		releaseModule(t, "needs: {shell: why, vars: [a]}")
		expectRun(t, "wasible plugin add p.wasm --yes --deny shell", "", 0, "Installed")
		old := regexp.MustCompile(`(?s)    withheld:.*`).ReplaceAllString(contentOf(t, lock.Name), "")
		putFile(t, lock.Name, strings.Replace(old, "version: 2", "version: 1", 1))
		if !hasOldFile {
			deleteAll(t, "library")
		}
		releaseModule(t, "needs: {shell: why, vars: [a], links: true}")
		expectRun(t, "wasible plugin add p.wasm --yes", "", 0, "not granted: run a shell")
		expectGrant(t, protocol.Needs{Vars: []string{"a"}, Links: hasOldFile})
	}
}
