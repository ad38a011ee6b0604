package sandbox

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/sdk/protocol"
)

func TestAPluginCallsOnlyTheGrantedBuiltInFilters(t *testing.T) {
	s := builtins(t, scratch)
	if err := s.AddFile(must(puppetFiles())["direct"]); err != nil {
		t.Fatal(err)
	}
	results := resultsOf(t, s.run(t, `filters: [to_yaml, realpath, puppet]`, `batches: [[
		{op: filter, name: to_yaml, args: [{a: [1]}], options: {default_flow_style: false}},
		{op: filter, name: from_yaml, args: [a]}, {op: filter, name: realpath, args: [a]},
		{op: filter, name: puppet, args: [a]}]]`, catalog.Task{}))
	if got := results[0].Value; got != "a:\n- 1\n" {
		t.Errorf("to_yaml gave %q, %v", got, results[0].Error)
	}
	if !slices.ContainsFunc(s.sandbox.programs, func(p *program) bool { return p.functions.bounded && strings.HasPrefix(p.digest, "the pack ") }) {
		t.Error("the built-in filter has run without limits")
	}
	for i, code := range []string{protocol.Refused, protocol.Failed, protocol.NotFound} {
		if failure := results[i+1].Error; failure == nil || failure.Code != code {
			t.Errorf("operation %d gave %v, not %s", i+1, failure, code)
		}
	}
}

type lacksAnInclude struct{ project }

func (lacksAnInclude) Render(context.Context, catalog.Template) ([]byte, error) {
	return nil, fmt.Errorf("include: %w", fs.ErrNotExist)
}

func TestRenderTellsAMissingTemplateFromAMissingInclude(t *testing.T) {
	dir := t.TempDir()
	if err := os.Mkdir(filepath.Join(dir, "templates"), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(dir, "templates", "there"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	results := resultsOf(t, newStage(t, "direct", Options{}).run(t, `render: [t]`,
		`t: [there, gone], batches: [[{op: render, option: t}, {op: render, option: t, index: 1}]]`, catalog.Task{Controller: lacksAnInclude{project(dir)}}))
	if results[0].Error.Code != protocol.Failed || results[1].Error.Code != protocol.NotFound {
		t.Errorf("got %+v and %+v", *results[0].Error, *results[1].Error)
	}
}
