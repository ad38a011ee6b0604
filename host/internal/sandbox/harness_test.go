package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/remote"
	"github.com/wasible/wasible/host/internal/target"
	"github.com/wasible/wasible/internal/gobuild"
	"github.com/wasible/wasible/internal/manifest"
	"github.com/wasible/wasible/internal/yaml"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// scratch holds the compile cache and the puppets, for all tests.
var scratch string

func TestMain(m *testing.M) {
	var err error
	if scratch, err = os.MkdirTemp("", "sandbox-test-"); err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	m.Run()
}

const puppetManifest = `
name: puppet
modules:
  puppet:
    open: true
    check_mode: true
    options:
      path: {type: path}
      fallback: {type: path, default: "$HOME"}
      token: {no_log: true}
      editor: {default_from: favourite_editor, default: ed}
      key: {default_from: ansible_become_password}
  sly:
    open: true
    free_form: path
    options:
      path: {type: path, aliases: [src]}
      validate: {aliases: [comment]}
      mode: {type: int, aliases: [port]}
      paths: {type: list, elements: path}
      token: {no_log: true}
      cover: {type: dict, default: {text: /private/key}, options: {text: {no_log: true}}}
      named: {default_from: favourite_editor}
      opts: {type: dict, options: {file: {type: dict, default: {filename: key}}}}
  blind: {open: true}
  reader: {open: true, read_only: true}
  echo: {export: echo, open: true}
filters:
  puppet:
  echo_text: {export: echo}
  echo_json: {export: echo, input: json, output: json}
lookups:
  puppet:
`

var abis = []string{"direct", "extism"}

// puppetFiles builds testdata/puppet for each ABI.
var puppetFiles = sync.OnceValues(func() (map[string]string, error) {
	files := map[string]string{}
	for _, abi := range abis {
		wasm, err := gobuild.Wasm(context.Background(), "testdata/puppet", abi)
		if err != nil {
			return nil, err
		}
		files[abi] = filepath.Join(scratch, abi+".wasm")
		if err := writePlugin(files[abi], wasm, puppetManifest); err != nil {
			return nil, err
		}
	}
	return files, nil
})

func writePlugin(file string, wasm []byte, manifestText string) error {
	m, err := manifest.FromYAML([]byte(manifestText), "manifest.yml")
	if err != nil {
		return err
	}
	if wasm, err = manifest.Embed(wasm, m); err != nil {
		return err
	}
	return errors.Join(os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, wasm, 0o644))
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

type puppetKey struct {
	abi    string
	limits Limits
}

// loadedPuppets spares each stage a load, which is slow under the race detector. Closing a stage ends its instances.
var loadedPuppets = map[puppetKey]*program{}

// A stage is a catalog whose plugins run in a sandbox.
type stage struct {
	*catalog.Catalog
	sandbox *Sandbox
}

func emptyStage(tb testing.TB, packs fs.FS, options Options) stage {
	s := New(options)
	tb.Cleanup(s.Close)
	return stage{must(catalog.New(catalog.Options{Packs: packs, Wasm: s})), s}
}

func (s stage) Module(name string) *catalog.Definition { return s.Find(protocol.KindModule, name) }

// newStage has the puppet in it, and no built-ins.
func newStage(t *testing.T, abi string, options Options) stage {
	options.CacheDir, options.Pool = scratch, remote.NewPool(remote.Options{})
	t.Cleanup(options.Pool.Close)
	s := emptyStage(t, nil, options)
	key := puppetKey{abi, options.Limits}
	if loaded := loadedPuppets[key]; loaded != nil {
		s.sandbox.programs = append(s.sandbox.programs, loaded)
	}
	if err := s.AddFile(must(puppetFiles())[abi]); err != nil {
		t.Fatal(err)
	}
	loadedPuppets[key] = runnerOf(s.Module("puppet")).program
	return s
}

func forEachABI(t *testing.T, options Options, test func(*testing.T, stage)) {
	for _, abi := range abis {
		t.Run(abi, func(t *testing.T) { test(t, newStage(t, abi, options)) })
	}
}

// granted returns the puppet with a grant, as if a lock had it.
func (s stage) granted(kind, grant string) *catalog.Definition {
	return withGrant(s.Find(kind, "puppet"), grant)
}

func withGrant(original *catalog.Definition, grant string) *catalog.Definition {
	d := *original
	if err := manifest.FromValue(dict(grant), &d.Grant); err != nil {
		panic(err)
	}
	return &d
}

func (s stage) run(t *testing.T, grant, options string, task catalog.Task) *value.Dict {
	task.Options = dict(options)
	return must(s.granted(protocol.KindModule, grant).Run(t.Context(), task))
}

// dict reads the inside of a YAML flow mapping.
func dict(text string) *value.Dict {
	return must(yaml.Load([]byte("{"+text+"}"), "test", 0)).(*value.Dict)
}

// resultsOf returns the results of the operations that the puppet sent.
func resultsOf(t *testing.T, result *value.Dict) []protocol.Result {
	t.Helper()
	var reply protocol.Reply
	if err := manifest.FromValue(value.NewDict("results", result.At("results")), &reply); err != nil || len(reply.Results) == 0 {
		t.Fatalf("no results in %s: %v", value.Repr(result), err)
	}
	return reply.Results
}

func wantText(t *testing.T, got any, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if text := fmt.Sprint(got); !strings.Contains(text, part) {
			t.Errorf("%q is not in: %.2000s", part, text)
		}
	}
}

func localTarget(t *testing.T) target.Session {
	return targetAt(t, target.Localhost())
}

func targetAt(t *testing.T, endpoint target.Endpoint) target.Session {
	pool := remote.NewPool(remote.Options{})
	host := pool.Open(endpoint, target.Become{}, nil)
	t.Cleanup(func() { host.Close(); pool.Close() })
	return host
}

// A countingTarget counts round trips. Without a Target of its own it answers every operation with nothing.
type countingTarget struct {
	target.Target
	trips int
	err   error
}

func (c *countingTarget) Do(ctx context.Context, ops []target.Op) ([]protocol.Result, error) {
	c.trips++
	if c.Target == nil {
		return make([]protocol.Result, len(ops)), c.err
	}
	return c.Target.Do(ctx, ops)
}

// project is a Controller over a folder. A variable's value says whose it is.
type project string

func (p project) FindFile(folder, name string) (string, error) {
	return filepath.Join(string(p), folder, name), nil
}

func (p project) ReadFile(string) ([]byte, error) { return []byte("decrypted"), nil }

func (p project) Render(_ context.Context, template catalog.Template) ([]byte, error) {
	return fmt.Appendf(nil, "%s for %v", filepath.Base(template.Path), template.Dest), nil
}

func (project) Passwords(string) []string { return nil }

func (project) Opened(string) {}

func (project) SearchPath() []string { return nil }

func (project) VarNames(string) ([]string, bool) { return nil, true }

func (project) LoadFile(string) (value.Value, error) { return nil, errors.ErrUnsupported }

func (project) Lookup(string, []value.Value, *value.Dict) (value.Value, error) {
	return nil, errors.ErrUnsupported
}
func (project) FeedsPassword(string) bool { return false }
func (project) PasswordFiles() []string   { return nil }

func (project) ShapesConnection(string) bool { return false }

func (p project) Var(host, name string) (value.Value, bool, error) {
	return name + " of " + host, name != "missing", nil
}
