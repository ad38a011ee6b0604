package datafile

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/internal/searchpath"
	"github.com/wasible/wasible/sdk/value"
)

// Distrust notes that the operator has not written a file, or what is in a folder. It can still be read as data.
func (l *Loader) Distrust(path string) {
	// A link at the path may be replaced, or written through.
	l.distrusted.Store(filepath.Join(searchpath.Real(filepath.Dir(path)), filepath.Base(path)), true)
	target := searchpath.Real(path)
	l.distrusted.Store(target, true)
	l.distrustsAny.Store(true)
	// A file with hard links is the same file under its other names. They are noted now, since this one may be removed.
	_ = filepath.WalkDir(target, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if file, names := identify(name); names > 1 {
				l.distrusted.Store(file, true)
			}
		}
		return nil
	})
}

type inode struct{ device, number any }

func identify(path string) (file inode, names int) {
	if info, err := os.Stat(path); err == nil {
		if st, ok := info.Sys().(*syscall.Stat_t); ok {
			return inode{st.Dev, st.Ino}, int(st.Nlink)
		}
	}
	return inode{}, 0
}

// CheckTrusted fails for a file that must not become a template, tasks, variables or configuration.
func (l *Loader) CheckTrusted(path string) error {
	if !l.distrustsAny.Load() {
		return nil
	}
	file, _ := identify(path)
	_, isLinked := l.distrusted.Load(file)
	for at := searchpath.Real(path); ; at = filepath.Dir(at) {
		if _, found := l.distrusted.Load(at); found || isLinked {
			return diag.Errorf(value.Pos{File: path}, "a plugin wrote this file during the run, or ran a command that could, "+
				"so it cannot be a template, tasks, variables or configuration; read it as data, with lookup('file')")
		}
		if at == filepath.Dir(at) {
			return nil
		}
	}
}
