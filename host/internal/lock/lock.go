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

	"github.com/wasible/wasible/host/internal/needs"
	"github.com/wasible/wasible/internal/manifest"
	"github.com/wasible/wasible/sdk/protocol"
)

// Name is the lock's name in the operator's project folder.
const Name = "wasible.lock"

// Each version has the keys of those before it, with the same meaning. The lowest that will do is written, so that an older wasible can read it.
const (
	plainVersion  = 2
	latestVersion = 3 // with Python
)

// ErrWorldWritable says that anyone could have written the lock, so it does not count.
var ErrWorldWritable = errors.New("anyone can write to it or its folder")

// File is a lock. The zero File grants nothing.
type File struct {
	Plugins     map[string]*Plugin      // by the name in the manifest
	Unsandboxed map[string]*Unsandboxed // by the name that tasks use
	Python      map[Entry]*Python       // by full name, or by the place of the file
	Packages    map[string]*Package
}

// Plugin is what the operator has approved of one .wasm file.
type Plugin struct {
	File   string // where it is installed, relative to the lock
	Source string // where it came from
	Digest string
	// Key is the public key that must have signed it, and Artifact the digest of what was signed in the registry.
	Key, Artifact string
	Local         bool // its target grants cover the controller too
	// Unconfined lets its commands run on hosts that cannot confine them.
	Unconfined bool
	// Shadows are the built-ins that it may replace.
	Shadows []Entry
	Grants  map[Entry]protocol.Needs
	// Aliases are the other names of the options that a grant rests on, by option. A lock of version 1 has none.
	Aliases map[Entry]map[string][]string
	// Asked is what the manifest asked for, so that an upgrade can tell a new need from one that was taken away.
	Asked map[Entry]protocol.Needs
	// Withheld are the needs of which an upgrade gets nothing new.
	Withheld []string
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
			p.Grant(Entry{kind, name}, entry, entry.Needs)
		}
	}
	return p
}

// Grant records an entry's grant, with all that it rests on. An entry that asks for nothing needs none.
func (p *Plugin) Grant(key Entry, entry *protocol.Entry, grant protocol.Needs) {
	if entry.Needs.Empty() {
		return
	}
	put(&p.Grants, key, grant)
	put(&p.Asked, key, entry.Needs)
	if aliases := needs.Aliases(entry, needs.Split(grant)); aliases != nil {
		put(&p.Aliases, key, aliases)
	}
}

func put[K comparable, V any](m *map[K]V, key K, v V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = v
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
