package journal

import (
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// KeyVariable is the environment variable that names the key's file.
const KeyVariable = "WASIBLE_JOURNAL_KEY_FILE"

const keySize = 32

func keyPath() (string, error) {
	if path := os.Getenv(KeyVariable); path != "" {
		return path, nil
	}
	state := os.Getenv("XDG_STATE_HOME")
	if !filepath.IsAbs(state) {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", fmt.Errorf("there is no place for its key (%w): set %s", err, KeyVariable)
		}
		state = filepath.Join(home, ".local", "state")
	}
	return filepath.Join(state, "wasible", "journal.key"), nil
}

// loadKey returns the user's key and its path. With create, it makes one if there is none.
func loadKey(create bool) (key []byte, path string, err error) {
	if path, err = keyPath(); err != nil {
		return nil, "", err
	}
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		if !create {
			return nil, path, fmt.Errorf("it is encrypted, and its key is not at %s. Set %s to the key file of the run that wrote it",
				path, KeyVariable)
		}
		if err = makeKey(path); err != nil {
			return nil, path, fmt.Errorf("its key cannot be made: %w. Set %s to another place", err, KeyVariable)
		}
		text, err = os.ReadFile(path)
	}
	if err != nil {
		return nil, path, fmt.Errorf("its key cannot be read: %w", err)
	}
	if key, err = hex.DecodeString(strings.TrimSpace(string(text))); err != nil || len(key) != keySize {
		return nil, path, fmt.Errorf("its key file %s must hold %d hexadecimal digits and nothing else", path, 2*keySize)
	}
	return key, path, nil
}

// makeKey links a finished file into place, so that two first runs end up with one key.
func makeKey(path string) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	staged, err := os.CreateTemp(dir, ".key")
	if err != nil {
		return err
	}
	defer os.Remove(staged.Name())
	_, err = staged.WriteString(hex.EncodeToString(random(keySize)) + "\n")
	if err := errors.Join(err, staged.Sync(), staged.Close()); err != nil {
		return err
	}
	if err := os.Link(staged.Name(), path); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	syncDir(dir)
	return nil
}

func random(n int) []byte {
	b := make([]byte, n)
	_, _ = rand.Read(b) // documented never to fail
	return b
}

// syncDir makes a new name last, on the file systems that can.
func syncDir(path string) {
	if dir, err := os.Open(path); err == nil {
		_ = dir.Sync()
		_ = dir.Close()
	}
}
