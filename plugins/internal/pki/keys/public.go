// Package keys reads, writes, makes and describes key pairs, and signs with them.
//
// It recognises more kinds of key than it can compute with. An error about such a key is an
// errors.ErrUnsupported, so that no caller takes the key for a broken one and replaces it.
package keys

import (
	"bytes"
	"crypto/dsa" //nolint:staticcheck // Ansible makes and reads such keys
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rsa"
	"errors"
	"fmt"
	"slices"

	"github.com/wasible/wasible/plugins/internal/pki/der"
)

// The types of key, as community.crypto names them.
const (
	RSA     = "RSA"
	DSA     = "DSA"
	ECC     = "ECC"
	Ed25519 = "Ed25519"
	X25519  = "X25519"
	Ed448   = "Ed448"
	X448    = "X448"
)

const (
	oidRSA     = "1.2.840.113549.1.1.1"
	oidDSA     = "1.2.840.10040.4.1"
	oidECC     = "1.2.840.10045.2.1"
	oidEd25519 = "1.3.101.112"
	oidX25519  = "1.3.101.110"
)

var types = map[string]string{
	oidRSA: RSA, "1.2.840.113549.1.1.10": RSA, oidDSA: DSA, oidECC: ECC,
	oidEd25519: Ed25519, oidX25519: X25519, "1.3.101.113": Ed448, "1.3.101.111": X448,
}

type curve struct {
	name, oid string
	bits      int
	maths     func() elliptic.Curve // nil if Go has none
}

var curves = []curve{
	{"secp224r1", "1.3.132.0.33", 224, elliptic.P224},
	{"secp256r1", "1.2.840.10045.3.1.7", 256, elliptic.P256},
	{"secp384r1", "1.3.132.0.34", 384, elliptic.P384},
	{"secp521r1", "1.3.132.0.35", 521, elliptic.P521},
	{"secp192r1", "1.2.840.10045.3.1.1", 192, nil},
	{"secp256k1", "1.3.132.0.10", 256, nil},
	{"brainpoolP256r1", "1.3.36.3.3.2.8.1.1.7", 256, nil},
	{"brainpoolP384r1", "1.3.36.3.3.2.8.1.1.11", 384, nil},
	{"brainpoolP512r1", "1.3.36.3.3.2.8.1.1.13", 512, nil},
}

func curveOf(parameters der.Node) (curve, error) {
	at := slices.IndexFunc(curves, func(c curve) bool { return c.oid == parameters.OID() })
	if parameters.Tag != der.ObjectID || at < 0 {
		return curve{}, unsupported("a key on a binary curve, or on one that is spelt out and not named")
	}
	return curves[at], nil
}

func unsupported(what string) error {
	return fmt.Errorf("%w: %s; use RSA, Ed25519, or ECC on secp256r1, secp384r1 or secp521r1", errors.ErrUnsupported, what)
}

// Public is a public key.
type Public struct {
	Type string
	// DER is the SubjectPublicKeyInfo, and Bits the key within it.
	DER, Bits []byte
	// Key is the key in Go's form, or nil if nothing can be verified with it.
	Key   any
	curve curve
}

// ParsePublic reads the first public key in PEM text.
func ParsePublic(text []byte) (*Public, error) {
	blocks := der.Blocks(text, "PUBLIC KEY", "RSA PUBLIC KEY")
	if blocks == nil {
		return nil, errors.New("it holds no public key in PEM form")
	}
	if blocks[0].Type == "RSA PUBLIC KEY" {
		return newPublic(rsaAlgorithm(), blocks[0].Bytes)
	}
	return PublicFromDER(blocks[0].Bytes)
}

func rsaAlgorithm() []byte { return der.Seq(der.OID(oidRSA), der.Make(der.Null)) }

func newPublic(algorithm, bits []byte) (*Public, error) {
	return PublicFromDER(der.Seq(algorithm, der.Bits(bits)))
}

// PublicFromDER reads a SubjectPublicKeyInfo.
func PublicFromDER(data []byte) (*Public, error) {
	info, err := der.ParseSequence(data, der.Sequence, der.BitString)
	if err != nil {
		return nil, err
	}
	id, parameters := info.At(0, 0).OID(), info.At(0, 1)
	p := &Public{Type: types[id], DER: data, Bits: info.At(1).Bits()}
	switch p.Type {
	case RSA:
		var numbers der.Node
		if numbers, err = der.ParseSequence(p.Bits, der.Integer, der.Integer); numbers.At(1).Int().BitLen() > 31 {
			return nil, unsupported("an RSA key with an exponent of over 31 bits")
		}
		p.Key = &rsa.PublicKey{N: numbers.At(0).Int(), E: int(numbers.At(1).Int().Int64())}
	case DSA:
		var y der.Node
		y, err = der.Parse(p.Bits)
		p.Key = &dsa.PublicKey{Parameters: dsaParameters(parameters), Y: y.Int()}
	case ECC:
		err = p.readPoint(parameters)
	case Ed25519:
		if p.Key = ed25519.PublicKey(p.Bits); len(p.Bits) != ed25519.PublicKeySize {
			err = der.ErrMalformed
		}
	case "":
		p.Type = "unknown (" + id + ")"
	}
	return p, err
}

func dsaParameters(n der.Node) dsa.Parameters {
	return dsa.Parameters{P: n.At(0).Int(), Q: n.At(1).Int(), G: n.At(2).Int()}
}

func (p *Public) readPoint(parameters der.Node) (err error) {
	if p.curve, err = curveOf(parameters); err != nil {
		return err
	}
	if !bytes.HasPrefix(p.Bits, []byte{4}) {
		return unsupported("a key with a compressed point")
	}
	if p.curve.maths != nil {
		p.Key, err = ecdsa.ParseUncompressedPublicKey(p.curve.maths(), p.Bits)
	}
	return err
}

// Curve names the curve of an ECC key.
func (p *Public) Curve() string { return p.curve.name }

// Size is the number of bits of an RSA, DSA or ECC key.
func (p *Public) Size() int {
	switch key := p.Key.(type) {
	case *rsa.PublicKey:
		return key.N.BitLen()
	case *dsa.PublicKey:
		return key.P.BitLen()
	}
	return p.curve.bits
}

// Equal reports whether two keys are the same.
func (p *Public) Equal(other *Public) bool {
	return p.Type == other.Type && p.curve.name == other.curve.name && bytes.Equal(p.Bits, other.Bits)
}

// PEM writes the key.
func (p *Public) PEM() []byte { return der.PEM("PUBLIC KEY", p.DER) }

// kind names the key's type in a message.
func (p *Public) kind() string {
	if p.Type == ECC {
		return p.curve.name
	}
	return p.Type
}
