// Package pkcs12 reads and writes the archives of RFC 7292. Go's own package writes none, and reads none that use AES.
package pkcs12

import (
	"crypto"
	"crypto/hmac"
	"crypto/sha1"
	"errors"

	"github.com/wasible/wasible/plugins/internal/pki/der"
	"github.com/wasible/wasible/plugins/internal/pki/keys"
	"github.com/wasible/wasible/plugins/internal/pki/pbe"
)

const (
	oidData          = "1.2.840.113549.1.7.1"
	oidEncryptedData = "1.2.840.113549.1.7.6"
	oidKeyBag        = "1.2.840.113549.1.12.10.1.1"
	oidSealedKeyBag  = "1.2.840.113549.1.12.10.1.2"
	oidCertBag       = "1.2.840.113549.1.12.10.1.3"
	oidX509          = "1.2.840.113549.1.9.22.1"
	oidFriendlyName  = "1.2.840.113549.1.9.20"
	oidLocalKeyID    = "1.2.840.113549.1.9.21"
	oidSHA1          = "1.3.14.3.2.26"
	oidSHA256        = "2.16.840.1.101.3.4.2.1"

	macRounds, modernRounds = 2048, 20000
)

// Archive is what a file holds. Certificates are in DER.
type Archive struct {
	Name        string // of the key and its certificate
	Key         *keys.Private
	Certificate []byte
	Others      [][]byte
}

// Protection says how an archive is encrypted.
type Protection struct {
	Passphrase string // none if it is empty
	// LegacyRounds, unless it is 0, chooses the algorithms that old programs read.
	LegacyRounds int
}

func (p Protection) scheme() []byte {
	if p.LegacyRounds > 0 {
		return pbe.Legacy(p.LegacyRounds)
	}
	return pbe.Modern(modernRounds)
}

// Encode returns the content of the archive's file.
func (a *Archive) Encode(p Protection) ([]byte, error) {
	if a.Key == nil && a.Certificate == nil && a.Others == nil {
		return nil, errors.New("an archive needs a private key or a certificate")
	}
	certificates, certErr := a.certificateSafe(p)
	key, keyErr := a.keySafe(p)
	safes, digest := der.Seq(certificates, key), oidSHA256
	if p.Passphrase != "" && p.LegacyRounds > 0 {
		digest = oidSHA1
	}
	salt := pbe.Salt(8)
	sum := mac(keys.Hashes[digest], pbe.Password(p.Passphrase), salt, macRounds, safes)
	seal := der.Seq(der.Seq(der.Seq(der.OID(digest), der.Make(der.Null)), der.Octets(sum)), der.Octets(salt), der.Small(macRounds))
	return der.Seq(der.Small(3), plain(safes), seal), errors.Join(certErr, keyErr)
}

// attributes name the key and its certificate, and pair them.
func (a *Archive) attributes() []byte {
	all := [][]byte{der.Seq(der.OID(oidFriendlyName), der.SetOf(der.Make(der.BMPString, der.UTF16(a.Name))))}
	if a.Key != nil && a.Certificate != nil {
		id := sha1.Sum(a.Certificate)
		all = append(all, der.Seq(der.OID(oidLocalKeyID), der.SetOf(der.Octets(id[:]))))
	}
	return der.SetOf(all...)
}

func (a *Archive) certificateSafe(p Protection) ([]byte, error) {
	var bags [][]byte
	add := func(certificate, attributes []byte) {
		bags = append(bags, typed(oidCertBag, typed(oidX509, der.Octets(certificate), nil), attributes))
	}
	if a.Certificate != nil {
		add(a.Certificate, a.attributes())
	}
	for _, other := range a.Others {
		add(other, nil)
	}
	switch {
	case bags == nil:
		return nil, nil
	case p.Passphrase == "":
		return plain(der.Seq(bags...)), nil
	}
	scheme := p.scheme()
	sealed, err := pbe.Encrypt(scheme, p.Passphrase, der.Seq(bags...))
	return typed(oidEncryptedData, der.Seq(der.Small(0), der.Seq(der.OID(oidData), scheme, der.Make(der.Field, sealed))), nil), err
}

func (a *Archive) keySafe(p Protection) ([]byte, error) {
	switch {
	case a.Key == nil:
		return nil, nil
	case p.Passphrase == "":
		return plain(der.Seq(typed(oidKeyBag, a.Key.PKCS8(), a.attributes()))), nil
	}
	sealed, err := a.Key.Sealed(p.scheme(), p.Passphrase)
	return plain(der.Seq(typed(oidSealedKeyBag, sealed, a.attributes()))), err
}

func typed(id string, content, attributes []byte) []byte {
	return der.Seq(der.OID(id), der.Make(der.Nested, content), attributes)
}

func plain(content []byte) []byte { return typed(oidData, der.Octets(content), nil) }

func mac(hash crypto.Hash, password, salt []byte, rounds int, content []byte) []byte {
	h := hmac.New(hash.New, pbe.Derive(hash.New, pbe.ForMAC, password, salt, rounds, hash.Size()))
	h.Write(content)
	return h.Sum(nil)
}
