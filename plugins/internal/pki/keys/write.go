package keys

import (
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"

	"github.com/wasible/wasible/plugins/internal/pki/der"
	"github.com/wasible/wasible/plugins/internal/pki/pbe"
)

// rounds of key stretching, as in OpenSSL.
const rounds = 2048

// UsualFormat is the form in which a type of key is written unless another is asked for.
func UsualFormat(kind string) string {
	if traditionalLabels[kind] != "" {
		return PKCS1
	}
	return PKCS8
}

// CheckFormat says why a type of key cannot be written in a form.
func CheckFormat(kind, format, passphrase string) error {
	isTraditional := UsualFormat(kind) == PKCS1
	if format == PKCS1 && !isTraditional || format == Raw && (isTraditional || passphrase != "") {
		return fmt.Errorf("Cryptography backend cannot serialize the private key in the required format %q", format)
	}
	return nil
}

// PKCS8 writes the key in DER.
func (k *Private) PKCS8() []byte { return der.Seq(der.Small(0), k.algorithm, der.Octets(k.inner)) }

// Sealed writes the key in DER, encrypted under a scheme of package pbe.
func (k *Private) Sealed(scheme []byte, passphrase string) ([]byte, error) {
	data, err := pbe.Encrypt(scheme, passphrase, k.PKCS8())
	return der.Seq(scheme, der.Octets(data)), err
}

// Encode returns the content of the key's file. An empty passphrase is none.
func (k *Private) Encode(format, passphrase string) ([]byte, error) {
	switch err := CheckFormat(k.Type, format, passphrase); {
	case err != nil:
		return nil, err
	case format == Raw:
		return k.scalar, nil
	case format == PKCS8 && passphrase == "":
		return der.PEM(labelPKCS8, k.PKCS8()), nil
	case format == PKCS8:
		sealed, err := k.Sealed(pbe.Modern(rounds), passphrase)
		return der.PEM(labelEncrypted, sealed), err
	case passphrase == "":
		return der.PEM(traditionalLabels[k.Type], k.traditional), nil
	}
	//nolint:staticcheck // the form that Ansible writes
	block, err := x509.EncryptPEMBlock(rand.Reader, traditionalLabels[k.Type], k.traditional, []byte(passphrase), x509.PEMCipherAES256)
	if err != nil {
		return nil, err
	}
	return pem.EncodeToMemory(block), nil
}
