package sandbox

import (
	"errors"
	"path/filepath"
	"testing"
	"time"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/internal/gobuild"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

func TestAPlainWASIProgram(t *testing.T) {
	file := filepath.Join(t.TempDir(), "plain.wasm")
	wasm := must(gobuild.Guest.Build(t.Context(), "testdata/command"))
	s := emptyStage(t, nil, Options{CacheDir: scratch, Limits: Limits{Memory: 64 << 20, Output: 1 << 20, GuestTime: 2 * time.Second}})
	const manifest = `{name: plain, filters: {plain: {}}, modules: {plain: {check_mode: true, options: {count: {type: int, default: 2}}}}}`
	if err := errors.Join(writePlugin(file, wasm, manifest), s.AddFile(file)); err != nil {
		t.Fatal(err)
	}
	filter := func(input value.Value) (value.Value, error) {
		return s.Find(protocol.KindFilter, "plain").Call(t.Context(), catalog.Caller{}, []value.Value{input}, nil)
	}
	for input, want := range map[string]string{
		"loop": "time limit", "hoard": "memory limit", "print": "output limit", "fail": "failed: status 3: it went wrong", "mumble": "malformed response",
	} {
		_, err := filter(input)
		wantText(t, err, want)
	}
	for range 2 {
		wantText(t, value.Repr(must(filter(dict(`a: [é, 1.5]`)))), `{'input': {'a': ['é', 1.5]}, 'runs': 1, 'shut_in': True}`)
	}
	wantText(t, value.Repr(must(s.Module("plain").Run(t.Context(), catalog.Task{Check: true}))),
		`{'input': {'count': 2, '_ansible_check_mode': True, '_ansible_diff': False}, 'runs': 1`)
}
