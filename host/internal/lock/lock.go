// Package lock reads and writes wasible.lock, which pins each outside plugin's
// bytes and holds what the operator has granted it.
package lock

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/internal/manifest"
	"github.com/wasible/wasible/internal/yaml"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// Name is the lock's name in the operator's project folder.
const Name = "wasible.lock"

const version = 1

// ErrWorldWritable says that anyone could have written the lock, so it does not count.
var ErrWorldWritable = errors.New("anyone can write to it or its folder")

// File is a lock. The zero File grants nothing.
type File struct {
	Plugins     map[string]*Plugin      // by the name in the manifest
	Unsandboxed map[string]*Unsandboxed // by the name that tasks use
}

// Plugin is what the operator has approved of one .wasm file.
type Plugin struct {
	File   string // where it is installed, relative to the lock
	Source string // where it came from
	Digest string
	Local  bool // its target grants cover the controller too
	// Shadows are the built-ins that it may replace.
	Shadows []Entry
	Grants  map[Entry]protocol.Needs
}

// Entry names a module, filter, test or lookup.
type Entry struct{ Kind, Name string }

func (e Entry) String() string { return e.Kind + " " + e.Name }

// Digest returns the digest of a plugin as the lock writes it.
func Digest(wasm []byte) string {
	sum := sha256.Sum256(wasm)
	return "sha256:" + hex.EncodeToString(sum[:])
}

// Approve pins a plugin and grants all that its manifest asks for.
func Approve(wasm []byte, m *protocol.Manifest) *Plugin {
	p := &Plugin{Digest: Digest(wasm), Grants: map[Entry]protocol.Needs{}}
	for _, kind := range manifest.Kinds {
		for name, entry := range *manifest.Entries(m, kind) {
			if !entry.Needs.Empty() {
				p.Grants[Entry{kind, name}] = entry.Needs
			}
		}
	}
	return p
}

// Load reads the lock in dir. Where there is none, the File is empty.
func Load(dir string) (*File, error) {
	path := filepath.Join(dir, Name)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return &File{Plugins: map[string]*Plugin{}}, nil
	} else if err != nil {
		return nil, err
	}
	for _, guarded := range []string{filepath.Dir(path), path} {
		if info, err := os.Stat(guarded); err != nil {
			return nil, err
		} else if info.Mode()&0o002 != 0 {
			return nil, fmt.Errorf("%s does not count: %w", path, ErrWorldWritable)
		}
	}
	return Parse(data, path)
}

// Parse reads a lock's text. It refuses whatever it does not know.
func Parse(data []byte, path string) (*File, error) {
	v, err := yaml.Load(data, path, 0)
	if err != nil {
		return nil, err
	}
	top, _ := v.(*value.Dict)
	if top.At("version") != int64(version) {
		return nil, diag.Errorf(value.Pos{File: path}, "this wasible reads a lock with \"version: %d\", not %s", version, value.Repr(top.At("version")))
	}
	f := &File{Plugins: map[string]*Plugin{}}
	return f, each(top, func(key string, v value.Value) error {
		switch key {
		case "version":
			return nil
		case "unsandboxed":
			return f.parseUnsandboxed(v)
		case "plugins":
			return each(v, func(name string, v value.Value) error {
				p := &Plugin{Grants: map[Entry]protocol.Needs{}}
				f.Plugins[name] = p
				if err := each(v, p.set); err != nil || len(p.Digest) == len(Digest(nil)) {
					return err
				}
				return errors.New("it needs a digest: sha256: and 64 hex digits")
			})
		}
		return errUnknownKey
	})
}

var errUnknownKey = errors.New("unknown key")

// each visits a mapping, and gives an error the place of its key.
func each(mapping value.Value, visit func(key string, v value.Value) error) error {
	dict, ok := mapping.(*value.Dict)
	if !ok && mapping != nil {
		return errors.New("expected a mapping")
	}
	for key, v := range dict.All() {
		err := visit(value.Str(key), v)
		if _, placed := errors.AsType[*diag.Error](err); placed {
			return err
		} else if err != nil {
			return diag.Errorf(dict.KeyPos(key), "%s: %w", value.Str(key), err)
		}
	}
	return nil
}

func (p *Plugin) set(key string, v value.Value) error {
	var ok bool
	switch kind, plural := strings.CutSuffix(key, "s"); {
	case key == "file":
		p.File, ok = v.(string)
	case key == "source":
		p.Source, ok = v.(string)
	case key == "digest":
		p.Digest, ok = v.(string)
	case key == "local":
		p.Local, ok = v.(bool)
	case key == "shadows":
		return p.setShadows(v)
	case plural && slices.Contains(manifest.Kinds, kind):
		return each(v, func(name string, v value.Value) error {
			var grant protocol.Needs
			if err := manifest.FromValue(v, &grant); err != nil {
				return err
			}
			p.Grants[Entry{kind, name}] = grant
			return manifest.CheckNeeds(&grant)
		})
	default:
		return errUnknownKey
	}
	if !ok {
		return fmt.Errorf("it cannot be of type %s", value.TypeName(v))
	}
	return nil
}

func (p *Plugin) setShadows(v value.Value) error {
	malformed := errors.New("expected a list such as [module copy, filter to_json]")
	items, ok := value.AsSlice(v)
	if !ok {
		return malformed
	}
	for _, item := range items {
		kind, name, _ := strings.Cut(value.Str(item), " ")
		if name == "" || !slices.Contains(manifest.Kinds, kind) {
			return malformed
		}
		p.Shadows = append(p.Shadows, Entry{kind, name})
	}
	return nil
}
