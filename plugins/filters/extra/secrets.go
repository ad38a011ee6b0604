package extra

import (
	"errors"
	"fmt"

	"github.com/wasible/wasible/internal/vault"
	"github.com/wasible/wasible/plugins/filters/internal/define"
	"github.com/wasible/wasible/sdk/value"
)

func registerSecrets() {
	define.Filter("password_hash", "password, hashtype='sha512', salt=None, salt_size=None, rounds=None, ident=None", passwordHash)
	define.Filter("vault", "data, secret, salt=None, vault_id='filter_default', wrap_object=False, vaultid=None", encryptVault)
	define.Filter("unvault", "vault, secret, vault_id='filter_default', vaultid=None", decryptVault)
}

func secretText(a *define.Args, name, failure string) string {
	switch v := a.Value(name).(type) {
	case string, value.Bytes:
	default:
		a.Fail(errors.New(failure + define.Class(v)))
	}
	return a.Text(name)
}

func vaultSecret(a *define.Args) vault.Secret {
	id := a.Text("vault_id")
	if id == "filter_default" && a.Value("vaultid") != nil {
		id = a.Text("vaultid")
	}
	return vault.Secret{ID: id, Password: secretText(a, "secret", "Secret passed is required to be a string, instead we got: ")}
}

// encryptVault always gives text. The template engine marks it for wrap_object.
func encryptVault(a *define.Args) (value.Value, error) {
	var salt []byte
	if a.Value("salt") != nil {
		salt = []byte(a.Text("salt"))
		if !a.Bool("salt") {
			return nil, errors.New("Unable to encrypt: Empty or invalid salt passed to encrypt()")
		}
	}
	plaintext := []byte(secretText(a, "data", "Can only vault strings, instead we got: "))
	if vault.IsEncrypted(plaintext) {
		return nil, errors.New("Unable to encrypt: input is already encrypted")
	}
	sealed, err := vault.Encrypt(plaintext, vaultSecret(a), salt)
	return string(sealed), err
}

func decryptVault(a *define.Args) (value.Value, error) {
	keyring := vault.Keyring{Secrets: []vault.Secret{vaultSecret(a)}}
	data := []byte(secretText(a, "vault", "Vault should be in the form of a string, instead we got: "))
	if !vault.IsEncrypted(data) {
		return string(data), nil
	}
	plaintext, err := keyring.Decrypt(data)
	if err != nil {
		return nil, fmt.Errorf("Unable to decrypt: %w", err)
	}
	return string(plaintext), nil
}
