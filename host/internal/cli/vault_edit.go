package cli

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/internal/shlex"
	"github.com/wasible/wasible/internal/vault"
)

func (c *vaultCommand) create(files []string) error {
	file := files[0]
	if !c.skipTTYCheck && !isTerminal(c.stdout) {
		return diag.Optionsf("not a tty, editor cannot be opened")
	}
	if _, err := os.Stat(file); err == nil {
		return fmt.Errorf("%s exists, please use 'edit' instead", file)
	}
	secret, err := c.sealingSecret(c.passwords.sources(c.app))
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
		return err
	}
	return c.editAndSeal(file, nil, secret, true)
}

func (c *vaultCommand) edit(files []string) error {
	keys, err := c.keys()
	if err != nil {
		return err
	}
	for _, file := range files {
		var secret vault.Secret
		plaintext, err := c.read(file, func(data []byte) (plaintext []byte, err error) {
			plaintext, secret, err = keys.Open(data)
			return plaintext, err
		})
		if err == nil && c.encryptID != "" {
			secret, err = choose(keys.Secrets, c.encryptID)
		}
		if err == nil {
			err = c.editAndSeal(file, plaintext, secret, c.encryptID != "")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// editAndSeal leaves a file whose text was not changed as it is, unless always is set.
func (c *vaultCommand) editAndSeal(file string, plaintext []byte, secret vault.Secret, always bool) error {
	edited, err := c.runEditor(filepath.Base(file), plaintext)
	if err != nil || !always && bytes.Equal(edited, plaintext) {
		return err
	}
	sealed, err := c.seal(edited, secret)
	if err != nil {
		return err
	}
	return replaceFile(file, sealed, true)
}

// runEditor works in a private folder, which takes the editor's swap files with it.
func (c *vaultCommand) runEditor(name string, text []byte) ([]byte, error) {
	editor, err := shlex.Split(c.config.String("EDITOR"))
	if err != nil || len(editor) == 0 {
		return nil, diag.Optionsf("EDITOR does not name a command: %q", c.config.String("EDITOR"))
	}
	// The editor gets these signals too. Outliving it lets the plain text be removed.
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer signal.Stop(signals)

	dir, err := os.MkdirTemp("", "wasible-vault-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, text, 0o600); err != nil {
		return nil, err
	}
	cmd := exec.Command(editor[0], append(editor[1:], path)...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = c.stdin, c.stdout, c.stderr
	if err := cmd.Run(); err != nil {
		return nil, fmt.Errorf("the editor %s failed, so nothing was saved: %w", editor[0], err)
	}
	return os.ReadFile(path)
}

// replaceFile writes through a link, all or nothing. The file is private unless it keeps its mode.
func replaceFile(path string, data []byte, keepMode bool) error {
	old, statErr := os.Stat(path)
	if statErr == nil && !old.Mode().IsRegular() {
		return os.WriteFile(path, data, 0o600)
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	f, err := os.CreateTemp(filepath.Dir(path), ".wasible-")
	if err != nil {
		return fmt.Errorf("Destination '%s' not writable: %w", filepath.Dir(path), errors.Unwrap(err))
	}
	defer os.Remove(f.Name())
	_, err = f.Write(data)
	if statErr == nil {
		if owner, ok := old.Sys().(*syscall.Stat_t); ok {
			_ = f.Chown(int(owner.Uid), int(owner.Gid)) // only root may give a file away
		}
		if keepMode {
			err = errors.Join(err, f.Chmod(old.Mode().Perm()))
		}
	}
	if err := errors.Join(err, f.Sync(), f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), path)
}
