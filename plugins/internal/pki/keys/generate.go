package keys

import (
	"crypto/dsa" //nolint:staticcheck // Ansible makes and reads such keys
	"crypto/ecdh"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/rsa"
	"errors"
	"fmt"
	"slices"
)

// Spec says what kind of key is wanted. Size counts for RSA and DSA, and Curve for ECC.
type Spec struct {
	Type, Curve string
	Size        int
}

// Fits reports whether a key is of that kind.
func (s Spec) Fits(key *Public) bool {
	switch s.Type {
	case RSA, DSA:
		return key.Type == s.Type && key.Size() == s.Size
	case ECC:
		return key.Curve() == s.Curve
	}
	return key.Type == s.Type
}

// Check says why no such key can be made.
func (s Spec) Check() error {
	switch {
	case s.Type == RSA && s.Size < 1024:
		return errors.New("an RSA key must have at least 1024 bits")
	case s.Type == DSA && !slices.Contains([]int{1024, 2048, 3072, 4096}, s.Size):
		return errors.New("a DSA key must have 1024, 2048, 3072 or 4096 bits")
	case s.Type == ECC && s.curve().maths == nil:
		return unsupported("making a key on the curve " + s.Curve)
	case s.Type == Ed448, s.Type == X448:
		return unsupported("making a key of type " + s.Type)
	}
	return nil
}

func (s Spec) curve() curve {
	if at := slices.IndexFunc(curves, func(c curve) bool { return c.name == s.Curve }); at >= 0 {
		return curves[at]
	}
	return curve{}
}

// Generate makes a key that Check allows.
func (s Spec) Generate() (*Private, error) {
	var secret any
	var err error
	switch s.Type {
	case RSA:
		secret, err = rsa.GenerateKey(rand.Reader, s.Size)
	case DSA:
		secret, err = generateDSA(s.Size)
	case ECC:
		secret, err = ecdsa.GenerateKey(s.curve().maths(), rand.Reader)
	case Ed25519:
		_, secret, err = ed25519.GenerateKey(rand.Reader)
	case X25519:
		secret, err = ecdh.X25519().GenerateKey(rand.Reader)
	}
	if err != nil {
		return nil, err
	}
	return FromGo(secret)
}

func generateDSA(size int) (*dsa.PrivateKey, error) {
	sizes, known := map[int]dsa.ParameterSizes{1024: dsa.L1024N160, 2048: dsa.L2048N256, 3072: dsa.L3072N256}[size]
	if !known {
		return nil, fmt.Errorf("making a DSA key of %d bits needs the openssl program, on the host or the controller", size)
	}
	key := &dsa.PrivateKey{}
	if err := dsa.GenerateParameters(&key.Parameters, rand.Reader, sizes); err != nil {
		return nil, err
	}
	return key, dsa.GenerateKey(key, rand.Reader)
}
