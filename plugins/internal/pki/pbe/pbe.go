// Package pbe encrypts with a password, as RFC 8018 and RFC 7292 describe for private keys and PKCS #12.
package pbe

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/des"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"errors"
	"fmt"
	"hash"

	"golang.org/x/crypto/scrypt"

	"github.com/wasible/wasible/plugins/internal/pki/der"
)

const (
	oidPBES2      = "1.2.840.113549.1.5.13"
	oidPBKDF2     = "1.2.840.113549.1.5.12"
	oidScrypt     = "1.3.6.1.4.1.11591.4.11"
	oidHMACSHA256 = "1.2.840.113549.2.9"
	oidAES256     = "2.16.840.1.101.3.4.1.42"
	oidTripleDES  = "1.2.840.113549.1.12.1.3" // with the key derivation of PKCS #12
)

// ErrPassword says that the data did not decrypt.
var ErrPassword = errors.New("the password is wrong")

var hmacs = map[string]func() hash.Hash{
	"": sha1.New, "1.2.840.113549.2.7": sha1.New, "1.2.840.113549.2.8": sha256.New224, oidHMACSHA256: sha256.New,
	"1.2.840.113549.2.10": sha512.New384, "1.2.840.113549.2.11": sha512.New,
}

var ciphers = map[string]struct {
	keySize int
	open    func(key []byte) (cipher.Block, error)
}{
	"2.16.840.1.101.3.4.1.2": {16, aes.NewCipher}, "2.16.840.1.101.3.4.1.22": {24, aes.NewCipher}, oidAES256: {32, aes.NewCipher},
	"1.2.840.113549.3.7": {24, des.NewTripleDESCipher},
}

// Salt returns random bytes.
func Salt(size int) []byte {
	salt := make([]byte, size)
	rand.Read(salt)
	return salt
}

// Modern returns a fresh identifier of the scheme with PBKDF2 and AES-256.
func Modern(rounds int) []byte {
	derivation := der.Seq(der.Octets(Salt(16)), der.Small(rounds), der.Seq(der.OID(oidHMACSHA256), der.Make(der.Null)))
	return der.Seq(der.OID(oidPBES2), der.Seq(der.Seq(der.OID(oidPBKDF2), derivation), der.Seq(der.OID(oidAES256), der.Octets(Salt(16)))))
}

// Legacy returns a fresh identifier of the scheme with SHA-1 and triple DES, which old programs read.
func Legacy(rounds int) []byte {
	return der.Seq(der.OID(oidTripleDES), der.Seq(der.Octets(Salt(8)), der.Small(rounds)))
}

// Encrypt encrypts data under a scheme from Modern or Legacy.
func Encrypt(scheme []byte, password string, data []byte) ([]byte, error) {
	parsed, err := der.Parse(scheme)
	if err != nil {
		return nil, err
	}
	block, iv, err := open(parsed, password)
	if err != nil {
		return nil, err
	}
	padding := len(iv) - len(data)%len(iv)
	out := append(bytes.Clone(data), bytes.Repeat([]byte{byte(padding)}, padding)...)
	cipher.NewCBCEncrypter(block, iv).CryptBlocks(out, out)
	return out, nil
}

// Decrypt returns the ASN.1 value in data. For a scheme that it does not know, the error is an errors.ErrUnsupported.
func Decrypt(scheme der.Node, password string, data []byte) ([]byte, error) {
	block, iv, err := open(scheme, password)
	if err != nil {
		return nil, err
	}
	if len(iv) != block.BlockSize() || len(data) == 0 || len(data)%len(iv) != 0 {
		return nil, der.ErrMalformed
	}
	out := make([]byte, len(data))
	cipher.NewCBCDecrypter(block, iv).CryptBlocks(out, data)
	out = out[:max(0, len(out)-int(out[len(out)-1]))]
	if _, err := der.ParseSequence(out); err != nil {
		return nil, ErrPassword
	}
	return out, nil
}

func open(scheme der.Node, password string) (block cipher.Block, iv []byte, err error) {
	switch id := scheme.At(0).OID(); id {
	case oidTripleDES:
		salt, rounds := scheme.At(1, 0).Body, count(scheme.At(1, 1))
		block, err = des.NewTripleDESCipher(Derive(sha1.New, forKey, Password(password), salt, rounds, 24))
		return block, Derive(sha1.New, forIV, Password(password), salt, rounds, 8), err
	case oidPBES2:
		encryption := scheme.At(1, 1)
		chosen, known := ciphers[encryption.At(0).OID()]
		if !known {
			return nil, nil, unknown(encryption.At(0).OID())
		}
		key, err := stretch(scheme.At(1, 0), password, chosen.keySize)
		if err != nil {
			return nil, nil, err
		}
		block, err = chosen.open(key)
		return block, encryption.At(1).Body, err
	default:
		return nil, nil, unknown(id)
	}
}

func stretch(derivation der.Node, password string, size int) ([]byte, error) {
	id, with := derivation.At(0).OID(), derivation.At(1)
	salt, hmac := with.At(0).Body, hmacs[with.Find(der.Sequence).At(0).OID()]
	switch {
	case id == oidPBKDF2 && hmac != nil:
		return pbkdf2.Key(hmac, password, salt, count(with.At(1)), size)
	case id == oidScrypt:
		return scrypt.Key([]byte(password), salt, count(with.At(1)), count(with.At(2)), count(with.At(3)), size)
	}
	return nil, unknown(id)
}

func count(n der.Node) int { return max(1, int(n.Int().Int64())) }

func unknown(id string) error {
	return fmt.Errorf("%w: the encryption %s; encrypt the file anew with AES", errors.ErrUnsupported, id)
}
