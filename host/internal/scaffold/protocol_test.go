package scaffold

import (
	"crypto/sha1"
	"fmt"
	"io/fs"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/internal/manifest"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// TestProtocolSuite holds every SDK to the same cases, with the plugin in testdata/probe.
func TestProtocolSuite(t *testing.T) {
	forEachLanguage(t, func(t *testing.T, lang string) {
		dir := t.TempDir()
		must(New(dir, lang, protocol.KindModule))
		copyFile(t, "testdata/probe/"+ManifestFile, filepath.Join(dir, ManifestFile))
		source := filepath.Join("testdata/probe", lang)
		check(t, copyFiles(os.DirFS(source), ".", dir, func(name string, content []byte) (string, []byte) { return name, content }))
		runSuite(t, build(t, dir), streamCases(dir)...)
	})
}

func TestPluginsBuiltForVersion1KeepWorking(t *testing.T) {
	for _, abi := range []string{"direct", "extism"} {
		t.Run(abi, func(t *testing.T) { runSuite(t, "testdata/v1/"+abi+".wasm") })
	}
}

type suiteCase struct {
	name string
	run  func(*testing.T, *stage)
}

// runSuite runs the cases that version 1 began with, and then those for what has been added.
func runSuite(t *testing.T, file string, added ...suiteCase) {
	s := newStage(t, file)
	for _, c := range append([]suiteCase{
		{"values come back unchanged", testEcho},
		{"functions", testFunctions},
		{"a crash shows its message and stack", testCrash},
		{"a module's request", testRequest},
		{"log, warnings, diffs and failure", testReport},
		{"every operation and field", testEveryOperation},
		{"results of a batch", testResults},
		{"an instance serves many calls", testReuse},
	}, added...) {
		t.Run(c.name, func(t *testing.T) {
			s.logs, s.warnings = nil, nil
			c.run(t, s)
		})
	}
}

var echoed = []string{
	`[null, true, false, [], {}, "", [[], [{}]]]`,
	`[0, -1, 9007199254740993, 9223372036854775807, -9223372036854775808, {"$int": "-18446744073709551616"}]`,
	`[1.0, 0.0, -0.0, 0.1, -2.5, 1e21, 1e22, 1e23, 1e-7, 5e-324, 2.2250738585072014e-308, 1.7976931348623157e308]`,
	`[{"$float": "nan"}, {"$float": "inf"}, {"$float": "-inf"}]`,
	`["\"\\/\b\f\n\r\t\u0000\u001f\u007f", "\ufeffé 日本語 😀 \u2028\ufffd", " \\u0041 ", "null"]`,
	`[{"$bytes": ""}, {"$bytes": "AA=="}, {"$bytes": "/wA="}, {"$bytes": "aGV5"}, {"$text": "Y2Fm6Q=="}, {"$text": "7aCA"}, {"$text": "wIA="}]`,
	`[{"$tuple": []}, {"$tuple": [1, {"$tuple": ["a"]}]}]`,
	`[{"z": 1, "10": 2, "2": 3, "": null, "a": {"y": [], "b": 1.0}}, {"$ref": 1}]`,
	`[{"$dict": [[1, "a"], [null, 2], [{"$tuple": [1]}, 3], [{"$text": "6Q=="}, 4]]}, {"$dict": [["$bytes", "b"]]}, {"$dict": [["a", 1], ["$int", "2"]]}]`,
	`[{"$date": "2024-02-29"}, {"$datetime": "2024-02-29T08:30:00.250000+01:00"}, {"$undefined": "'x' is undefined"}]`,
	strings.Repeat("[", protocol.MaxDepth-5) + strings.Repeat("]", protocol.MaxDepth-5),
	strings.Repeat(`{"k":`, protocol.MaxDepth-5) + "1" + strings.Repeat("}", protocol.MaxDepth-5),
}

func testEcho(t *testing.T, s *stage) {
	random, floats, wide := rand.New(rand.NewPCG(1, 2)), value.NewList(), value.NewDict()
	for range 50 {
		floats.Items = append(floats.Items, math.Float64frombits(random.Uint64()), random.Float64()*1e6)
	}
	for i := range 1000 {
		wide.Set(fmt.Sprint("key", -i), int64(i))
	}
	values := []value.Value{floats, wide, strings.Repeat("a line of text\n", 1000), value.Omit}
	for _, text := range echoed {
		values = append(values, wire(text))
	}
	keywords := value.NewDict("z", int64(1), "a", 1.0)
	for _, v := range values {
		got, err := s.call(t, protocol.KindFilter, "echo", keywords, v, "second")
		check(t, err)
		wantValue(t, got, value.NewList(value.NewList(v, "second"), keywords))
	}
}

func testFunctions(t *testing.T, s *stage) {
	for _, c := range []struct{ kind, name, args, want, failure string }{
		{kind: "filter", name: "echo", args: `[1]`, want: `[[1], {}]`},
		{
			kind: "filter", name: "kinds",
			args: `[null, true, 1, 1.0, 1e30, {"$float": "nan"}, "a", {"$text": "6Q=="}, {"$bytes": "aGk="}, [], {"$tuple": []}, {"$ref": 1}, {"$dict": [[1, 2]]}, {"$undefined": "x"}, {"$date": "2024-02-29"}]`,
			want: `"null bool int float float float str str bytes list tuple dict dict undefined other"`,
		},
		{
			kind: "filter", name: "made", args: `[null]`,
			want: `[null, true, 1, 1.0, {"$float": "-inf"}, "é\n", {"$bytes": "aGk="}, {"$tuple": [1]}, {"z": 3, "a": 2}, {"$dict": [["$bytes", "x"]]}, {"$dict": [[1, "x"]]}]`,
		},
		{kind: "filter", name: "halve", args: `[9007199254740995]`, want: `4503599627370497`},
		{kind: "filter", name: "halve", args: `[4.0]`, want: `2.0`},
		{kind: "filter", name: "halve", args: `[0.30000000000000004]`, want: `0.15000000000000002`},
		{kind: "filter", name: "fail", args: `[1]`, failure: "no luck"},
		{kind: "filter", name: "unregistered", args: `[1]`, failure: "the plugin registers no filter named unregistered"},
		{kind: "test", name: "echo", args: `[4]`, want: `true`},
		{kind: "test", name: "echo", args: `[5]`, want: `false`},
		{kind: "lookup", name: "echo", args: `[]`, want: `[]`},
		{kind: "lookup", name: "echo", args: `["known"]`, want: `[{"b": 1.0, "a": 1}]`},
		{kind: "lookup", name: "echo", args: `["missing"]`, failure: "'missing' is undefined"},
	} {
		got, err := s.call(t, c.kind, c.name, nil, wire(c.args).(*value.List).Items...)
		if c.failure == "" {
			check(t, err)
			wantValue(t, got, wire(c.want))
		} else if err == nil || err.Error() != c.failure {
			t.Errorf("%s %s gave %v, want the error %q", c.kind, c.name, err, c.failure)
		}
	}
	wantValue(t, value.Strings(s.warnings), wire(`["looking", "looking", "looking"]`))
}

func testCrash(t *testing.T, s *stage) {
	_, err := s.call(t, protocol.KindFilter, "crash", nil, nil)
	_, stack, _ := strings.Cut(fmt.Sprint(err), "out of cheese")
	if !slices.ContainsFunc([]string{".crash(", "::crash", "/crash("}, func(frame string) bool { return strings.Contains(stack, frame) }) {
		t.Errorf("want the message, then a stack with the function crash: %v", err)
	}
	wantValue(t, must(s.call(t, protocol.KindFilter, "halve", nil, int64(4))), int64(2))
}

func testRequest(t *testing.T, s *stage) {
	task := catalog.Task{Host: "web", Delegate: "jump", Options: value.NewDict("word", "hi"), Check: true, Diff: true, Verbosity: 3, Async: 60}
	wantValue(t, s.run(t, "describe", task).At("request"), wire(`["describe", "web", "jump", {"word": "hi", "count": 2}, true, false, true, true, 3, 60]`))
	wantValue(t, s.run(t, "pass_on", catalog.Task{}).At("request"), wire(`["describe", "", "", {"word": "passed", "count": 2}, true, false, false, false, 0, 0]`))
}

func testReport(t *testing.T, s *stage) {
	const diffs = `"diff": [
		{"before_header": "text", "after_header": "text", "before": "old\n", "after": "new\n"},
		{"before_header": "dict", "after_header": "dict", "before": {"n": 1}, "after": {"n": 2}}], `
	const rest = `"failed": true, "msg": "no luck", "warnings": ["first", "second"]}`
	wantValue(t, s.run(t, "report", catalog.Task{Diff: true}), wire(`{"changed": true, `+diffs+rest))
	wantValue(t, s.run(t, "report", catalog.Task{}), wire(`{"changed": true, `+rest))
	wantValue(t, value.Strings(s.logs), wire(`["a line", "a line"]`))
}

const everyOperation = `{"ops": [
	{"op": "stat", "path": "/p", "follow": true, "checksum": "md5", "controller": true},
	{"op": "read", "path": "/p", "offset": 1, "limit": 2},
	{"op": "list", "path": "/p", "depth": 3},
	{"op": "glob", "path": "/p"},
	{"op": "resolve", "path": "/p"},
	{"op": "which", "name": "n"},
	{"op": "identity"},
	{"op": "env", "name": "n"},
	{"op": "write", "path": "/p", "data": "d", "mode": 0, "owner": "o", "group": "g", "if_digest": "absent",
		"backup": true, "validate": ["v", "%s"], "in_place": true},
	{"op": "mkdir", "path": "/p", "parents": true},
	{"op": "remove", "path": "/p", "recursive": true},
	{"op": "link", "from": "/f", "path": "/p", "hard": true},
	{"op": "rename", "from": "/f", "path": "/p"},
	{"op": "attrs", "path": "/p", "atime": 0, "mtime": 1.5},
	{"op": "temp", "name": "n"},
	{"op": "exec", "argv": ["a", "b"], "env": {"K": "v"}, "dir": "/d", "query": true, "detach": "/j", "timeout": 2},
	{"op": "http", "handle": 4, "http": {"url": "u", "method": "PUT", "headers": [{"name": "a", "value": "b"}], "socket": "s",
		"insecure": true, "ca_file": "ca", "client_cert": "cert", "client_key": "key", "no_proxy": true}},
	{"op": "connect", "address": "a"},
	{"op": "reconnect"},
	{"op": "source", "option": "o", "index": 5, "raw": true, "first_word": true},
	{"op": "render", "option": "o"},
	{"op": "save", "option": "o"},
	{"op": "var", "name": "n", "host": "h"},
	{"op": "log", "name": "n"},
	{"op": "sleep", "timeout": 0.001}]}`

func testEveryOperation(t *testing.T, s *stage) { wantOperations(t, s, "every_op", everyOperation) }

func wantOperations(t *testing.T, s *stage, module, batch string) {
	var got, want protocol.Batch
	check(t, protocol.ParseStrict([]byte(batch), &want))
	task := catalog.Task{Target: noTarget{}, Observe: func(op protocol.Op, _ protocol.Result) { got.Ops = append(got.Ops, op) }}
	if result := must(s.Find(protocol.KindModule, module).Run(t.Context(), task)); result.Has("failed") {
		t.Error(result.At("msg"))
	}
	wantValue(t, must(manifest.ToValue(&got)), must(manifest.ToValue(&want)))
}

func testResults(t *testing.T, s *stage) {
	for _, data := range []value.Bytes{[]byte("text é\n"), []byte("\xff\x00binary")} {
		dir := t.TempDir()
		result := s.run(t, "files", catalog.Task{Options: value.NewDict("dir", dir, "data", data)})
		wantValue(t, result, value.NewDict("learnt", value.NewList(
			protocol.NotFound, protocol.TypeFile, 0o640, data, fmt.Sprintf("%x", sha1.Sum(data)), "f", len(data), 1, data, true, protocol.Refused,
		), "changed", false, "warnings", result.At("warnings")))
		wantValue(t, value.Bytes(must(fs.ReadFile(os.DirFS(dir), "f"))), data)
	}
}

// testReuse runs long enough for collectors to run, and for stale state to show.
func testReuse(t *testing.T, s *stage) {
	for i := range 200 {
		v := value.NewDict("n", int64(i), "text", strings.Repeat("x", i*7))
		wantValue(t, must(s.call(t, protocol.KindFilter, "echo", nil, v)), value.NewList(value.NewList(v), value.NewDict()))
	}
}
