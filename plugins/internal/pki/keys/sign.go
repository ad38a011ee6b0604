package keys

import (
	"crypto"
	"crypto/dsa" //nolint:staticcheck // Ansible makes and reads such keys
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/rsa"
	"errors"
	"fmt"
	"slices"

	"github.com/wasible/wasible/plugins/internal/pki/der"
)

type scheme struct {
	oid, kind string
	hash      crypto.Hash
}

var schemes = []scheme{
	{"1.2.840.113549.1.1.4", RSA, crypto.MD5}, {"1.2.840.113549.1.1.5", RSA, crypto.SHA1},
	{"1.2.840.113549.1.1.14", RSA, crypto.SHA224}, {"1.2.840.113549.1.1.11", RSA, crypto.SHA256},
	{"1.2.840.113549.1.1.12", RSA, crypto.SHA384}, {"1.2.840.113549.1.1.13", RSA, crypto.SHA512},
	{"1.2.840.10045.4.1", ECC, crypto.SHA1}, {"1.2.840.10045.4.3.1", ECC, crypto.SHA224}, {"1.2.840.10045.4.3.2", ECC, crypto.SHA256},
	{"1.2.840.10045.4.3.3", ECC, crypto.SHA384}, {"1.2.840.10045.4.3.4", ECC, crypto.SHA512},
	{"1.2.840.10040.4.3", DSA, crypto.SHA1}, {"2.16.840.1.101.3.4.3.1", DSA, crypto.SHA224}, {"2.16.840.1.101.3.4.3.2", DSA, crypto.SHA256},
	{"2.16.840.1.101.3.4.3.3", DSA, crypto.SHA384}, {"2.16.840.1.101.3.4.3.4", DSA, crypto.SHA512},
	{oidEd25519, Ed25519, 0},
}

const oidPSS = "1.2.840.113549.1.1.10"

// Hashes has the hash functions by their object identifiers.
var Hashes = map[string]crypto.Hash{
	"1.3.14.3.2.26": crypto.SHA1, "2.16.840.1.101.3.4.2.4": crypto.SHA224, "2.16.840.1.101.3.4.2.1": crypto.SHA256,
	"2.16.840.1.101.3.4.2.2": crypto.SHA384, "2.16.840.1.101.3.4.2.3": crypto.SHA512,
}

// digests are those with which we sign.
var digests = map[string]crypto.Hash{"sha256": crypto.SHA256, "sha384": crypto.SHA384, "sha512": crypto.SHA512}

// DigestOf names the digest of a signature's algorithm, or gives "" if Signer takes no such name.
func DigestOf(algorithm string) string {
	for name, hash := range digests {
		if slices.ContainsFunc(schemes, func(s scheme) bool { return s.oid == algorithm && s.hash == hash }) {
			return name
		}
	}
	return ""
}

// ErrSignature says that a signature was not made with the key.
var ErrSignature = errors.New("the signature is not valid")

// Signer signs with one key and digest.
type Signer struct {
	key *Private
	scheme
}

// Signer returns a signer for a digest such as sha256, which an Ed25519 key has no use for.
func (k *Private) Signer(digest string) (*Signer, error) {
	hash, known := digests[digest]
	at := slices.IndexFunc(schemes, func(s scheme) bool { return s.kind == k.Type && (s.hash == hash || s.hash == 0) })
	switch {
	case k.Secret == nil:
		return nil, unsupported("signing with a key on the curve " + k.Curve())
	case !known && k.Type != Ed25519:
		return nil, fmt.Errorf("Unsupported digest %q", digest)
	case at < 0:
		return nil, fmt.Errorf("Key of type %s not supported for issuing certificates", k.Type)
	}
	return &Signer{k, schemes[at]}, nil
}

// Algorithm writes the identifier of the signature's algorithm.
func (s *Signer) Algorithm() []byte {
	if s.kind == RSA {
		return der.Seq(der.OID(s.oid), der.Make(der.Null))
	}
	return der.Seq(der.OID(s.oid))
}

// Sign returns a request or certificate: its content, the algorithm and the signature.
func (s *Signer) Sign(content []byte) ([]byte, error) {
	sum := sumOf(s.hash, content)
	var signature []byte
	var err error
	switch key := s.key.Secret.(type) {
	case *dsa.PrivateKey:
		r, s, err := dsa.Sign(rand.Reader, key, cutFor(&key.PublicKey, sum))
		if err != nil {
			return nil, err
		}
		signature = der.Seq(der.Int(r), der.Int(s))
	case crypto.Signer:
		signature, err = key.Sign(rand.Reader, sum, s.hash)
	}
	return der.Seq(content, s.Algorithm(), der.Bits(signature)), err
}

// Verify checks what Sign returns.
func (p *Public) Verify(signed der.Node) error {
	content, algorithm, signature := signed.At(0).Raw, signed.At(1), signed.At(2).Bits()
	id := algorithm.At(0).OID()
	used := scheme{kind: RSA, hash: crypto.SHA1}
	switch at := slices.IndexFunc(schemes, func(s scheme) bool { return s.oid == id }); {
	case p.Key == nil:
		return unsupported("checking the signature of a key of type " + p.kind())
	case at >= 0:
		used = schemes[at]
	case id != oidPSS:
		return unsupported("checking a signature of type " + id)
	default:
		if named, ok := Hashes[algorithm.At(1).Find(der.Nested).At(0, 0).OID()]; ok {
			used.hash = named
		}
	}
	if used.kind != p.Type || !p.verifies(used.hash, id == oidPSS, sumOf(used.hash, content), signature) {
		return ErrSignature
	}
	return nil
}

func (p *Public) verifies(hash crypto.Hash, isPSS bool, sum, signature []byte) bool {
	switch key := p.Key.(type) {
	case *rsa.PublicKey:
		if isPSS {
			return rsa.VerifyPSS(key, hash, sum, signature, nil) == nil
		}
		return rsa.VerifyPKCS1v15(key, hash, sum, signature) == nil
	case *ecdsa.PublicKey:
		return ecdsa.VerifyASN1(key, sum, signature)
	case *dsa.PublicKey:
		pair, err := der.ParseSequence(signature, der.Integer, der.Integer)
		return err == nil && dsa.Verify(key, cutFor(key, sum), pair.At(0).Int(), pair.At(1).Int())
	case ed25519.PublicKey:
		return ed25519.Verify(key, sum, signature)
	}
	return false
}

// sumOf gives the content itself where there is no hash.
func sumOf(hash crypto.Hash, content []byte) []byte {
	if hash == 0 {
		return content
	}
	h := hash.New()
	h.Write(content)
	return h.Sum(nil)
}

// cutFor shortens a sum to the size of the subgroup, which package dsa leaves to its callers.
func cutFor(key *dsa.PublicKey, sum []byte) []byte { return sum[:min(len(sum), key.Q.BitLen()/8)] }
