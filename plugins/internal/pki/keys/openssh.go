package keys

import (
	"bytes"
	"crypto/dsa" //nolint:staticcheck // Ansible makes and reads such keys
	"crypto/x509"
	"encoding/pem"
	"errors"
	"math/big"
	"slices"

	"golang.org/x/crypto/ssh"

	"github.com/wasible/wasible/plugins/internal/pki/der"
	"github.com/wasible/wasible/plugins/internal/pki/pbe"
)

// OpenSSH is the form of OpenSSH's own key files, which its PROTOCOL.key describes.
const OpenSSH = "ssh"

const labelOpenSSH, magic, unencrypted = "OPENSSH PRIVATE KEY", "openssh-key-v1\x00", "none"

type envelope struct {
	Cipher, KDF, KDFOptions string
	Count                   uint32
	Public, Private         []byte
	Tag                     []byte `ssh:"rest"`
}

// SSHKey is a private key file as OpenSSH sees it.
type SSHKey struct {
	Public SSHPublic
	Format string
	pair   *Private  // of a file in one of OpenSSL's forms
	file   *envelope // of one in OpenSSH's
}

// ParseSSH reads a private key in any form that OpenSSH does. An empty passphrase is none.
func ParseSSH(text []byte, passphrase string) (*SSHKey, error) {
	blocks := der.Blocks(text, labelOpenSSH)
	if blocks == nil {
		pair, err := ParsePrivate(text, passphrase)
		if err != nil {
			return nil, err
		}
		public, err := pair.SSH()
		return &SSHKey{Public: public, Format: pair.Format, pair: pair}, err
	}
	key := &SSHKey{Format: OpenSSH, file: &envelope{}}
	body, isKey := bytes.CutPrefix(blocks[0].Bytes, []byte(magic))
	if !isKey || ssh.Unmarshal(body, key.file) != nil {
		return nil, errors.New("the key is malformed")
	}
	key.Public = SSHPublic(key.file.Public)
	switch {
	case (key.file.Cipher == unencrypted) != (passphrase == ""):
		return nil, ErrPassphrase
	case passphrase == "":
		return key, nil
	}
	switch _, err := ssh.ParseRawPrivateKeyWithPassphrase(pem.EncodeToMemory(blocks[0]), []byte(passphrase)); {
	case errors.Is(err, x509.IncorrectPasswordError):
		return nil, ErrPassphrase
	case err != nil:
		return nil, unsupported("this encrypted SSH key (" + err.Error() + ")")
	}
	return key, nil
}

// WithComment returns the file of an unencrypted key with another comment. Only OpenSSH's form has room for one.
func (k *SSHKey) WithComment(comment string) ([]byte, error) {
	if k.pair != nil {
		return k.pair.EncodeSSH(comment, "")
	}
	const checkSize = 8
	var fields [][]byte
	// The padding counts up from 1, which is too long for a field.
	for rest := k.file.Private[min(checkSize, len(k.file.Private)):]; ; {
		var next struct {
			Field []byte
			Rest  []byte `ssh:"rest"`
		}
		if ssh.Unmarshal(rest, &next) != nil {
			break
		}
		fields, rest = append(fields, rest[:len(rest)-len(next.Rest)]), next.Rest
	}
	if len(fields) < 2 {
		return nil, errors.New("the key is malformed")
	}
	return plainSSHFile(k.file.Public, slices.Concat(fields[:len(fields)-1]...), comment), nil
}

func plainSSHFile(public, fields []byte, comment string) []byte {
	check := pbe.Salt(4)
	private := slices.Concat(check, check, fields, ssh.Marshal(struct{ Comment string }{comment}))
	for pad := byte(1); len(private)%8 != 0; pad++ {
		private = append(private, pad)
	}
	file := envelope{Cipher: unencrypted, KDF: unencrypted, Count: 1, Public: public, Private: private}
	return der.PEM(labelOpenSSH, append([]byte(magic), ssh.Marshal(file)...))
}

// EncodeSSH returns the content of the key's file in OpenSSH's form.
func (k *Private) EncodeSSH(comment, passphrase string) ([]byte, error) {
	var block *pem.Block
	var err error
	switch secret, isDSA := k.Secret.(*dsa.PrivateKey); {
	case isDSA && passphrase != "":
		return nil, unsupported("a DSA key with a passphrase in OpenSSH's form")
	case isDSA: // package ssh writes none
		public, err := k.SSH()
		if err != nil {
			return nil, err
		}
		return plainSSHFile([]byte(public), append([]byte(public), ssh.Marshal(struct{ X *big.Int }{secret.X})...), comment), nil
	case passphrase == "":
		block, err = ssh.MarshalPrivateKey(k.Secret, comment)
	default:
		block, err = ssh.MarshalPrivateKeyWithPassphrase(k.Secret, comment, []byte(passphrase))
	}
	if err != nil {
		return nil, err
	}
	return pem.EncodeToMemory(block), nil
}
