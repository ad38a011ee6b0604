// Package vault reads and writes Ansible Vault's formats 1.1 and 1.2.
package vault

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// DefaultID names a secret that was given no id.
const DefaultID = "default"

const (
	magic      = "$ANSIBLE_VAULT"
	iterations = 10000
	keySize    = 32
	lineWidth  = 80
)

// Secret is a vault password and its id.
type Secret struct{ ID, Password string }

// String keeps the password out of messages.
func (s Secret) String() string { return s.ID }

// IsEncrypted reports whether data starts as a vault does.
func IsEncrypted(data []byte) bool { return bytes.HasPrefix(trimBOM(data), []byte(magic)) }

func trimBOM(data []byte) []byte { return bytes.TrimPrefix(data, []byte("\ufeff")) }

// Encrypt seals plaintext. The salt is random if none is given.
func Encrypt(plaintext []byte, secret Secret, salt []byte) ([]byte, error) {
	if strings.ContainsAny(secret.ID, ";\r\n") {
		return nil, fmt.Errorf("the vault id %q cannot hold a semicolon or a line break", secret.ID)
	}
	if len(salt) == 0 {
		salt = make([]byte, keySize)
		_, _ = rand.Read(salt) // documented never to fail
	}
	stream, macKey, err := deriveKeys(secret.Password, salt)
	if err != nil {
		return nil, err
	}
	padding := aes.BlockSize - len(plaintext)%aes.BlockSize
	sealed := slices.Concat(plaintext, bytes.Repeat([]byte{byte(padding)}, padding))
	stream.XORKeyStream(sealed, sealed)

	out := []byte(magic + ";1.1;AES256\n")
	if secret.ID != "" && secret.ID != DefaultID {
		out = []byte(magic + ";1.2;AES256;" + secret.ID + "\n")
	}
	body := hex.AppendEncode(nil, fmt.Appendf(nil, "%x\n%x\n%x", salt, sign(macKey, sealed), sealed))
	for line := range slices.Chunk(body, lineWidth) {
		out = append(append(out, line...), '\n')
	}
	return out, nil
}

func deriveKeys(password string, salt []byte) (stream cipher.Stream, macKey []byte, err error) {
	keys, err := pbkdf2.Key(sha256.New, password, salt, iterations, 2*keySize+aes.BlockSize)
	if err != nil {
		return nil, nil, err
	}
	block, err := aes.NewCipher(keys[:keySize])
	if err != nil {
		return nil, nil, err
	}
	return cipher.NewCTR(block, keys[2*keySize:]), keys[keySize : 2*keySize], nil
}

func sign(key, data []byte) []byte {
	mac := hmac.New(sha256.New, key)
	mac.Write(data)
	return mac.Sum(nil)
}

type envelope struct {
	id                string
	salt, mac, sealed []byte
}

func parseEnvelope(data []byte) (envelope, error) {
	if !IsEncrypted(data) {
		return envelope{}, errors.New("input is not vault encrypted data")
	}
	header, body, _ := strings.Cut(string(data), "\n")
	fields := strings.Split(strings.TrimSpace(header), ";")
	if len(fields) < 3 {
		return envelope{}, errors.New("the vault's first line lacks its version or cipher")
	}
	if name := strings.TrimSpace(fields[2]); name != "AES256" {
		return envelope{}, fmt.Errorf("%.40s cipher could not be found", name)
	}
	e := envelope{id: DefaultID}
	if len(fields) > 3 {
		e.id = strings.TrimSpace(fields[3])
	}
	inner, err := hex.DecodeString(strings.Join(strings.Fields(body), ""))
	parts := strings.Split(string(inner), "\n")
	if err == nil && len(parts) != 3 {
		err = errors.New("the vault is incomplete")
	}
	for i, part := range []*[]byte{&e.salt, &e.mac, &e.sealed} {
		if err == nil {
			*part, err = hex.DecodeString(parts[i])
		}
	}
	if err != nil {
		return envelope{}, fmt.Errorf("Vault format unhexlify error: %s", describeDamage(err))
	}
	return e, nil
}

// describeDamage has Ansible's words, which scripts look for.
func describeDamage(err error) string {
	if errors.Is(err, hex.ErrLength) {
		return "Odd-length string"
	}
	if errors.As(err, new(hex.InvalidByteError)) {
		return "Non-hexadecimal digit found"
	}
	return err.Error()
}

func (e envelope) open(password string) ([]byte, bool) {
	stream, macKey, err := deriveKeys(password, e.salt)
	if err != nil || len(e.sealed) == 0 || !hmac.Equal(e.mac, sign(macKey, e.sealed)) {
		return nil, false
	}
	padded := make([]byte, len(e.sealed))
	stream.XORKeyStream(padded, e.sealed)
	padding := int(padded[len(padded)-1])
	if padding == 0 || padding > min(aes.BlockSize, len(padded)) {
		return nil, false
	}
	return padded[:len(padded)-padding], true
}
