package keys

import (
	"bytes"
	"crypto/dsa" //nolint:staticcheck // Ansible makes and reads such keys
	"crypto/ecdh"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"math/big"

	"github.com/wasible/wasible/plugins/internal/pki/der"
	"github.com/wasible/wasible/plugins/internal/pki/pbe"
)

// The forms of a private key's file.
const (
	PKCS1 = "pkcs1" // OpenSSL's traditional form for each type
	PKCS8 = "pkcs8"
	Raw   = "raw"
)

const labelPKCS8, labelEncrypted = "PRIVATE KEY", "ENCRYPTED PRIVATE KEY"

var traditionalLabels = map[string]string{RSA: "RSA PRIVATE KEY", DSA: "DSA PRIVATE KEY", ECC: "EC PRIVATE KEY"}

// ErrPassphrase says that the passphrase is wrong or missing, or that the key has none.
var ErrPassphrase = errors.New("Wrong or empty passphrase provided for private key")

// Private is a key pair.
type Private struct {
	*Public
	// Format is the form that it was read from.
	Format string
	// Secret is the key in Go's form, or nil if Go lacks its curve.
	Secret any
	// The parts of its PKCS #8 form, its traditional form, and the bare secret of an ECC key or of one of RFC 8410.
	algorithm, inner, traditional, scalar []byte
}

// ParsePrivate reads the first private key in PEM text. An empty passphrase is none.
func ParsePrivate(text []byte, passphrase string) (*Private, error) {
	blocks := der.Blocks(text, labelPKCS8, labelEncrypted, traditionalLabels[RSA], traditionalLabels[DSA], traditionalLabels[ECC])
	if blocks == nil {
		return nil, errors.New("it holds no private key in OpenSSL's PEM form")
	}
	data, err := decrypt(blocks[0], passphrase)
	if err != nil {
		return nil, err
	}
	var key *Private
	switch blocks[0].Type {
	case traditionalLabels[RSA]:
		key, err = assemble(rsaAlgorithm(), data)
	case traditionalLabels[DSA]:
		n, _ := der.Parse(data) // assemble finds it malformed
		key, err = assemble(der.Seq(der.OID(oidDSA), der.Seq(n.At(1).Raw, n.At(2).Raw, n.At(3).Raw)), n.At(5).Raw)
	case traditionalLabels[ECC]:
		var n der.Node
		if n, err = der.Parse(data); err == nil {
			key, err = assemble(der.Seq(der.OID(oidECC), n.Find(der.Nested).Body), data)
		}
	default:
		return PrivateFromDER(data)
	}
	if err != nil {
		return nil, err
	}
	key.Format = PKCS1
	return key, nil
}

func decrypt(block *pem.Block, passphrase string) (data []byte, err error) {
	isLegacy := block.Headers["DEK-Info"] != ""
	switch {
	case (isLegacy || block.Type == labelEncrypted) != (passphrase != ""):
		return nil, ErrPassphrase
	case passphrase == "":
		return block.Bytes, nil
	case isLegacy:
		data, err = x509.DecryptPEMBlock(block, []byte(passphrase)) //nolint:staticcheck // the form that Ansible writes
		if _, malformed := der.Parse(data); err != nil || malformed != nil {
			return nil, ErrPassphrase
		}
		return data, nil
	}
	sealed, err := der.ParseSequence(block.Bytes, der.Sequence, der.OctetString)
	if err != nil {
		return nil, err
	}
	if data, err = pbe.Decrypt(sealed.At(0), passphrase, sealed.At(1).Body); errors.Is(err, pbe.ErrPassword) {
		return nil, ErrPassphrase
	}
	return data, err
}

// PrivateFromDER reads a key in the form of PKCS #8.
func PrivateFromDER(data []byte) (*Private, error) {
	info, err := der.ParseSequence(data, der.Integer, der.Sequence, der.OctetString)
	if err != nil {
		return nil, err
	}
	return assemble(info.At(1).Raw, info.At(2).Body)
}

// ParseAny also reads the bare bytes of a key. They do not tell Ed25519 from X25519, so the caller says which it expects.
func ParseAny(data []byte, passphrase, expected string) (*Private, error) {
	if der.IsPEM(data) || passphrase != "" {
		return ParsePrivate(data, passphrase)
	}
	const size25519, sizeX448, sizeEd448 = 32, 56, 57
	id := oidEd25519
	switch {
	case len(data) == sizeX448 && expected == X448, len(data) == sizeEd448 && expected == Ed448:
		return nil, unsupported("a key of type " + expected)
	case len(data) != size25519:
		return nil, errors.New("it holds no private key")
	case expected == X25519:
		id = oidX25519
	}
	key, err := assemble(der.Seq(der.OID(id)), der.Octets(data))
	if err == nil {
		key.Format = Raw
	}
	return key, err
}

// FromGo takes a key of one of Go's types.
func FromGo(secret any) (*Private, error) {
	switch key := secret.(type) {
	case *dsa.PrivateKey:
		return assemble(der.Seq(der.OID(oidDSA), der.Seq(der.Int(key.P), der.Int(key.Q), der.Int(key.G))), der.Int(key.X))
	case *ed25519.PrivateKey:
		secret = *key
	}
	data, err := x509.MarshalPKCS8PrivateKey(secret)
	if err != nil {
		return nil, err
	}
	return PrivateFromDER(data)
}

// assemble makes a key of the two parts of its PKCS #8 form.
func assemble(algorithm, inner []byte) (*Private, error) {
	named, err := der.ParseSequence(algorithm, der.ObjectID)
	if err != nil {
		return nil, err
	}
	id := named.At(0).OID()
	if kind := types[id]; kind == "" || kind == Ed448 || kind == X448 {
		return nil, unsupported(fmt.Sprintf("a key of type %s (%s)", kind, id))
	}
	content, err := der.Parse(inner)
	if err != nil {
		return nil, err
	}
	k := &Private{Format: PKCS8, algorithm: algorithm, inner: inner}
	switch types[id] {
	case RSA:
		err = k.readRSA(content)
	case DSA:
		err = k.readDSA(named.At(1), content)
	case ECC:
		err = k.readECC(named.At(1), content)
	default:
		err = k.read25519(types[id], content.Body)
	}
	if err != nil {
		return nil, err
	}
	return k, nil
}

func (k *Private) readRSA(n der.Node) (err error) {
	if !n.Begins(bytes.Repeat([]byte{der.Integer}, 9)...) {
		return der.ErrMalformed
	}
	if k.Public, err = newPublic(rsaAlgorithm(), der.Seq(n.At(1).Raw, n.At(2).Raw)); err != nil {
		return err
	}
	public, _ := k.Key.(*rsa.PublicKey)
	secret := &rsa.PrivateKey{PublicKey: *public, D: n.At(3).Int(), Primes: []*big.Int{n.At(4).Int(), n.At(5).Int()}}
	secret.Precomputed = rsa.PrecomputedValues{Dp: n.At(6).Int(), Dq: n.At(7).Int(), Qinv: n.At(8).Int()}
	product := new(big.Int).Mul(secret.Primes[0], secret.Primes[1])
	for _, further := range n.At(9).Items {
		secret.Primes = append(secret.Primes, further.At(0).Int())
		product.Mul(product, further.At(0).Int())
	}
	if product.Cmp(public.N) != 0 {
		return errors.New("its primes do not give its modulus")
	}
	k.Secret, k.traditional = secret, n.Raw
	return nil
}

func (k *Private) readDSA(parameters, x der.Node) (err error) {
	secret := &dsa.PrivateKey{PublicKey: dsa.PublicKey{Parameters: dsaParameters(parameters)}, X: x.Int()}
	if !parameters.Begins(der.Integer, der.Integer, der.Integer) || secret.P.Sign() <= 0 || secret.X.Sign() <= 0 {
		return der.ErrMalformed
	}
	secret.Y = new(big.Int).Exp(secret.G, secret.X, secret.P)
	k.Secret, k.traditional = secret, der.Seq(der.Small(0), parameters.Body, der.Int(secret.Y), x.Raw)
	k.Public, err = newPublic(k.algorithm, der.Int(secret.Y))
	return err
}

func (k *Private) readECC(parameters, n der.Node) error {
	if !n.Begins(der.Integer, der.OctetString) {
		return der.ErrMalformed
	}
	on, err := curveOf(parameters)
	if err != nil {
		return err
	}
	digits, point := bytes.TrimLeft(n.At(1).Body, "\x00"), n.Find(der.Nested+1).At(0).Bits()
	k.scalar = append(make([]byte, max(0, (on.bits+7)/8-len(digits))), digits...)
	if on.maths != nil {
		secret, err := ecdsa.ParseRawPrivateKey(on.maths(), k.scalar)
		if err != nil {
			return err
		}
		stored := point
		point, _ = secret.PublicKey.Bytes() // it has just been computed
		if k.Secret = secret; len(stored) == len(point) && !bytes.Equal(stored, point) {
			return errors.New("its public part does not belong to it")
		}
	}
	start, public := [][]byte{der.Small(1), der.Octets(k.scalar)}, der.Make(der.Nested+1, der.Bits(point))
	k.inner, k.traditional = der.Seq(start[0], start[1], public), der.Seq(start[0], start[1], der.Make(der.Nested, parameters.Raw), public)
	k.Public, err = newPublic(k.algorithm, point)
	return err
}

func (k *Private) read25519(kind string, scalar []byte) error {
	exchange, err := ecdh.X25519().NewPrivateKey(scalar) // both types have this length
	if err != nil {
		return err
	}
	point := exchange.PublicKey().Bytes()
	k.Secret, k.scalar = exchange, scalar
	if kind == Ed25519 {
		secret := ed25519.NewKeyFromSeed(scalar)
		k.Secret, point = secret, secret[ed25519.SeedSize:]
	}
	k.Public, err = newPublic(k.algorithm, point)
	return err
}
