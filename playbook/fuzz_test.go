package playbook

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/internal/yaml"
	"github.com/wasible/wasible/sdk/value"
)

// memory gives the loader one text as the playbook, and another as every other file that exists.
type memory struct{ site, other []byte }

func (m memory) LoadFile(path string) (value.Value, error) {
	if firstFile(path) == "" {
		return nil, fs.ErrNotExist
	}
	if filepath.Base(path) == "site.yml" {
		return yaml.Load(m.site, path, value.Trusted)
	}
	return yaml.Load(m.other, path, value.Trusted)
}

func (memory) VarsFiles(string, string) ([]string, error)         { return nil, nil }
func (memory) Combine(_, high *value.Dict) *value.Dict            { return high }
func (memory) Render(v value.Value, _ *Task) (value.Value, error) { return v, nil }
func (memory) AddPlugins(string) error                            { return nil }
func (memory) Module(string, *Task) (known, freeForm bool)        { return true, false }
func (memory) Warn(string)                                        {}

func FuzzLoad(f *testing.F) {
	dir := f.TempDir()
	for _, name := range []string{"site.yml", "t.yml", "roles/r/tasks/main.yml", "roles/r/handlers/main.yml", "roles/m/meta/main.yml"} {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, nil, 0o644)); err != nil {
			f.Fatal(err)
		}
	}
	f.Add([]byte("- {hosts: a, roles: [{role: r, p: 1, tags: [x]}], tasks: [import_tasks: t.yml, include_role: {name: r}]}"),
		[]byte("- {block: [{action: {module: x}, with_items: [], loop_control: {label: a}}], rescue: [include_tasks: {file: t.yml, apply: {}}]}"))
	f.Add([]byte("- {hosts: [a], roles: [m], handlers: [{name: h, listen: l, include: t.yml a=1}], vars: [a: 1], module_defaults: {}}"),
		[]byte("{dependencies: [src: x], argument_specs: {main: {options: {a: {}}}}, collections: [a.b]}"))
	f.Add([]byte("- {import_playbook: t.yml, vars: {a: 1}, when: b}"),
		[]byte("- {hosts: a, pre_tasks: [{local_action: shell a chdir=b, args: {}, register: r}, import_role: {name: r, vars_from: x}]}"))
	f.Fuzz(func(t *testing.T, site, other []byte) {
		loader := &Loader{Env: memory{site, other}}
		plays, err := loader.Load(filepath.Join(dir, "site.yml"))
		if problem, ok := errors.AsType[*diag.Error](err); err != nil && (!ok || problem.Pos.File == "") {
			t.Fatalf("an error names no file: %v", err)
		}
		for _, play := range plays {
			for task := range play.Root.Actions() {
				if task.Args == nil || task.Play != play || task.Layers() == nil {
					t.Fatalf("the task at %s is incomplete", task.Pos)
				}
				if task.IsInclude() {
					if block, err := loader.Include(task, task.Args, nil); err == nil && block == nil {
						t.Fatalf("the include at %s gave nothing", task.Pos)
					}
				}
			}
		}
	})
}
