package cli

import (
	"bytes"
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
	if !c.skipTTYCheck && !isTerminal(c.app.stdout) {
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
// It works in a private folder, which takes the editor's swap files with it.
func (c *vaultCommand) editAndSeal(file string, plaintext []byte, secret vault.Secret, always bool) error {
	// The editor gets these signals too. Outliving it lets the plain text be removed.
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer signal.Stop(signals)

	dir, err := os.MkdirTemp("", "wasible-vault-")
	if err != nil {
		return err
	}
	draft := filepath.Join(dir, filepath.Base(file))
	edited, err := c.runEditor(draft, plaintext)
	if err != nil || !always && bytes.Equal(edited, plaintext) {
		wipeFolder(dir)
		return err
	}
	sealed, err := c.seal(edited, secret)
	if err == nil {
		err = c.replaceFile(file, sealed, true)
	}
	if err != nil {
		return fmt.Errorf("%s was not saved: %w. %s", file, err, keepEdit(draft, sealed))
	}
	wipeFolder(dir)
	return nil
}

// keepEdit leaves an edit that could not be saved in its folder, encrypted if there is room, and says where.
func keepEdit(draft string, sealed []byte) string {
	kept := draft + ".vault"
	if sealed == nil || os.WriteFile(kept, sealed, 0o600) != nil {
		_ = os.Remove(kept) // part of it may have been written
		return "The edit is kept, as plain text, in " + draft
	}
	wipeFiles(filepath.Dir(draft), filepath.Base(kept))
	return "The edit is kept, encrypted, in " + kept
}

func (c *vaultCommand) runEditor(draft string, text []byte) ([]byte, error) {
	editor, err := shlex.Split(c.app.config.String("EDITOR"))
	if err != nil || len(editor) == 0 {
		return nil, diag.Optionsf("EDITOR does not name a command: %q", c.app.config.String("EDITOR"))
	}
	if err := os.WriteFile(draft, text, 0o600); err != nil {
		return nil, err
	}
	cmd := exec.Command(editor[0], append(editor[1:], draft)...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = c.app.stdin, c.app.stdout, c.app.stderr
	if err := cmd.Run(); err != nil {
		return nil, fmt.Errorf("the editor %s failed, so nothing was saved: %w", editor[0], err)
	}
	return os.ReadFile(draft)
}
