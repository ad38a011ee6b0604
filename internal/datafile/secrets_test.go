package datafile

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wasible/wasible/internal/vault"
	"github.com/wasible/wasible/sdk/value"
)

// heard keeps the content of vaults, as Python would print it.
type heard struct {
	Secrets
	text string
}

func (h *heard) AddValue(content value.Value) {
	plain, _ := value.Strip(content)
	h.text += value.Repr(plain)
}

func TestWhatCountsAsSecretInAVaultedFile(t *testing.T) {
	load := func(l *Loader, path string) error { _, err := l.Load(path); return err }
	source := func(l *Loader, path string) error { _, _, err := l.ReadSource(path); return err }
	for _, c := range []struct {
		content      string
		read         func(*Loader, string) error
		secret, open string
	}{
		{"web1 token=abc123 note='two words'\r\n", source, "'abc123'", "web1"},
		{"[all:vars]\nphrase = two words\n", source, "'phrase': [' two words'", "vars"},
		{"- {name: Title, hosts: web, tasks: [{name: Title, user: {name: deploy}}]}", load, "deploy", "Title"},
	} {
		key := vault.Secret{Password: "pw"}
		sealed, _ := vault.Encrypt([]byte(c.content), key, nil)
		path := filepath.Join(t.TempDir(), "file")
		if err := os.WriteFile(path, sealed, 0o600); err != nil {
			t.Fatal(err)
		}
		secrets := &heard{}
		err := c.read(&Loader{Keyring: &vault.Keyring{Secrets: []vault.Secret{key}}, Secrets: secrets}, path)
		if err != nil || !strings.Contains(secrets.text, c.secret) || strings.Contains(secrets.text, c.open) {
			t.Errorf("%q gives %s, %v", c.content, secrets.text, err)
		}
	}
}
