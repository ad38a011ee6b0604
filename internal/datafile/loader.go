// Package datafile reads the YAML and JSON files of a project, vaulted or not.
package datafile

import (
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/internal/vault"
	"github.com/wasible/wasible/internal/yaml"
	"github.com/wasible/wasible/sdk/value"
)

// Loader reads files. It is safe for concurrent use, and its zero value works.
type Loader struct {
	Keyring *vault.Keyring
	// Extensions are those of variable files; nil means .yml, .yaml and .json.
	Extensions  []string
	OnDuplicate yaml.OnDuplicate
	// Secrets, if set, learns all that is decrypted.
	Secrets Secrets

	loaded sync.Map // fileVersion → func() (value.Value, error)
	opened sync.Map // the plaintexts of inline vaults

	distrusted   sync.Map // paths without links, and the inodes of files with several names
	distrustsAny atomic.Bool
}

// A play may rewrite a file and load it again, so the cache notices changes.
type fileVersion struct {
	path          string
	size, modTime int64
}

// NewLoader returns a loader that opens vaults with keyring, which may be nil.
func NewLoader(keyring *vault.Keyring) *Loader { return &Loader{Keyring: keyring} }

// ReadFile returns a file's content, decrypted if it is a vault.
func (l *Loader) ReadFile(path string) (data []byte, secret bool, err error) {
	data, secret, err = l.read(path)
	if secret && l.Secrets != nil {
		l.Secrets.AddValue(string(data))
	}
	return data, secret, err
}

func (l *Loader) read(path string) (data []byte, secret bool, err error) {
	data, err = os.ReadFile(path)
	if err != nil || !vault.IsEncrypted(data) {
		return data, false, err
	}
	if data, err = l.Keyring.Decrypt(data); err != nil {
		return nil, true, diag.Errorf(value.Pos{File: path}, "%w", err)
	}
	return data, true, nil
}

// Load parses a file. Its text is trusted, and secret if the file is a vault.
// The result is shared between callers and must not be changed.
func (l *Loader) Load(path string) (value.Value, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	version := fileVersion{filepath.Clean(path), info.Size(), info.ModTime().UnixNano()}
	once, _ := l.loaded.LoadOrStore(version, sync.OnceValues(func() (value.Value, error) { return l.LoadFresh(path) }))
	return once.(func() (value.Value, error))()
}

// LoadFresh is Load without the cache.
func (l *Loader) LoadFresh(path string) (value.Value, error) {
	data, secret, err := l.read(path)
	if err == nil {
		err = l.CheckTrusted(path) // after the reading, since a file is distrusted before it is saved
	}
	if err != nil {
		return nil, err
	}
	content, err := yaml.LoadChecked(data, path, Marks(secret), l.OnDuplicate)
	switch {
	case l.Secrets == nil:
	case !secret:
		l.Secrets.AddLiterals(content)
	case err != nil: // the message may quote the file
		l.noteSettings(string(data))
	default:
		l.Secrets.AddValue(withoutTitles(content))
	}
	return content, err
}

// Marks are those of the text in a project file.
func Marks(secret bool) value.Marks {
	if secret {
		return value.Trusted | value.Secret
	}
	return value.Trusted
}

// LoadVars is Load for a file of variables: a dict, or a list of dicts as
// vars_files allows. An empty file gives a nil dict.
func (l *Loader) LoadVars(path string) (*value.Dict, error) {
	content, err := l.Load(path)
	if err != nil {
		return nil, err
	}
	items, isList := value.AsSlice(content)
	if !isList {
		return AsVars(content, path)
	}
	all := &value.Dict{}
	for _, item := range items {
		vars, err := AsVars(item, path)
		if err != nil {
			return nil, err
		}
		all.Update(vars)
	}
	return all, nil
}

// AsVars checks that the content of a file is a dict, or empty.
func AsVars(content value.Value, path string) (*value.Dict, error) {
	vars, isDict := content.(*value.Dict)
	if !isDict && value.Truthy(content) {
		return nil, diag.Parsef(value.Pos{File: path}, "variable files must contain a dictionary of variables, but this holds a %s", value.TypeName(content))
	}
	return vars, nil
}

// Open decrypts an inline !vault value.
func (l *Loader) Open(v yaml.Vaulted) (string, error) {
	plaintext, err := l.Keyring.Decrypt([]byte(v.Ciphertext))
	if err != nil {
		return "", diag.Errorf(v.Pos, "%w", err)
	}
	l.opened.Store(string(plaintext), true)
	if l.Secrets != nil {
		l.Secrets.AddValue(string(plaintext))
	}
	return string(plaintext), nil
}

// Opened reports whether Open has given this text.
func (l *Loader) Opened(text string) bool {
	_, ok := l.opened.Load(text)
	return ok
}
