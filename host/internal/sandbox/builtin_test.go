package sandbox

import (
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/internal/manifest"
	"github.com/wasible/wasible/plugins"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

func builtins(tb testing.TB, cache string) stage {
	return emptyStage(tb, plugins.Packs(), Options{CacheDir: cache})
}

// A module is not a shell script in a Wasm wrapper. Before you add to this list, try an exec pattern.
var needAShell = map[string]string{
	"command":      "runs the task's command",
	"expect":       "runs the task's command",
	"file":         "cuts the listing of a large folder short with head",
	"gather_facts": "runs executable fact files",
	"git":          "sets the task's umask",
	"mount_facts":  "runs the task's mount_binary",
	"pip":          "runs the task's executable, with its umask",
	"raw":          "runs the task's command",
	"reboot":       "runs the task's reboot and test commands",
	"script":       "runs the task's script",
	"setup":        "runs executable fact files",
	"shell":        "runs the task's command",
	"unarchive":    "pipes a zip's content to cksum",
}

func TestOnlyTheListedBuiltinsNeedAShell(t *testing.T) {
	s, found := builtins(t, ""), map[string]bool{}
	for _, kind := range manifest.Kinds {
		for _, d := range s.All(kind) {
			if d.Needs.Shell != "" || slices.ContainsFunc(slices.Concat(d.Needs.Exec, d.Needs.Controller.Exec), isAShell) {
				found[d.Name] = true
				if needAShell[d.Name] == "" {
					t.Errorf("%s needs a shell and is not listed: %s", d, d.Needs.Shell)
				}
			}
		}
	}
	for name := range needAShell {
		if !found[name] {
			t.Errorf("%s is listed but needs no shell", name)
		}
	}
}

func isAShell(command protocol.Command) bool {
	program := command.Argv[0]
	return strings.Trim(program, "*/") == "" || slices.Contains([]string{"sh", "bash", "dash", "ash"}, path.Base(program))
}

func TestAUsersScriptKeepsAHighStatus(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(path.Join(dir, "high.fact"), []byte("#!/bin/sh\nexit 150\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	options := value.NewDict("fact_path", dir, "gather_subset", "!all,!min,local")
	result := must(builtins(t, scratch).Module("setup").Run(t.Context(), catalog.Task{Target: localTarget(t), Options: options}))
	wantText(t, value.Repr(result), "rc: 150")
}

func BenchmarkNew(b *testing.B) {
	for b.Loop() {
		builtins(b, "")
	}
}

func BenchmarkLoadCoreFromCache(b *testing.B) {
	load := func() {
		stat := builtins(b, scratch).Module("stat")
		if err := stat.Load(b.Context()); err != nil || stat.Plugin != "core" {
			b.Fatalf("loading the pack %s: %v", stat.Plugin, err)
		}
	}
	load()
	for b.Loop() {
		load()
	}
}

func BenchmarkModule(b *testing.B) {
	ping := builtins(b, scratch).Module("ping")
	for _, instances := range []string{"pooled", "new"} {
		b.Run(instances, func(b *testing.B) {
			if err := ping.Load(b.Context()); err != nil {
				b.Fatal(err)
			}
			for b.Loop() {
				if result, err := ping.Run(b.Context(), catalog.Task{Target: &countingTarget{}}); err != nil || result.At("ping") != "pong" {
					b.Fatal(value.Repr(result), err)
				}
				if instances == "new" {
					runnerOf(ping).program.modules.drain()
				}
			}
		})
	}
}

func BenchmarkFilter(b *testing.B) {
	ternary := builtins(b, scratch).Find(protocol.KindFilter, "ternary")
	for name, distinct := range map[string]int{"memoised": 1, "fresh": 1 << 30} {
		b.Run(name, func(b *testing.B) {
			if err := ternary.Load(b.Context()); err != nil {
				b.Fatal(err)
			}
			for i := 0; b.Loop(); i++ {
				want := strconv.Itoa(i % distinct)
				if got, err := ternary.Call(b.Context(), catalog.Caller{}, []value.Value{true, want, "no"}, nil); err != nil || got != want {
					b.Fatal(got, err)
				}
			}
		})
	}
}
