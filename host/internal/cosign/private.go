package cosign

import (
	"crypto"
	"crypto/rand"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"

	"golang.org/x/crypto/nacl/secretbox"
	"golang.org/x/crypto/scrypt"
)

// PrivateKey makes signatures.
type PrivateKey struct {
	Public *PublicKey
	signer crypto.Signer
}

var errNotPrivate = errors.New("it is not a private key, such as cosign.key")

// ParsePrivateKey reads a file such as cosign.key, or a plain PEM key. It calls password only for an encrypted one.
func ParsePrivateKey(text []byte, password func() (string, error)) (*PrivateKey, error) {
	block, _ := pem.Decode(text)
	if block == nil {
		return nil, errNotPrivate
	}
	key, err := parseBlock(block, password)
	if err != nil {
		return nil, err
	}
	signer, ok := key.(crypto.Signer)
	if !ok {
		return nil, errors.New("that kind of key cannot sign")
	}
	der, err := x509.MarshalPKIXPublicKey(signer.Public())
	if err != nil {
		return nil, err
	}
	public, err := publicKeyOf(der)
	if err != nil {
		return nil, err
	}
	return &PrivateKey{public, signer}, nil
}

func parseBlock(block *pem.Block, password func() (string, error)) (any, error) {
	switch block.Type {
	case "ENCRYPTED SIGSTORE PRIVATE KEY", "ENCRYPTED COSIGN PRIVATE KEY":
		der, err := decrypt(block.Bytes, password)
		if err != nil {
			return nil, err
		}
		return x509.ParsePKCS8PrivateKey(der)
	case "PRIVATE KEY":
		return x509.ParsePKCS8PrivateKey(block.Bytes)
	case "EC PRIVATE KEY":
		return x509.ParseECPrivateKey(block.Bytes)
	case "RSA PRIVATE KEY":
		return x509.ParsePKCS1PrivateKey(block.Bytes)
	}
	return nil, errNotPrivate
}

func decrypt(text []byte, password func() (string, error)) ([]byte, error) {
	var box struct {
		KDF struct {
			Name   string
			Params struct{ N, R, P int }
			Salt   []byte
		}
		Cipher struct {
			Name  string
			Nonce []byte
		}
		Ciphertext []byte
	}
	err := json.Unmarshal(text, &box)
	cost := box.KDF.Params
	// The bounds are the most that cosign uses. A damaged file could else ask for all memory.
	if err != nil || box.KDF.Name != "scrypt" || cost.N > 1<<17 || cost.R != 8 || cost.P != 1 ||
		box.Cipher.Name != "nacl/secretbox" || len(box.Cipher.Nonce) != 24 {
		return nil, errors.New("it is damaged, or encrypted otherwise than cosign does it")
	}
	typed, err := password()
	if err != nil {
		return nil, err
	}
	secret, err := scrypt.Key([]byte(typed), box.KDF.Salt, cost.N, cost.R, cost.P, 32)
	if err != nil {
		return nil, err
	}
	der, ok := secretbox.Open(nil, box.Ciphertext, (*[24]byte)(box.Cipher.Nonce), (*[32]byte)(secret))
	if !ok {
		return nil, errors.New("the password is wrong")
	}
	return der, nil
}

func (k *PrivateKey) sign(message []byte) ([]byte, error) {
	return k.signer.Sign(rand.Reader, hash(message), crypto.SHA256)
}
