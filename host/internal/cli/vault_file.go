package cli

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/wasible/wasible/internal/vault"
)

// replaceFile writes through a link, all or nothing. The file is private unless it keeps its mode.
// Once a vault has taken the place of plain text, that is overwritten.
func (c *vaultCommand) replaceFile(path string, data []byte, keepMode bool) error {
	old, err := os.Stat(path)
	if err != nil {
		return stageAndRename(path, data, nil, false)
	}
	if !old.Mode().IsRegular() {
		return os.WriteFile(path, data, 0o600)
	}
	if path, err = filepath.EvalSymlinks(path); err != nil {
		return err
	}
	if !vault.IsEncrypted(data) || isVaultFile(path) {
		return stageAndRename(path, data, old, keepMode)
	}
	plain, wipeErr := openToWipe(path, old)
	if wipeErr == nil {
		defer plain.Close()
	}
	if err := stageAndRename(path, data, old, keepMode); err != nil {
		return err
	}
	if wipeErr == nil {
		wipeErr = syncFolder(filepath.Dir(path)) // or a power cut could bring back the overwritten file
	}
	if wipeErr == nil {
		wipeErr = wipe(plain)
	}
	if wipeErr != nil {
		c.app.warn(fmt.Sprintf("%s is encrypted, but its plain text was not overwritten: %v", path, wipeErr))
	}
	return nil
}

// stageAndRename gives the new file the owner of old, if there is one.
func stageAndRename(path string, data []byte, old fs.FileInfo, keepMode bool) error {
	staged, err := os.CreateTemp(filepath.Dir(path), ".wasible-")
	if err != nil {
		return fmt.Errorf("Destination '%s' not writable: %w", filepath.Dir(path), errors.Unwrap(err))
	}
	defer os.Remove(staged.Name())
	_, err = staged.Write(data)
	if old != nil {
		owner := old.Sys().(*syscall.Stat_t)
		_ = staged.Chown(int(owner.Uid), int(owner.Gid)) // only root may give a file away
		if keepMode {
			err = errors.Join(err, staged.Chmod(old.Mode().Perm()))
		}
	}
	if err := errors.Join(err, staged.Sync(), staged.Close()); err != nil {
		return err
	}
	return os.Rename(staged.Name(), path)
}

func syncFolder(path string) error {
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}

func isVaultFile(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, 64)) // what cannot be read may be plain text
	return vault.IsEncrypted(head)
}

// openToWipe opens a file for writing, even if its owner has made it read-only.
func openToWipe(path string, info fs.FileInfo) (*os.File, error) {
	if info.Sys().(*syscall.Stat_t).Nlink > 1 {
		return nil, errors.New("a hard link still holds it")
	}
	if info.Mode()&0o200 == 0 && os.Chmod(path, info.Mode()|0o200) == nil {
		defer func() { _ = os.Chmod(path, info.Mode()) }()
	}
	return os.OpenFile(path, os.O_WRONLY, 0)
}

// wipe overwrites a file in place. The bytes are random, since a file system may store zeros as a hole.
func wipe(file *os.File) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	_, err = io.CopyN(file, rand.Reader, info.Size())
	return errors.Join(err, file.Sync())
}

// wipeFiles overwrites what a temporary folder holds as far as it can, and removes it, except for one name.
func wipeFiles(dir, except string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.Name() == except {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() {
			if file, err := openToWipe(path, info); err == nil {
				_ = errors.Join(wipe(file), file.Close())
			}
		}
		_ = os.RemoveAll(path)
	}
}

func wipeFolder(dir string) {
	wipeFiles(dir, "")
	_ = os.Remove(dir)
}
