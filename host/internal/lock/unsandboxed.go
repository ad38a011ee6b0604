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
	// Module is the name under which it is installed, if tasks use another.
	Module string
	// File and Core, the folder of ansible-core, are where to look first. They are
	// relative to the lock, and may be absolute in one of version 1. Only Digest binds.
	File, Core string
	Digest     string
	Local      bool // it may run on the controller
	CheckMode  bool // the operator vouches that it changes nothing in check mode
	// Parts has the version and digest of each source of its code, to say which has changed.
	Parts map[string]string
}

func (u *Unsandboxed) fields() []field {
	return []field{
		{key: "module", text: &u.Module}, {key: "file", text: &u.File}, {key: "core", text: &u.Core}, {key: "digest", text: &u.Digest},
		{key: "local", flag: &u.Local}, {key: "check_mode", flag: &u.CheckMode},
	}
}

func (f *File) parseUnsandboxed(modules value.Value) error {
	return each(modules, func(name string, v value.Value) error {
		module := &Unsandboxed{}
		f.Allow(name, module)
		err := each(v, module.set)
		if err == nil && module.Digest == "" {
			err = errors.New("it needs a digest")
		}
		return err
	})
}

// Allow lets a module run outside the sandbox.
func (f *File) Allow(name string, module *Unsandboxed) { put(&f.Unsandboxed, name, module) }

func (u *Unsandboxed) set(key string, v value.Value) error {
	if key != "parts" {
		return setField(u.fields(), key, v)
	}
	return each(v, func(part string, v value.Value) error {
		put(&u.Parts, part, value.Str(v))
		return nil
	})
}

func (f *File) formatUnsandboxed(out *bytes.Buffer) {
	if len(f.Unsandboxed) > 0 {
		out.WriteString("# These run outside the sandbox, and can do all that the task's user can.\nunsandboxed:\n")
	}
	for _, name := range slices.Sorted(maps.Keys(f.Unsandboxed)) {
		module := f.Unsandboxed[name]
		fmt.Fprintf(out, "  %q:\n", name)
		formatFields(out, module.fields())
		if len(module.Parts) > 0 {
			out.WriteString("    parts:\n")
		}
		for _, part := range slices.Sorted(maps.Keys(module.Parts)) {
			fmt.Fprintf(out, "      %q: %q\n", part, module.Parts[part])
		}
	}
}
