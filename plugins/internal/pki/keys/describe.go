package keys

import (
	"crypto"
	"crypto/dsa" //nolint:staticcheck // Ansible makes and reads such keys
	_ "crypto/md5"
	"crypto/rsa"
	_ "crypto/sha1"
	_ "crypto/sha256"
	"crypto/sha3"
	_ "crypto/sha512"
	"math/big"

	_ "golang.org/x/crypto/blake2b"
	_ "golang.org/x/crypto/blake2s"

	"github.com/wasible/wasible/plugins/internal/pki/der"
	"github.com/wasible/wasible/sdk/value"
)

// Detail says how many fingerprints a description has.
type Detail bool

// A diff has one fingerprint, and a result one for each hash that every Python has.
const (
	Brief Detail = false
	Full  Detail = true
)

var fingerprintHashes = []struct {
	name string
	hash crypto.Hash
}{
	{"blake2b", crypto.BLAKE2b_512}, {"blake2s", crypto.BLAKE2s_256}, {"md5", crypto.MD5}, {"sha1", crypto.SHA1},
	{"sha224", crypto.SHA224}, {"sha256", crypto.SHA256}, {"sha384", crypto.SHA384}, {"sha3_224", crypto.SHA3_224},
	{"sha3_256", crypto.SHA3_256}, {"sha3_384", crypto.SHA3_384}, {"sha3_512", crypto.SHA3_512}, {"sha512", crypto.SHA512},
}

// Fingerprints returns the sums of data, by the name of their hash.
func Fingerprints(data []byte, detail Detail) *value.Dict {
	if detail == Brief {
		return value.NewDict("sha256", der.Hex(sumOf(crypto.SHA256, data)))
	}
	sums := value.NewDict()
	for _, each := range fingerprintHashes {
		sums.Set(each.name, der.Hex(sumOf(each.hash, data)))
	}
	sums.Set("shake_128", der.Hex(sha3.SumSHAKE128(data, 32)))
	sums.Set("shake_256", der.Hex(sha3.SumSHAKE256(data, 32)))
	return sums
}

// Numbers returns what the key is made of.
func (p *Public) Numbers() *value.Dict {
	size := int64(p.Size())
	switch key := p.Key.(type) {
	case *rsa.PublicKey:
		return value.NewDict("size", size, "modulus", value.Integer(key.N), "exponent", int64(key.E))
	case *dsa.PublicKey:
		return value.NewDict("size", size, "p", value.Integer(key.P), "q", value.Integer(key.Q), "g", value.Integer(key.G), "y", value.Integer(key.Y))
	}
	if p.Type != ECC {
		return value.NewDict()
	}
	point := p.Bits[1:]
	return value.NewDict("curve", p.Curve(), "x", number(point[:len(point)/2]), "y", number(point[len(point)/2:]), "exponent_size", size)
}

func number(digits []byte) value.Value { return value.Integer(new(big.Int).SetBytes(digits)) }

// Describe returns what openssl_publickey_info says of the key.
func (p *Public) Describe(detail Detail) *value.Dict {
	return value.NewDict("fingerprints", Fingerprints(p.DER, detail), "type", p.Type, "public_data", p.Numbers())
}

// Describe returns what openssl_privatekey_info says of the key, less anything secret.
func (k *Private) Describe(detail Detail) *value.Dict {
	return value.NewDict("public_key", string(k.PEM()), "public_key_fingerprints", Fingerprints(k.DER, detail), "type", k.Type, "public_data", k.Numbers())
}

// SecretNumbers returns what the private half is made of.
func (k *Private) SecretNumbers() *value.Dict {
	switch key := k.Secret.(type) {
	case *rsa.PrivateKey:
		return value.NewDict("p", value.Integer(key.Primes[0]), "q", value.Integer(key.Primes[1]), "exponent", value.Integer(key.D))
	case *dsa.PrivateKey:
		return value.NewDict("x", value.Integer(key.X))
	}
	if k.Type == ECC {
		return value.NewDict("multiplier", number(k.scalar))
	}
	return value.NewDict()
}
