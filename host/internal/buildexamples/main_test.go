package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/remote"
	"github.com/wasible/wasible/host/internal/sandbox"
	"github.com/wasible/wasible/host/internal/target"
	"github.com/wasible/wasible/plugins"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

func TestExamplesLoadAndRun(t *testing.T) {
	project := t.TempDir()
	if err := build(t.Context(), "../../../examples/plugins", project); err != nil {
		t.Fatal(err)
	}
	runtime := sandbox.New(sandbox.Options{CacheDir: t.TempDir()})
	defer runtime.Close()
	s, err := catalog.New(catalog.Options{ProjectDir: project, Packs: plugins.Packs(), Wasm: runtime})
	if err != nil {
		t.Fatal(err)
	}
	if err := s.AddFolders(catalog.FoldersIn(project)); err != nil {
		t.Fatal(err)
	}
	name, err := s.Find(protocol.KindFilter, "slug").Call(t.Context(), catalog.Caller{}, []value.Value{"Hello, World"}, nil)
	if err != nil || name != "hello-world" {
		t.Fatalf("slug gave %v, %v", name, err)
	}

	pool := remote.NewPool(remote.Options{})
	defer pool.Close()
	host := pool.Open(target.Localhost(), target.Become{}, nil)
	defer host.Close()
	const framed = "+----+\n| Hi |\n+----+\n"
	path := filepath.Join(project, "motd")
	for _, step := range []struct {
		check, changed bool
		content        string
	}{{true, true, ""}, {false, true, framed}, {false, false, framed}} {
		result, err := s.Find(protocol.KindModule, "motd").Run(t.Context(), catalog.Task{
			Options: value.NewDict("path", path, "message", "Hi"), Check: step.check, Target: host, Local: true,
		})
		content, _ := os.ReadFile(path)
		if err != nil || !value.Equal(result, value.NewDict("changed", step.changed)) || string(content) != step.content {
			t.Fatalf("%+v: got %s, %v, and the file holds %q", step, value.Repr(result), err, content)
		}
	}
}
