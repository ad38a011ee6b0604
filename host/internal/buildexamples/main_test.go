package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/wasible/wasible/host/internal/remote"
	"github.com/wasible/wasible/host/internal/sandbox"
	"github.com/wasible/wasible/host/internal/target"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

func TestExamplesLoadAndRun(t *testing.T) {
	project := t.TempDir()
	if err := build(t.Context(), "../../../examples/plugins", project); err != nil {
		t.Fatal(err)
	}
	s, err := sandbox.New(sandbox.Options{ProjectDir: project, CacheDir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	if err := s.AddProject(project); err != nil {
		t.Fatal(err)
	}
	name, err := s.Function(protocol.KindFilter, "slug").Call(t.Context(), sandbox.Caller{}, []value.Value{"Hello, World"}, nil)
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
		result, err := s.Module("motd").Run(t.Context(), sandbox.Task{
			Options: value.NewDict("path", path, "message", "Hi"), Check: step.check, Target: host, Local: true,
		})
		content, _ := os.ReadFile(path)
		if err != nil || !value.Equal(result, value.NewDict("changed", step.changed)) || string(content) != step.content {
			t.Fatalf("%+v: got %s, %v, and the file holds %q", step, value.Repr(result), err, content)
		}
	}
}
