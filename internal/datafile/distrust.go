package datafile

import (
	"path/filepath"

	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/internal/searchpath"
	"github.com/wasible/wasible/sdk/value"
)

// Distrust notes that the operator has not written a file, or what is in a folder. It can still be read as data.
func (l *Loader) Distrust(path string) {
	// A link at the path may be replaced, or written through.
	l.distrusted.Store(filepath.Join(searchpath.Real(filepath.Dir(path)), filepath.Base(path)), true)
	l.distrusted.Store(searchpath.Real(path), true)
	l.distrustsAny.Store(true)
}

// CheckTrusted fails for a file that must not become a template, tasks, variables or configuration.
func (l *Loader) CheckTrusted(path string) error {
	if !l.distrustsAny.Load() {
		return nil
	}
	for at := searchpath.Real(path); ; at = filepath.Dir(at) {
		if _, found := l.distrusted.Load(at); found {
			return diag.Errorf(value.Pos{File: path}, "a plugin wrote this file during the run, or ran a command that could, "+
				"so it cannot be a template, tasks, variables or configuration; read it as data, with lookup('file')")
		}
		if at == filepath.Dir(at) {
			return nil
		}
	}
}
