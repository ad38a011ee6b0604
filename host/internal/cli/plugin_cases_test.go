package cli

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/wasible/wasible/internal/gobuild"
)

func TestPluginTest(t *testing.T) {
	wasm, err := gobuild.Wasm(t.Context(), "testdata/keeper")
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{"raw.wasm": string(wasm), "hosts": "a\nb ansible_connection=local\n"}
	for _, name := range []string{"manifest.yml", "tests/v1.yml", "tests/v1.recording.json", "tests/templates/hello.j2"} {
		files["keeper/"+name] = contentOf(t, "testdata/keeper/"+name)
	}
	inProject(t, files)
	expectRun(t, "wasible plugin test keeper", "", 1, "build it with")
	expectRun(t, "wasible plugin pack raw.wasm --manifest keeper/manifest.yml -o keeper/keeper.wasm", "", 0, "")

	t.Run("the fixture replays, also as Windows saves it", func(t *testing.T) {
		expectRun(t, "wasible plugin test keeper", "", 0, "6 passed, 0 failed")
		for _, name := range []string{"keeper/tests/v1.yml", "keeper/tests/v1.recording.json"} {
			putFile(t, name, "\ufeff"+strings.ReplaceAll(files[name], "\n", "\r\n"))
		}
		expectRun(t, "wasible plugin test keeper", "", 0, "6 passed, 0 failed")
	})
	t.Run("recording on a host of an inventory", func(t *testing.T) {
		deleteAll(t, "keeper/tests/v1.recording.json")
		expectRun(t, "wasible plugin test keeper", "", 1, "there is no recording")
		expectRun(t, "wasible plugin test keeper --record -i hosts", "", 1, "name one with --host")
		expectRun(t, "wasible plugin test keeper --record -i hosts --host b", "", 0, "6 passed")
		expectRun(t, "wasible plugin test keeper", "", 0, "6 passed")
		expectParts(t, contentOf(t, "keeper/tests/v1.recording.json"), `"host": "b"`)
		deleteAll(t, "keeper/tests/v1.yml")
	})
	t.Run("faults", testFaultsAreFound)
	t.Run("departures", testDeparturesAreFound)
	t.Run("bad files", testBadCaseFiles)
}

// writeCases writes one case of the module for each pair of a name and further keys.
func writeCases(t *testing.T, cases map[string]string) {
	text := "version: 1\ncases:\n"
	for name, keys := range cases {
		text += fmt.Sprintf("  - {name: %s, module: keep, %s}\n", name, keys)
	}
	putFile(t, "keeper/tests/main.yml", text)
}

func keepOptions(more string) string { return `options: {path: "{tmp}/f", ` + more + "}" }

func testFaultsAreFound(t *testing.T) {
	findings := map[string]string{
		"reckless": "in check mode, plugin keeper (module keep) was refused write",
		"blind":    "check mode predicts changed=false, and the real run has changed=true",
		"restless": "on the second run, it changes the host again",
		"boastful": "on the second run, it reports a change again",
		"stray":    "in check mode, plugin keeper (module keep) was refused stat",
		"idle":     "on the first run, the result is not as expected",
	}
	cases := map[string]string{
		"succeeds": keepOptions("content: x") + ", fails: oops",
		"allowed":  keepOptions("content: x, fault: restless") + ", always_changes: true",
	}
	for fault := range findings {
		cases[fault] = keepOptions("content: x, fault: "+fault) + ", expect: {changed: true}"
	}
	writeCases(t, cases)
	output := expectRun(t, "wasible plugin test keeper --record", "", 1, "1 passed, 7 failed")
	for fault, finding := range findings {
		expectParts(t, output, ": "+fault+"\n      "+finding)
	}
	expectParts(t, output, `it should fail with "oops"`)
	if _, err := os.Stat("keeper/tests/main.recording.json"); err == nil {
		t.Error("failing cases were recorded")
	}
}

func testDeparturesAreFound(t *testing.T) {
	plain := keepOptions("content: x")
	outside := t.TempDir() + "/f"
	cases := map[string]string{
		"other": plain, "fewer": plain, "more": plain, "result": keepOptions("content: x, fault: random"), "setting": plain,
		"same": fmt.Sprintf("options: {path: %q, content: x}", outside),
	}
	writeCases(t, cases)
	expectRun(t, "wasible plugin test keeper --record", "", 0, "6 passed")
	if err := os.Remove(outside); err != nil {
		t.Errorf("recording did not really run the module: %v", err)
	}
	cases["other"], cases["fewer"] = keepOptions("content: z"), keepOptions("content: x, fault: idle")
	cases["more"], cases["setting"] = keepOptions("content: x, fault: curious"), plain+", files: {f: x}"
	writeCases(t, cases)
	expectParts(t, expectRun(t, "wasible plugin test keeper", "", 1, "1 passed, 5 failed"),
		"other\n      on the first run, call 2 departs from the recording",
		"fewer\n      in check mode, call 1 of the recording was not made",
		"more\n      in check mode, call 1 departs from the recording",
		"result\n      in check mode, the result departs from the recording",
		"setting\n      its files or vars have changed")
	if _, err := os.Stat(outside); err == nil {
		t.Error("replaying wrote a file")
	}
}

func testBadCaseFiles(t *testing.T) {
	putFile(t, "keeper/tests/main.recording.json", `{"version": 2, "cases": []}`)
	expectRun(t, "wasible plugin test keeper", "", 1, "recordings of version 1, not 2")
	for text, want := range map[string]string{
		"": `"version: 1"`,
		"{version: 1, cases: [{name: a, module: keep, expcet: {}}]}":              "expcet: unknown key",
		"{version: 1, cases: [{name: a, filter: twice, args: [1]}]}":              "needs either expect or fails",
		"{version: 1, cases: [{name: a, module: keep, files: {../x: y}}]}":        "must be a path within {tmp}",
		"{version: 1, cases: [{name: a, module: keep}, {name: a, module: keep}]}": "two cases are named",
	} {
		putFile(t, "keeper/tests/main.yml", text)
		expectRun(t, "wasible plugin test keeper", "", 1, want)
	}
	deleteAll(t, "keeper/tests")
	expectRun(t, "wasible plugin test keeper", "", 1, "there are no cases")
}
