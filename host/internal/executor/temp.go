package executor

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"golang.org/x/sys/unix"

	"github.com/wasible/wasible/host/internal/executor/place"
	"github.com/wasible/wasible/host/internal/operation"
)

func (t *Task) temp(_ context.Context, c *operation.Call) error {
	scratch, err := t.scratchFolder()
	if err != nil {
		return err
	}
	folder := path.Join(scratch, t.host.ownPrefix()+c.NewName())
	if err := os.Mkdir(folder, 0o700); err != nil {
		return operation.About(folder, err)
	}
	t.guard.Admit(folder)
	t.temps, c.Result.Path = append(t.temps, folder), folder
	return nil
}

// removeTemp is operation.RemoveTemps where there may be no shell. No one is left to tell of a failure.
func removeTemp(folder string) {
	if place.Named(folder).RemoveAll() == nil {
		return
	}
	_ = filepath.WalkDir(folder, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700)
		}
		return nil
	})
	_ = place.Named(folder).RemoveAll()
}

// scratchFolder has room, and programs may run from it.
func (t *Task) scratchFolder() (string, error) {
	for _, folder := range operation.ScratchFolders(os.Getenv("TMPDIR"), os.Getenv("HOME")) {
		if t.scratch == "" && path.IsAbs(folder) && holdsPrograms(folder+"/"+t.host.ownPrefix()+operation.RandomName()) {
			t.scratch = folder
		}
	}
	if t.scratch == "" {
		return "", operation.NoScratch()
	}
	return t.scratch, nil
}

func holdsPrograms(trial string) bool {
	file, err := place.Named(trial).Create()
	if err != nil {
		return false
	}
	defer os.Remove(trial)
	defer file.Close()
	_, err = file.WriteString("\n")
	return err == nil && file.Chmod(0o700) == nil && unix.Access(trial, unix.X_OK) == nil
}
