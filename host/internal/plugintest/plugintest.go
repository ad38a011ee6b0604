// Package plugintest runs a plugin's cases with no host, by replaying the
// host calls that were recorded from a real one.
//
//   - cases.go, recording.go: the two files that a plugin's author keeps.
//   - python.go: finding a Python plugin, which needs no building.
//   - stale.go: whether the .wasm file is that of the source.
//   - trial.go, replay.go, judge.go: running a case, answering its host calls, and checking its result.
package plugintest

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/lock"
	"github.com/wasible/wasible/host/internal/python"
	"github.com/wasible/wasible/host/internal/remote"
	"github.com/wasible/wasible/host/internal/sandbox"
	"github.com/wasible/wasible/host/internal/target"
	"github.com/wasible/wasible/internal/manifest"
	"github.com/wasible/wasible/plugins"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

const manifestFile = "plugin.yml"

// Options configure a test.
type Options struct {
	// Record, if set, opens a real host for one case, whose files are in dir. The cases are recorded anew.
	Record func(ctx context.Context, dir string, vars *value.Dict) (task catalog.Task, release func(), err error)
	// Report learns of each case, with the reason if it failed.
	Report func(file, name string, failure error)
	// Log takes what the plugin logs. It is optional.
	Log func(host, plugin, text string)
	// These are for Python.
	CollectionsPath []string
	AnsibleVersion  string
}

type suite struct {
	Options
	catalog    *catalog.Catalog
	python     *python.Plugins // nil for a .wasm file
	controller *machine
	pool       target.Pool
}

// Run runs the cases of the plugin in dir, with all that it asks for granted. A case that fails is no error.
func Run(ctx context.Context, dir string, options Options) error {
	s := &suite{Options: options, controller: &machine{}, pool: remote.NewPool(remote.Options{})}
	defer s.pool.Close()
	runtime := sandbox.New(sandbox.Options{Machine: s.controller, Log: options.Log})
	defer runtime.Close()
	add := s.addBuilt
	if hasPython(dir) {
		add = s.addPython
	}
	if err := add(dir, runtime); err != nil {
		return err
	}
	files, err := caseFiles(filepath.Join(dir, "tests"))
	for i := 0; err == nil && i < len(files); i++ {
		err = s.runFile(ctx, files[i])
	}
	return err
}

func (s *suite) addBuilt(dir string, runtime *sandbox.Sandbox) error {
	file, err := builtFile(dir)
	if err == nil {
		err = checkFresh(dir, file)
	}
	if err != nil {
		return err
	}
	grants := &lock.File{Plugins: map[string]*lock.Plugin{}}
	if s.catalog, err = catalog.New(catalog.Options{Lock: grants, Packs: plugins.Packs(), Wasm: runtime}); err != nil {
		return err
	}
	wasm, m, err := catalog.ReadPlugin(file)
	if err != nil {
		return err
	}
	grant := lock.Approve(wasm, m)
	grant.Local, grant.Shadows, grants.Plugins[m.Name] = true, s.catalog.Shadowed(m), grant
	return s.catalog.AddFile(file)
}

// builtFile returns DIR/NAME.wasm, named after the manifest or else after the folder.
func builtFile(dir string) (string, error) {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	names := []string{filepath.Base(absolute)}
	if m, err := manifest.Load(filepath.Join(dir, manifestFile)); err == nil {
		names = []string{m.Name, names[0]}
	}
	for _, name := range names {
		file := filepath.Join(dir, name+".wasm")
		if _, err := os.Stat(file); !errors.Is(err, fs.ErrNotExist) {
			return file, err
		}
	}
	return "", fmt.Errorf("there is no %s; build it with: wasible plugin build %s", filepath.Join(dir, names[0]+".wasm"), dir)
}

func caseFiles(dir string) (files []string, err error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if extension := strings.ToLower(filepath.Ext(entry.Name())); (extension == ".yml" || extension == ".yaml") && entry.Name()[0] != '.' {
			files = append(files, filepath.Join(dir, entry.Name()))
		}
	}
	if len(files) == 0 && (err == nil || errors.Is(err, fs.ErrNotExist)) {
		return nil, fmt.Errorf("there are no cases: %s has no .yml file", dir)
	}
	return files, err
}

func (s *suite) runFile(ctx context.Context, file string) error {
	cases, err := loadCases(file)
	if err != nil {
		return err
	}
	path := strings.TrimSuffix(file, filepath.Ext(file)) + ".recording.json"
	recorded := &recording{Version: recordingVersion, Cases: map[string]*take{}}
	if s.Record == nil {
		if recorded, err = loadRecording(path); err != nil {
			return err
		}
	}
	passed := true
	for _, c := range cases {
		failure := s.runCase(ctx, c, filepath.Dir(file), recorded)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		s.Report(file, c.name, failure)
		passed = passed && failure == nil
	}
	if s.Record != nil && passed {
		return recorded.save(path)
	}
	return nil
}

func (s *suite) runCase(ctx context.Context, c *testCase, dir string, recorded *recording) error {
	t := &trial{test: c, definition: s.catalog.Find(c.kind, c.entry), take: recorded.Cases[c.name], live: s.Record != nil}
	if s.python != nil {
		var err error
		if t.definition, err = s.findPython(c); err != nil {
			return err
		}
	}
	if t.definition == nil || t.definition.Trust == catalog.Builtin {
		return fmt.Errorf("the plugin has no %s named %s", c.kind, c.entry)
	}
	// A plugin that cannot be loaded must not pass for one that fails as its case expects.
	if err := t.definition.Load(ctx); err != nil {
		return err
	}
	if t.live {
		return s.record(ctx, t, dir, recorded)
	}
	if t.take == nil {
		t.take = &take{Host: "localhost", Scratch: "/tmp/case"}
	} else if !value.Equal(t.take.Setting.Value, c.setting()) {
		return errors.New("its files or vars have changed since it was recorded; " + recordHint)
	}
	t.task = catalog.Task{Host: t.take.Host, Target: &machine{paths: t.take.Paths}}
	*s.controller = machine{paths: t.take.ControllerPaths}
	return t.runAll(ctx)
}

func (s *suite) record(ctx context.Context, t *trial, dir string, recorded *recording) error {
	task, release, err := s.Record(ctx, dir, t.test.vars)
	if err != nil {
		return err
	}
	defer release()
	local := s.pool.Open(target.Localhost(), target.Become{}, nil)
	defer local.Close()
	t.take = &take{
		Host: task.Host, Setting: wireValue{t.test.setting()},
		Paths: map[string]string{}, ControllerPaths: map[string]string{}, Runs: map[string]*run{},
	}
	*s.controller = machine{local, t.take.ControllerPaths}
	t.task = task
	t.task.Target = &machine{task.Target, t.take.Paths}
	home := t.task.Target
	if t.test.kind != protocol.KindModule {
		home = local
	}
	if t.take.Scratch, err = t.test.makeScratch(ctx, home); err != nil {
		return err
	}
	if err := t.runAll(ctx); err != nil {
		return err
	}
	if t.test.kind == protocol.KindModule || len(t.take.Runs[firstRun].Calls) > 0 {
		recorded.Cases[t.test.name] = t.take
	}
	return nil
}
