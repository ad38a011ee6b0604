// Package interpreter prepares CPython to run a plugin, and answers its questions for code.
//
//   - interpreter.go: the interpreter, its first image, and compiling.
//   - library.go: where each import comes from.
//   - prepare.go: describing a plugin, and making the image that it starts from.
//   - store.go: keeping all that between runs.
//
// Starting Python and importing Ansible's module_utils takes a hundred times as long as a small task. So that is done once, with
// no task and no host, and each instance starts from an image of the memory. An image holds only imports that asked for nothing:
// no file, variable, time or random number. A plugin's own file is never in one.
package interpreter

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync"
	"time"

	"github.com/wasible/wasible/host/internal/sandbox/guest"
	"github.com/wasible/wasible/plugins/python"
)

// preparing bounds a guest that has no task.
var preparing = guest.Limits{Memory: 512 << 20, Time: 30 * time.Second, Output: 64 << 20}

// Runtime is the interpreter of one run. It loads nothing until it is needed, and is safe for concurrent use.
type Runtime struct {
	store    func() store
	identity func() []byte // of the interpreter and our Python
	compiled func() (*guest.Interpreter, error)
	base     func() (*guest.Image, error)

	code   sync.Map // by key: func() []byte
	images sync.Map // by key: *guest.Image
}

// New keeps what it prepares in cacheDir, unless that is "".
func New(cacheDir string) *Runtime {
	r := &Runtime{identity: sync.OnceValue(identity), store: sync.OnceValue(func() store { return newStore(cacheDir) })}
	r.compiled = sync.OnceValues(func() (*guest.Interpreter, error) {
		return guest.CompileInterpreter(python.Code, python.Data, cacheDir)
	})
	r.base = sync.OnceValues(r.boot)
	return r
}

func identity() []byte {
	parts := [][]byte{python.Digests}
	_ = fs.WalkDir(python.Lib(), ".", func(name string, _ fs.DirEntry, _ error) error { // it is in memory
		source, _ := fs.ReadFile(python.Lib(), name)
		parts = append(parts, []byte(name), source)
		return nil
	})
	return []byte(keyOf(parts...))
}

// boot returns the image of Python with our runtime imported.
func (r *Runtime) boot() (*guest.Image, error) {
	key := keyOf(r.identity())
	if image := r.store().image(key); image != nil {
		return image, nil
	}
	source, err := fs.ReadFile(python.Lib(), "_boot.py")
	if err != nil {
		return nil, err
	}
	instance, _, err := r.run(nil, &library{}, source)
	if err != nil {
		return nil, fmt.Errorf("Python %w", err)
	}
	defer instance.Close()
	return r.store().putImage(key, instance.Memory())
}

// run serves one request that has no task behind it. The caller closes the instance, unless there is an error.
func (r *Runtime) run(image *guest.Image, code *library, request []byte) (*guest.Instance, []byte, error) {
	compiled, err := r.compiled()
	if err != nil {
		return nil, nil, err
	}
	instance := compiled.Program(image, code.answer, preparing).NewInstance()
	response, err := instance.Call(context.Background(), "", request, noHost{})
	if err != nil {
		instance.Close()
		return nil, nil, err
	}
	return instance, response, nil
}

// runOnBase is run from the first image.
func (r *Runtime) runOnBase(code *library, request []byte) (*guest.Instance, []byte, error) {
	base, err := r.base()
	if err != nil {
		return nil, nil, err
	}
	return r.run(base, code, request)
}

type noHost struct{}

func (noHost) Exchange([]byte) ([]byte, error) {
	return nil, errors.New("asked for a host where there is none")
}
func (noHost) Log(string) {}

// compile returns a source's code object, or nothing if it has an error, which the importer is to find for itself.
// An instance of its own does that, so that no plugin has a say in what another runs.
func (r *Runtime) compile(file string, source []byte) []byte {
	key := keyOf(python.Digests, []byte(file), source)
	once, _ := r.code.LoadOrStore(key, sync.OnceValue(func() []byte {
		if code, ok := r.store().get(key); ok {
			return code
		}
		instance, code, err := r.runOnBase(&library{}, slices.Concat([]byte("compile\x00"+file+"\x00"), source))
		if err == nil {
			instance.Close()
			r.store().put(key, code)
		}
		return code
	}))
	return once.(func() []byte)()
}
