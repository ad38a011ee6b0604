package lock

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/wasible/wasible/sdk/value"
)

// Unsandboxed is an Ansible module that may run on targets as it is.
type Unsandboxed struct {
	File   string // relative to the lock, or absolute
	Core   string // the folder of ansible-core, for a module that imports its module_utils
	Digest string
}

func (f *File) parseUnsandboxed(modules value.Value) error {
	f.Unsandboxed = map[string]*Unsandboxed{}
	return each(modules, func(name string, v value.Value) error {
		module := &Unsandboxed{}
		f.Unsandboxed[name] = module
		err := each(v, func(key string, v value.Value) error {
			field := map[string]*string{"file": &module.File, "core": &module.Core, "digest": &module.Digest}[key]
			if field == nil {
				return errUnknownKey
			}
			*field = value.Str(v)
			return nil
		})
		if err == nil && (module.File == "" || module.Digest == "") {
			err = errors.New("it needs a file and a digest")
		}
		return err
	})
}

func (f *File) formatUnsandboxed(out *bytes.Buffer) {
	if len(f.Unsandboxed) > 0 {
		out.WriteString("# These run outside the sandbox, and can do all that the task's user can.\nunsandboxed:\n")
	}
	for _, name := range slices.Sorted(maps.Keys(f.Unsandboxed)) {
		module := f.Unsandboxed[name]
		fmt.Fprintf(out, "  %q:\n    file: %q\n", name, module.File)
		if module.Core != "" {
			fmt.Fprintf(out, "    core: %q\n", module.Core)
		}
		fmt.Fprintf(out, "    digest: %q\n", module.Digest)
	}
}
