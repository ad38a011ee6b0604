// Package certs reads, writes and describes X.509 certificates, requests for them, and revocation lists.
// Package x509 will not do: it adds extensions of its own, and refuses certificates that OpenSSL takes.
package certs

import (
	"crypto/rand"
	"encoding/asn1"
	"errors"
	"fmt"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/wasible/wasible/plugins/internal/pki/der"
	"github.com/wasible/wasible/plugins/internal/pki/keys"
)

const labelCertificate = "CERTIFICATE"

// Certificate is an X.509 certificate.
type Certificate struct {
	Version             int // from 1
	Serial              *big.Int
	Subject, Issuer     Name
	NotBefore, NotAfter time.Time
	Key                 *keys.Public
	Extensions          Extensions
	signed              der.Node
}

var errNoCertificate = errors.New("it holds no certificate in PEM form")

// ParseCertificate reads the first certificate in PEM text.
func ParseCertificate(text []byte) (*Certificate, error) {
	all := Split(text)
	if all == nil {
		return nil, errNoCertificate
	}
	return CertificateFromDER(all[0])
}

// ParseAnyCertificate is ParseCertificate for data that may be in DER.
func ParseAnyCertificate(data []byte) (*Certificate, error) {
	if _, err := der.ParseSequence(data); err == nil {
		return CertificateFromDER(data)
	}
	return ParseCertificate(data)
}

// Split returns each certificate of PEM text in DER.
func Split(text []byte) (all [][]byte) {
	for _, block := range der.Blocks(text, labelCertificate, "X509 "+labelCertificate) {
		all = append(all, block.Bytes)
	}
	return all
}

// PEM writes a certificate that is in DER.
func PEM(data []byte) []byte { return der.PEM(labelCertificate, data) }

// CertificateFromDER reads one certificate.
func CertificateFromDER(data []byte) (*Certificate, error) {
	signed, err := der.ParseSequence(data, der.Sequence, der.Sequence, der.BitString)
	if err != nil {
		return nil, err
	}
	c, content := &Certificate{Version: 1, signed: signed}, signed.At(0)
	if version := content.At(0); version.Tag == der.Nested {
		c.Version, content.Items = int(version.At(0).Int().Int64())+1, content.Items[1:]
	}
	if !content.Begins(der.Integer, der.Sequence, der.Sequence, der.Sequence, der.Sequence, der.Sequence) {
		return nil, der.ErrMalformed
	}
	c.Serial, c.Issuer, c.Subject = content.At(0).Int(), readName(content.At(2)), readName(content.At(4))
	c.Extensions = readExtensions(content.Find(der.Nested + 3).At(0))
	var valid struct{ From, To time.Time }
	if _, err := asn1.Unmarshal(content.At(3).Raw, &valid); err != nil {
		return nil, der.ErrMalformed
	}
	c.NotBefore, c.NotAfter = valid.From, valid.To
	c.Key, err = keys.PublicFromDER(content.At(5).Raw)
	return c, err
}

// DER returns a certificate that was read.
func (c *Certificate) DER() []byte { return c.signed.Raw }

// Algorithm names the signature's algorithm.
func (c *Certificate) Algorithm() string { return LongName(c.signed.At(1, 0).OID()) }

// Verify checks that the certificate was signed with a key.
func (c *Certificate) Verify(issuer *keys.Public) error { return issuer.Verify(c.signed) }

// NewSerial returns a random positive number that fits in 20 bytes.
func NewSerial() *big.Int {
	var digits [20]byte
	rand.Read(digits[:])
	serial := new(big.Int).SetBytes(digits[:])
	return serial.Rsh(serial, 1)
}

// ParseSerial reads a serial number such as 11:22:33.
func ParseSerial(text string) (*big.Int, error) {
	var digits []byte
	for i, part := range strings.Split(text, ":") {
		digit, err := strconv.ParseUint(strings.TrimSpace(part), 16, 8)
		if err != nil {
			return nil, fmt.Errorf("The part #%d ('%s') is not a hexadecimal number in range [0, 255]", i+1, part)
		}
		digits = append(digits, byte(digit))
	}
	return new(big.Int).SetBytes(digits), nil
}

// Sign writes the certificate in PEM, as one of version 3.
func (c *Certificate) Sign(signer *keys.Signer) ([]byte, error) {
	switch {
	case c.NotBefore.Year() < 1950:
		return nil, errors.New("The not valid before date must be on or after 1950 January 1.")
	case c.NotAfter.Before(c.NotBefore):
		return nil, errors.New("The not valid after date must be after the not valid before date.")
	}
	valid, err := asn1.Marshal(struct{ From, To time.Time }{c.NotBefore.UTC(), c.NotAfter.UTC()})
	if err != nil {
		return nil, err
	}
	var extensions []byte
	if len(c.Extensions) > 0 {
		extensions = der.Make(der.Nested+3, c.Extensions.encode())
	}
	signed, err := signer.Sign(der.Seq(
		der.Make(der.Nested, der.Small(2)), der.Int(c.Serial), signer.Algorithm(), c.Issuer.raw, valid, c.Subject.raw, c.Key.DER, extensions,
	))
	return PEM(signed), err
}
