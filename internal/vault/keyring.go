package vault

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"sync"
)

// Playbooks test for the words of these errors, so they are Ansible's.
var (
	ErrNoSecrets   = errors.New("Attempting to decrypt but no vault secrets found")
	ErrWrongSecret = errors.New("Decryption failed (no vault secrets were found that could decrypt)")
)

// Keyring holds the secrets of a run. It is safe for concurrent use once its
// fields are set, and a nil *Keyring holds none.
type Keyring struct {
	Secrets []Secret
	// MatchID tries only the secrets whose id the vault names.
	MatchID bool

	opened sync.Map // digest of a vault → func() (opened, error)
}

type opened struct {
	plaintext []byte
	secret    Secret
}

// Decrypt opens a vault. Deriving a key is slow by design, so each vault is opened once.
func (k *Keyring) Decrypt(data []byte) ([]byte, error) {
	plaintext, _, err := k.Open(data)
	return plaintext, err
}

// Open is Decrypt, and also returns the secret that fitted, under the vault's own id.
func (k *Keyring) Open(data []byte) ([]byte, Secret, error) {
	if k == nil || len(k.Secrets) == 0 {
		return nil, Secret{}, ErrNoSecrets
	}
	once, _ := k.opened.LoadOrStore(sha256.Sum256(data), sync.OnceValues(func() (opened, error) { return k.try(data) }))
	result, err := once.(func() (opened, error))()
	return bytes.Clone(result.plaintext), result.secret, err
}

func (k *Keyring) try(data []byte) (opened, error) {
	e, err := parseEnvelope(data)
	if err != nil {
		return opened{}, err
	}
	for _, named := range []bool{true, false} {
		for _, secret := range k.Secrets {
			if (secret.ID == e.id) != named || k.MatchID && !named {
				continue
			}
			if plaintext, ok := e.open(secret.Password); ok {
				return opened{plaintext, Secret{e.id, secret.Password}}, nil
			}
		}
	}
	return opened{}, ErrWrongSecret
}
