// Package atomicfile replaces a file so that a reader sees the old content or the new, and never part of either.
package atomicfile

import (
	"errors"
	"os"
	"path/filepath"
)

// Write replaces or creates a file that anyone may read.
func Write(path string, data []byte) error {
	return replace(path, data, func(staged *os.File) error { return errors.Join(staged.Chmod(0o644), staged.Sync()) })
}

// WriteCache replaces or creates a file that only its owner may read. It does not wait for the disk, so a power cut may spoil the file.
func WriteCache(path string, data []byte) error {
	return replace(path, data, func(*os.File) error { return nil })
}

func replace(path string, data []byte, finish func(staged *os.File) error) error {
	staged, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+"-")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(staged.Name()) }() // already gone after the rename
	_, err = staged.Write(data)
	if err := errors.Join(err, finish(staged), staged.Close()); err != nil {
		return err
	}
	return os.Rename(staged.Name(), path)
}
