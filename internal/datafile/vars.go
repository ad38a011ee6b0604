package datafile

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wasible/wasible/sdk/value"
)

var defaultExtensions = []string{".yml", ".yaml", ".json"}

// VarsExtensions are the extensions of variable files, in the order tried.
func (l *Loader) VarsExtensions() []string {
	if l.Extensions == nil {
		return defaultExtensions
	}
	return l.Extensions
}

// FindVars lists the variable files for name in dir, as for group_vars: the
// first of name, name.yml and so on that exists. A folder gives all its files.
func (l *Loader) FindVars(dir, name string) ([]string, error) {
	return l.FindVarsWith(dir, name, append([]string{""}, l.VarsExtensions()...), true)
}

// FindVarsWith is FindVars with the extensions to try ("" for none). A role
// tries the bare name last, and allows no folder for its tasks.
func (l *Loader) FindVarsWith(dir, name string, extensions []string, allowDir bool) ([]string, error) {
	for _, extension := range extensions {
		path := filepath.Join(dir, name) + extension
		switch info, err := os.Stat(path); {
		case os.IsPermission(err):
			return nil, err
		case err != nil:
		case !info.IsDir():
			return []string{path}, nil
		case allowDir:
			return varsInFolder(path, extensions)
		}
	}
	return nil, nil
}

func varsInFolder(dir string, extensions []string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var found []string
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ".") || strings.HasSuffix(entry.Name(), "~") {
			continue
		}
		path, extension := filepath.Join(dir, entry.Name()), filepath.Ext(entry.Name())
		switch info, err := os.Stat(path); {
		case os.IsNotExist(err): // a dangling link
		case err != nil:
			return nil, err
		case info.IsDir() && extension == "":
			inner, err := varsInFolder(path, extensions)
			if err != nil {
				return nil, err
			}
			found = append(found, inner...)
		case info.Mode().IsRegular() && (extension == "" || slices.Contains(extensions, extension)):
			found = append(found, path)
		}
	}
	return found, nil
}

// Merge lays b over a as hash_behaviour=merge does: dicts under the same key
// are merged in turn, and anything else is replaced. Neither is changed.
func Merge(a, b *value.Dict) *value.Dict {
	merged := a.Clone()
	merged.Update(b)
	for key, v := range b.All() {
		over, overIsDict := v.(*value.Dict)
		if under, ok := a.At(key).(*value.Dict); ok && overIsDict {
			merged.SetAt(key, Merge(under, over), b.KeyPos(key))
		}
	}
	return merged
}

// Combine lays b over a, with Merge if merge is set and else key by key.
func Combine(a, b *value.Dict, merge bool) *value.Dict {
	if merge {
		return Merge(a, b)
	}
	combined := a.Clone()
	combined.Update(b)
	return combined
}
