package sandbox

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/target"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

func testBreaking(t *testing.T, host target.Target) {
	limits := Limits{Memory: 64 << 20, Output: 1 << 20, Operations: 50, Sleep: time.Second, GuestTime: time.Minute}
	reading := watchScene(t, host)
	forEachABI(t, Options{Limits: limits}, func(t *testing.T, s stage) {
		for options, want := range map[string][]string{
			`trick: hoard`:             {"passed its memory limit of 64 MiB"},
			`trick: print`:             {"passed its output limit of 1 MiB"},
			`trick: call`:              {"passed its limit of 50 host calls"},
			`trick: garble`:            {"sent a malformed batch"},
			`trick: pointer`:           {"a pointer outside its memory"},
			`trick: panic`:             {"crashed: panic: the strings are tangled", "main.play"},
			`trick: exit`:              {"crashed", "exit"},
			`trick: wasi`:              {"no files and no environment"},
			`response: '{"value"'`:     {"gave a malformed response"},
			`response: '{"values":1}'`: {`unknown field "values"`},
			`response: '{"value":[]}'`: {"returned list, not a dict"},
			`trick: shout`:             {"passed its output limit"},
			`response: '{"value":{"a":{"$undefined":""}}}'`: {"returned an undefined value"},
			`batches: [[{op: stat, sudo: true}]]`:           {`unknown field "sudo"`},
			`batches: [[{op: sleep, timeout: 5}]]`:          {"passed its sleep limit"},
			`batches: [[{op: read, path: /dev/zero}]]`:      {"output limit"},
		} {
			if !strings.HasPrefix(options, "batches") {
				options = reading + options
			}
			result := s.run(t, ownFile+`, read: [/dev/zero]`, options, catalog.Task{Target: host})
			if result.At("failed") != true {
				t.Errorf("%.50s did not fail: %.500s", options, value.Repr(result))
			}
			wantText(t, result.At("msg"), append(want, "plugin puppet (module puppet)")...)
		}
		if result := s.run(t, ownFile, reading, catalog.Task{Target: host}); string(resultsOf(t, result)[0].Data) != "conf\n" {
			t.Errorf("the next task gave %s", value.Repr(result))
		}
	})
}

func testGuestTime(t *testing.T, host target.Target) {
	reading := watchScene(t, host)
	forEachABI(t, Options{Limits: Limits{GuestTime: 300 * time.Millisecond}}, func(t *testing.T, s stage) {
		for _, options := range []string{`trick: loop`, `trick: sleep`} {
			wantText(t, s.run(t, ownFile, reading+options, catalog.Task{Target: host}).At("msg"), "passed its time limit of 300ms")
		}
	})
}

func TestCancellationEndsALoop(t *testing.T) {
	forEachABI(t, Options{Limits: Limits{GuestTime: time.Hour}}, func(t *testing.T, s stage) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		task := catalog.Task{Options: dict(`batches: [[{op: log}]], trick: loop`), Observe: func(protocol.Op, protocol.Result) { cancel() }}
		if _, err := s.Module("puppet").Run(ctx, task); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	})
}

func section(id byte, contents string) string {
	return string([]byte{id, byte(len(contents))}) + contents
}

// tiny assembles a plugin whose wasible_call, function 0, has this body.
func tiny(tables, memory, body string) []byte {
	return []byte("\x00asm\x01\x00\x00\x00" + section(1, "\x01\x60\x01\x7f\x01\x7e") + section(3, "\x01\x00") +
		section(4, tables) + section(5, "\x01\x00"+memory) + section(7, "\x02\x06memory\x02\x00\x0cwasible_call\x00\x00") +
		section(10, "\x01"+string([]byte{byte(len(body) + 1)})+body+"\x0b"))
}

func TestModulesThatNoCompilerWrites(t *testing.T) {
	const (
		none, onePage = "\x00", "\x01"
		callWithLess  = "\x20\x00\x41\x01\x6b\x10\x00\x1a"                        // drop(f(n - 1))
		forkTwice     = "\x20\x00\x04\x40" + callWithLess + callWithLess + "\x0b" // if n { ... }
		growTable     = "\xd0\x70\x41\x80\x80\x80\x80\x04\xfc\x0f\x00"            // table.grow by 2^30
		trapIfFailed  = "\x41\x7f\x46\x04\x40\x00\x0b"
		returnNothing = "\x42\x00"
	)
	for want, wasm := range map[string][]byte{
		"passed its time limit":        tiny(none, onePage, none+forkTwice+returnNothing),
		"a pointer outside its memory": tiny(none, onePage, none+"\x42\x7f"),
		"passed its memory limit":      tiny(none, "\xff\xff\x03", none+returnNothing),
		"unreachable":                  tiny("\x01\x70\x00\x00", onePage, none+growTable+trapIfFailed+returnNothing),
		"tables of":                    tiny("\x01\x70\x00\x80\x80\x80\x20", onePage, none+returnNothing),
		"more than 50000 locals":       tiny(none, onePage, "\x01\xff\xff\xff\xff\x07\x7f"+returnNothing),
		"cannot be loaded from":        tiny(none, onePage, none),
	} {
		s := emptyStage(t, nil, Options{CacheDir: scratch, Limits: Limits{GuestTime: time.Second}})
		file := filepath.Join(t.TempDir(), "tiny.wasm")
		if err := errors.Join(writePlugin(file, wasm, "{name: tiny, modules: {tiny: {}}}"), s.AddFile(file)); err != nil {
			t.Fatal(err)
		}
		// The request's size is the depth of the recursion.
		wantText(t, must(s.Module("tiny").Run(t.Context(), catalog.Task{Host: strings.Repeat("h", 100)})).At("msg"), want)
	}
}

func TestCorruptCodeIsRefusedAtOnce(t *testing.T) {
	const noSuchInstruction = "\x00\xff"
	dir := t.TempDir()
	file := filepath.Join(dir, "library", "p.wasm")
	if err := writePlugin(file, tiny("\x00", "\x01", noSuchInstruction), `{name: p, modules: {m: {}}}`); err != nil {
		t.Fatal(err)
	}
	wantText(t, emptyStage(t, nil, Options{CacheDir: scratch}).AddFolders(catalog.FoldersIn(dir)), "code is corrupt", file)
}
