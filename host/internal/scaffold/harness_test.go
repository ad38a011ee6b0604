package scaffold

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/lock"
	"github.com/wasible/wasible/host/internal/remote"
	"github.com/wasible/wasible/host/internal/sandbox"
	"github.com/wasible/wasible/host/internal/target"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// needToolchain skips a language whose compiler is missing, except in CI.
func needToolchain(t testing.TB, lang string) {
	t.Helper()
	if err := must(languageNamed(lang)).findToolchain(t.Context(), "."); err != nil && os.Getenv("CI") == "true" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip(err)
	}
}

func forEachLanguage(t *testing.T, test func(t *testing.T, lang string)) {
	for _, lang := range Languages() {
		t.Run(lang, func(t *testing.T) {
			needToolchain(t, lang)
			t.Parallel()
			test(t, lang)
		})
	}
}

func build(t testing.TB, dir string) string {
	t.Helper()
	file, err := Build(t.Context(), dir)
	check(t, err)
	return file
}

// A stage is the real sandbox with one plugin in it, which is granted what it asks for.
type stage struct {
	*catalog.Catalog
	logs, warnings []string
}

func newStage(t testing.TB, file string) *stage {
	wasm, m, err := catalog.ReadPlugin(file)
	check(t, err)
	approved := lock.Approve(wasm, m)
	approved.Local = true
	s := &stage{}
	pool := remote.NewPool(remote.Options{})
	t.Cleanup(pool.Close)
	runtime := sandbox.New(sandbox.Options{
		CacheDir: t.TempDir(),
		Pool:     pool,
		Limits:   sandbox.Limits{GuestTime: time.Hour}, // a busy machine must not fail a test
		Log:      func(_, _, text string) { s.logs = append(s.logs, text) },
		Warn:     func(text string) { s.warnings = append(s.warnings, text) },
	})
	t.Cleanup(runtime.Close)
	s.Catalog = must(catalog.New(catalog.Options{Lock: &lock.File{Plugins: map[string]*lock.Plugin{m.Name: approved}}, Wasm: runtime}))
	check(t, s.AddFile(file))
	return s
}

// run runs a module on this machine.
func (s *stage) run(t *testing.T, module string, task catalog.Task) *value.Dict {
	pool := remote.NewPool(remote.Options{})
	defer pool.Close()
	host := pool.Open(target.Localhost(), target.Become{}, nil)
	defer host.Close()
	task.Target, task.Local = host, true
	return must(s.Find(protocol.KindModule, module).Run(t.Context(), task))
}

func (s *stage) call(t *testing.T, kind, name string, keywords *value.Dict, args ...value.Value) (value.Value, error) {
	return s.Find(kind, name).Call(t.Context(), catalog.Caller{Controller: oneVariable{}}, args, keywords)
}

// oneVariable is a play whose only variable is "known".
type oneVariable struct{}

func (oneVariable) FindFile(string, string) (string, error) { return "", errors.ErrUnsupported }
func (oneVariable) ReadFile(string) ([]byte, error)         { return nil, errors.ErrUnsupported }
func (oneVariable) Passwords(string) []string               { return nil }
func (oneVariable) PasswordFiles() []string                 { return nil }
func (oneVariable) FeedsPassword(string) bool               { return false }
func (oneVariable) ShapesConnection(string) bool            { return false }

func (oneVariable) Opened(string)                        {}
func (oneVariable) SearchPath() []string                 { return nil }
func (oneVariable) VarNames(string) ([]string, bool)     { return []string{"known"}, true }
func (oneVariable) LoadFile(string) (value.Value, error) { return nil, errors.ErrUnsupported }

func (oneVariable) Lookup(string, []value.Value, *value.Dict) (value.Value, error) {
	return nil, errors.ErrUnsupported
}

func (oneVariable) Render(context.Context, catalog.Template) ([]byte, error) {
	return nil, errors.ErrUnsupported
}

func (oneVariable) Var(_, name string) (value.Value, bool, error) {
	return value.NewDict("b", 1.0, "a", int64(1)), name == "known", nil
}

// wantValue compares wire forms, which tell order and types apart.
func wantValue(t *testing.T, got, want value.Value) {
	t.Helper()
	if got, want := must(protocol.AppendValue(nil, got)), must(protocol.AppendValue(nil, want)); string(got) != string(want) {
		t.Errorf("\n got %.3000s\nwant %.3000s", got, want)
	}
}

func wire(text string) value.Value { return must(protocol.ParseValue([]byte(text))) }

func copyFile(t *testing.T, from, to string) {
	check(t, os.MkdirAll(filepath.Dir(to), 0o755))
	check(t, os.WriteFile(to, must(os.ReadFile(from)), 0o644))
}

// noTarget fails whatever the gate lets through.
type noTarget struct{}

func (noTarget) Do(context.Context, []target.Op) ([]protocol.Result, error) {
	return nil, errors.ErrUnsupported
}

func (noTarget) ExpandPath(_ context.Context, path string) (string, error) { return path, nil }
