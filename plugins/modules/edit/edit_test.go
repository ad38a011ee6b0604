package edit

import (
	"os"
	"strings"
	"testing"

	"github.com/wasible/wasible/internal/argspec"
	"github.com/wasible/wasible/internal/manifest"
	"github.com/wasible/wasible/internal/pyjson"
	"github.com/wasible/wasible/internal/yaml"
	"github.com/wasible/wasible/sdk/go/plugintest"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// oneFile is a target that holds a single file.
type oneFile struct {
	text   string
	rivals []string // lines that another writer appends, one after each read
}

func (f *oneFile) serve(op protocol.Op) protocol.Result {
	info := &protocol.FileInfo{Type: protocol.TypeFile, Mode: 0o644}
	switch {
	case op.Op == protocol.OpRead:
		result := protocol.Result{Data: []byte(f.text), Digest: "of " + f.text, Info: info}
		if len(f.rivals) > 0 {
			f.text, f.rivals = f.text+f.rivals[0], f.rivals[1:]
		}
		return result
	case op.Op == protocol.OpWrite && op.IfDigest != "of "+f.text:
		return protocol.Result{Error: &protocol.Error{Code: protocol.Conflict, Message: "changed"}}
	case op.Op == protocol.OpWrite:
		f.text = string(op.Data)
	}
	return protocol.Result{Info: info}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

var modules = must(yaml.Load(must(os.ReadFile("edit.yml")), "edit.yml", 0)).(*value.Dict).At("modules").(*value.Dict)

// run gives a module its options with the manifest's defaults.
func (f *oneFile) run(t *testing.T, module string, options *value.Dict) (changed bool, message string) {
	t.Helper()
	Register()
	var spec protocol.Spec
	if err := manifest.FromValue(value.NewDict("options", modules.At(module).(*value.Dict).At("options")), &spec); err != nil {
		t.Fatal(err)
	}
	options = options.Clone()
	options.Set("path", "/f")
	checked := argspec.Validate(module, spec, options)
	if len(checked.Errors) > 0 {
		t.Fatal(checked.Errors)
	}
	result, err := plugintest.Host(f.serve).Module(module, checked.Options)
	if err != nil {
		return false, err.Error()
	}
	return value.Truthy(result.At("changed")), value.Str(result.At("msg"))
}

// The cases were drawn at random and their outcomes recorded from ansible-core 2.17.6.
func TestEditsMatchAnsible(t *testing.T) {
	for line := range strings.Lines(string(must(os.ReadFile("testdata/recorded.jsonl")))) {
		c := must(pyjson.Loads(line)).(*value.Dict)
		f := &oneFile{text: value.Str(c.At("before"))}
		changed, message := f.run(t, value.Str(c.At("module")), c.At("options").(*value.Dict))
		if f.text != c.At("after") || changed != c.At("changed") || message != c.At("msg") {
			t.Errorf("%sgot %q, changed %v, %q", line, f.text, changed, message)
		}
	}
}

func TestEditsKeepOtherBytes(t *testing.T) {
	for _, c := range []struct{ module, options, before, after string }{
		{"lineinfile", `{"regexp": "^k=", "line": "k=2"}`, "\ufeffk=1\n\xff\r\nlast", "\ufeffk=2\n\xff\r\nlast"},
		{"lineinfile", `{"line": "top", "insertbefore": "BOF"}`, "\ufeffa\n", "\ufefftop\na\n"},
		{"lineinfile", `{"line": "b", "insertafter": "a"}`, "a", "a\nb\n"},
		{"lineinfile", `{"line": "a", "state": "absent"}`, "a\r\nb\r\nc", "b\r\nc"},
		{"blockinfile", `{"block": "x", "marker": "{mark}"}`, "BEGIN\r\nx\r\nEND\r\n", "BEGIN\r\nx\r\nEND\r\n"},
		{"blockinfile", `{"block": "x", "marker": "{mark}"}`, "BEGIN\nx\nEND", "BEGIN\nx\nEND"},
		{"blockinfile", `{"state": "absent"}`, "open", "open"},
		{"replace", `{"regexp": "a", "replace": "b"}`, "a\xff\r\na", "b\xff\r\nb"},
		{"replace", `{"regexp": "é", "replace": "ü", "encoding": "latin-1"}`, "caf\xe9 \xa0", "caf\xfc \xa0"},
		{"replace", `{"regexp": "^a", "replace": "b", "encoding": "utf-16"}`, "\xff\xfea\x00", "\xff\xfeb\x00"},
		{"ini_file", `{"section": "s", "option": "k", "value": "2"}`, "\ufeff[s]\r\nk = 1\r\n;\xff", "\ufeff[s]\r\nk = 2\r\n;\xff"},
		{"ini_file", `{"section": "s", "option": "k", "value": "1"}`, "[s]\nk = 1", "[s]\nk = 1"},
		{"ini_file", `{"section": "s", "option": "j", "value": "2"}`, "[s]\nk = 1", "[s]\nk = 1\nj = 2\n"},
	} {
		f := &oneFile{text: c.before}
		changed, message := f.run(t, c.module, must(pyjson.Loads(c.options)).(*value.Dict))
		if f.text != c.after || changed != (c.before != c.after) {
			t.Errorf("%s %s on %q: got %q, changed %v, %q", c.module, c.options, c.before, f.text, changed, message)
		}
	}
}

func TestEditStartsAgainAfterAnotherWriter(t *testing.T) {
	f := &oneFile{rivals: []string{"one\n", "two\n"}}
	if changed, message := f.run(t, "lineinfile", value.NewDict("line", "mine")); !changed || f.text != "one\ntwo\nmine\n" {
		t.Errorf("got %q, changed %v, %q", f.text, changed, message)
	}
}
