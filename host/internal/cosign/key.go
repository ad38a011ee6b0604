// Package cosign makes and checks signatures in the forms of Sigstore's cosign, with a key pair alone.
// It does no I/O, and knows no certificates or transparency log.
package cosign

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
)

// PublicKey checks signatures.
type PublicKey struct {
	key crypto.PublicKey
	der []byte
}

// ParsePublicKey reads a file such as cosign.pub.
func ParsePublicKey(text []byte) (*PublicKey, error) {
	block, _ := pem.Decode(text)
	if block == nil || block.Type != "PUBLIC KEY" {
		return nil, errors.New("it is not a public key, such as cosign.pub")
	}
	return publicKeyOf(block.Bytes)
}

// DecodePublicKey is the reverse of Encode.
func DecodePublicKey(text string) (*PublicKey, error) {
	der, err := base64.StdEncoding.DecodeString(text)
	if err != nil {
		return nil, err
	}
	return publicKeyOf(der)
}

func publicKeyOf(der []byte) (*PublicKey, error) {
	key, err := x509.ParsePKIXPublicKey(der)
	if err != nil {
		return nil, err
	}
	// For other kinds, the versions and layouts of cosign disagree on the hash.
	curve, isCurve := key.(*ecdsa.PublicKey)
	modulus, isRSA := key.(*rsa.PublicKey)
	if isCurve && curve.Curve == elliptic.P256() || isRSA && modulus.N.BitLen() >= 2048 {
		return &PublicKey{key, der}, nil
	}
	return nil, errors.New("a key must be ECDSA P-256, as cosign makes it, or RSA of at least 2048 bits")
}

// Encode returns the key on one line: the body of its file.
func (k *PublicKey) Encode() string { return base64.StdEncoding.EncodeToString(k.der) }

// String returns the key's fingerprint.
func (k *PublicKey) String() string { return fmt.Sprintf("sha256:%x", hash(k.der)) }

func (k *PublicKey) verifies(message, signature []byte) bool {
	if key, isRSA := k.key.(*rsa.PublicKey); isRSA {
		return rsa.VerifyPKCS1v15(key, crypto.SHA256, hash(message), signature) == nil
	}
	return ecdsa.VerifyASN1(k.key.(*ecdsa.PublicKey), hash(message), signature)
}

func hash(message []byte) []byte {
	sum := sha256.Sum256(message)
	return sum[:]
}
