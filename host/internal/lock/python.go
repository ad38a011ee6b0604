package lock

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wasible/wasible/internal/manifest"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// PythonKinds are the kinds of plugin that Python can be.
var PythonKinds = append(slices.Clone(manifest.Kinds), protocol.KindAction, protocol.KindInventory, protocol.KindVars, protocol.KindCallback)

// Python is what the operator has approved of a Python plugin. Its code is pinned with its Package.
type Python struct {
	Local, Unconfined bool // as for a Plugin
	// Shadows lets an installed module run in place of the built-in of its name.
	Shadows bool
	// Asked is the default that Grant began as, so that a new need can be told from one that was taken away.
	Grant, Asked protocol.Needs
}

// Package pins Python code: ansible-core, a collection, a role's folder of plugins, or a library.
type Package struct {
	// Distribution and Version say what to fetch from a package index. Only Digest binds.
	Distribution, Version string
	Digest                string
	// Own says that the code is the project's, and may change freely.
	Own bool
}

func (p *Python) fields() []field {
	return []field{{key: "local", flag: &p.Local}, {key: "unconfined", flag: &p.Unconfined}, {key: "shadows", flag: &p.Shadows}}
}

func (p *Package) fields() []field {
	return []field{
		{key: "distribution", text: &p.Distribution}, {key: "version", text: &p.Version}, {key: "digest", text: &p.Digest}, {key: "own", flag: &p.Own},
	}
}

// ApprovePython records a Python plugin.
func (f *File) ApprovePython(key Entry, p *Python) { put(&f.Python, key, p) }

// Pin records a package.
func (f *File) Pin(name string, p *Package) { put(&f.Packages, name, p) }

// PythonEntries returns the keys of Python, sorted.
func (f *File) PythonEntries() []Entry { return sortedEntries(f.Python) }

func (f *File) parsePython(plugins value.Value) error {
	return each(plugins, func(key string, v value.Value) error {
		kind, name, _ := strings.Cut(key, " ")
		if name == "" || !slices.Contains(PythonKinds, kind) {
			return errors.New(`expected a key such as "module community.general.git_config"`)
		}
		p := &Python{}
		f.ApprovePython(Entry{kind, name}, p)
		return each(v, func(key string, v value.Value) error {
			switch key {
			case "grant":
				return parseNeeds(v, &p.Grant)
			case "asked":
				return parseNeeds(v, &p.Asked)
			}
			return setField(p.fields(), key, v)
		})
	})
}

func (f *File) parsePackages(packages value.Value) error {
	return each(packages, func(name string, v value.Value) error {
		p := &Package{}
		f.Pin(name, p)
		err := each(v, func(key string, v value.Value) error { return setField(p.fields(), key, v) })
		if err == nil && p.Own == (p.Digest != "") {
			err = errors.New(`it needs either a digest or "own: true"`)
		}
		return err
	})
}

func (f *File) formatPython(out *bytes.Buffer) error {
	if len(f.Python) > 0 {
		out.WriteString("python:\n")
	}
	for _, key := range f.PythonEntries() {
		p := f.Python[key]
		fmt.Fprintf(out, "  %q:\n", key)
		formatFields(out, p.fields())
		asked, err := manifest.ToValue(&p.Asked)
		if err := errors.Join(err, formatGrant(out, "    grant", p.Grant)); err != nil {
			return err
		}
		fmt.Fprintf(out, "    asked: %s\n", appendFlow(nil, asked))
	}
	if len(f.Packages) > 0 {
		out.WriteString("packages:\n")
	}
	for _, name := range slices.Sorted(maps.Keys(f.Packages)) {
		fmt.Fprintf(out, "  %q:\n", name)
		formatFields(out, f.Packages[name].fields())
	}
	return nil
}

// FormatPythonGrant returns the lines of a grant, as they stand in a Python plugin's entry.
func FormatPythonGrant(grant protocol.Needs) (string, error) {
	var out bytes.Buffer
	err := formatGrant(&out, "    grant", grant)
	return out.String(), err
}
