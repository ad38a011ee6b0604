package scaffold

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

func TestNewModuleKeepsAFile(t *testing.T) {
	t.Setenv("GOMODCACHE", t.TempDir())
	t.Setenv("GOPROXY", "off")
	t.Setenv("CARGO_NET_OFFLINE", "true")
	for _, lang := range Languages() {
		t.Run(lang, func(t *testing.T) {
			needToolchain(t, lang)
			dir := filepath.Join(t.TempDir(), "a [folder]", "keep-it")
			must(New(dir, lang, protocol.KindModule))
			file := build(t, dir)
			if file != filepath.Join(dir, "keep-it.wasm") {
				t.Errorf("built %s", file)
			}
			checkKeeps(t, newStage(t, file))
			shell(t, dir, "wasible plugin test .")
		})
	}
}

func checkKeeps(t *testing.T, s *stage) {
	wantValue(t, string(must(protocol.Append(nil, &s.Find(protocol.KindModule, "keep-it").Needs))), `{"write":["{path}"]}`)
	path := filepath.Join(t.TempDir(), "file")
	const absent = "absent"
	for _, step := range []struct {
		content        string
		check, changed bool
		before, holds  string
	}{
		{content: "", check: true, changed: true, holds: absent},
		{content: "", changed: true},
		{content: ""},
		{content: "é\x00\r\n", changed: true, holds: "é\x00\r\n"},
		{content: "é\x00\r\n", holds: "é\x00\r\n"},
		{content: "new", check: true, changed: true, before: "é\x00\r\n", holds: "é\x00\r\n"},
	} {
		got := s.run(t, "keep_it", catalog.Task{Options: value.NewDict("path", path, "content", step.content), Check: step.check, Diff: true})
		want := value.NewDict()
		if step.changed {
			want.Set("diff", value.NewList(value.NewDict("before_header", path, "after_header", path, "before", step.before, "after", step.content)))
		}
		want.Set("changed", step.changed)
		wantValue(t, got, want)
		holds, err := os.ReadFile(path)
		if err != nil {
			holds = []byte(absent)
		}
		wantValue(t, string(holds), step.holds)
	}
	if got := s.run(t, "keep_it", catalog.Task{Options: value.NewDict("path", path+".d/file", "content", "x")}); got.At("failed") != true {
		t.Errorf("with no folder to write in: %s", value.Repr(got))
	}
}

func TestNewFilterMakesASlug(t *testing.T) {
	forEachLanguage(t, func(t *testing.T, lang string) {
		dir := filepath.Join(t.TempDir(), "2 slugs")
		must(New(dir, lang, protocol.KindFilter))
		check(t, os.RemoveAll(filepath.Join(dir, sdkFolder))) // Build puts it back
		s := newStage(t, build(t, dir))
		for text, want := range map[string]string{"Hello World": "hello-world", " Ça va, R2? ": "ça-va-r2", "": ""} {
			wantValue(t, must(s.call(t, protocol.KindFilter, "_2_slugs", nil, text)), want)
		}
		_, err := s.call(t, protocol.KindFilter, "_2_slugs", nil, int64(1))
		wantError(t, err, "takes text")
		shell(t, dir, "wasible plugin test .")
	})
}

func TestNewLookupReadsTheFilesThatItIsGiven(t *testing.T) {
	forEachLanguage(t, func(t *testing.T, lang string) {
		dir := filepath.Join(t.TempDir(), "heads")
		must(New(dir, lang, protocol.KindLookup))
		s := newStage(t, build(t, dir))
		wantValue(t, must(s.call(t, protocol.KindLookup, "heads", nil, filepath.Join(dir, ManifestFile))), wire(`["name: \"heads\""]`))
		wantValue(t, value.Strings(must(Advice(dir))), value.NewList())
		shell(t, dir, "wasible plugin test .")
	})
}

func TestAdvice(t *testing.T) {
	dir := t.TempDir()
	check(t, os.WriteFile(filepath.Join(dir, ManifestFile), []byte(`
name: a
modules:
  a:
    options: {path: {default: /etc/a}, text: {}, dest: {required: true}, count: {type: int}}
    needs: {write: ["{path}", "{dest}/**", "{typo}"], exec: [{argv: [tool, "{text}", "{count}"]}]}
filters:
  a: {needs: {controller: {read: ["{_input}", "{_terms}"]}}}
`), 0o644))
	got := must(Advice(dir))
	want := []string{"path, whose default grants nothing", "text, and an empty value", "typo, which it does not have", "_terms, which it does not list"}
	if !slices.EqualFunc(got, want, strings.Contains) {
		t.Errorf("got %q", got)
	}
}

func TestNames(t *testing.T) {
	for folder, want := range map[string]Names{
		"motd": {"motd", "motd"}, "my-plugin/": {"my-plugin", "my_plugin"}, "Café v1.2": {"Caf_v1_2", "Caf_v1_2"},
		"-x": {"x", "x"}, "007": {"007", "_007"}, "yes": {"yes", "yes"}, "outer/inner/..": {"outer", "outer"},
	} {
		dir := t.TempDir() + "/" + folder
		got := must(New(dir, "c", protocol.KindModule))
		if m := must(loadManifest(dir)); got != want || m.Name != want.Plugin || m.Modules[want.Entry] == nil {
			t.Errorf("%q: got %v and the manifest %+v, want %v", folder, got, m, want)
		}
	}
}

func TestNewLosesNothing(t *testing.T) {
	dir := t.TempDir()
	ignore := filepath.Join(dir, ".gitignore")
	check(t, os.WriteFile(ignore, []byte("mine"), 0o644))
	must(New(dir, "c", protocol.KindFilter))
	wantValue(t, string(must(os.ReadFile(ignore))), "mine")
	for _, c := range [][4]string{
		{dir, "c", "filter", "is not empty"},
		{ignore, "c", "filter", "not a directory"},
		{dir + "/日本", "c", "filter", "needs an ASCII letter"},
		{dir + "/x", "cobol", "filter", "choose from assemblyscript, c, go, rust"},
		{dir + "/x", "c", "callback", "choose module, filter or lookup"},
	} {
		_, err := New(c[0], c[1], c[2])
		wantError(t, err, c[3])
	}
}

func TestBuildNamesWhatIsWrong(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	failure := func(dir string) error {
		_, err := Build(t.Context(), dir)
		return err
	}
	for _, l := range languages {
		dir := t.TempDir()
		must(New(dir, l.name, protocol.KindFilter))
		wantError(t, failure(dir), "needs the program "+l.program+", which is not on PATH; install ")
	}
	dir := t.TempDir()
	wantError(t, failure(dir), "it has no plugin.yml")
	for text, want := range map[string]string{"name: ../up": "plugin.yml: the name", "nom: x": "nom", "name: x": "no source to build"} {
		check(t, os.WriteFile(filepath.Join(dir, ManifestFile), []byte(text), 0o644))
		wantError(t, failure(dir), want)
	}
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got the error %v, want one with %q", err, part)
	}
}
