package keys

import (
	"errors"
	"math/big"
	"testing"

	"github.com/wasible/wasible/plugins/internal/pki/der"
)

// These are the ways of making a key that a host with openssl never takes.
func TestEveryTypeSignsAndSurvivesEveryForm(t *testing.T) {
	for _, spec := range []Spec{{Type: RSA, Size: 1024}, {Type: DSA, Size: 1024}, {Type: ECC, Curve: "secp521r1"}, {Type: Ed25519}} {
		key, err := spec.Generate()
		if err != nil || !spec.Fits(key.Public) {
			t.Fatalf("%v: %v", spec, err)
		}
		for _, format := range []string{PKCS8, UsualFormat(spec.Type)} {
			file, _ := key.Encode(format, "words")
			if read, err := ParsePrivate(file, "words"); err != nil || !read.Equal(key.Public) || read.Format != format {
				t.Errorf("%v as %s: %v", spec, format, err)
			}
			for _, wrong := range []string{"", "other words"} {
				if _, err := ParsePrivate(file, wrong); !errors.Is(err, ErrPassphrase) {
					t.Errorf("%v as %s, with the passphrase %q: %v", spec, format, wrong, err)
				}
			}
		}
		signer, _ := key.Signer("sha384")
		written, _ := signer.Sign(der.Small(1))
		signed, _ := der.Parse(written)
		if err := key.Verify(signed); err != nil {
			t.Errorf("%v: %v", spec, err)
		}
		if signed.Items[0].Raw = der.Small(2); !errors.Is(key.Verify(signed), ErrSignature) {
			t.Errorf("%v: a signature fits other content", spec)
		}
	}
}

func TestAKeyThatWeCannotUseIsNotCalledBroken(t *testing.T) {
	ed448 := der.Seq(der.Small(0), der.Seq(der.OID("1.3.101.113")), der.Octets(der.Octets(make([]byte, 57))))
	binaryCurve := der.Seq(der.Small(1), der.Octets([]byte{1}), der.Make(der.Nested, der.OID("1.3.132.0.16")))
	singleDES := der.Seq(der.Seq(der.OID("1.2.840.113549.1.5.3")), der.Octets(make([]byte, 8)))
	for _, c := range []struct {
		label      string
		data       []byte
		passphrase string
	}{{labelPKCS8, ed448, ""}, {"EC PRIVATE KEY", binaryCurve, ""}, {labelEncrypted, singleDES, "words"}} {
		if _, err := ParsePrivate(der.PEM(c.label, c.data), c.passphrase); !errors.Is(err, errors.ErrUnsupported) {
			t.Errorf("%s: %v", c.label, err)
		}
	}
}

func TestSafePrime(t *testing.T) {
	const bits = 260
	p, err := SafePrime(bits, func() error { return nil })
	if err != nil || p.BitLen() != bits || !p.ProbablyPrime(20) || !new(big.Int).Rsh(p, 1).ProbablyPrime(20) || new(big.Int).Mod(p, big.NewInt(24)).Int64() != 23 {
		t.Errorf("got %v, %v", p, err)
	}
	if _, err := SafePrime(4096, func() error { return errors.ErrUnsupported }); err == nil {
		t.Error("the search did not stop")
	}
}

func TestTheSieveStrikesWhatHasASmallFactor(t *testing.T) {
	const start = 24*1000 + 23
	for i, struck := range sieve(big.NewInt(start), []int64{5, 7, 101})[:500] {
		p := start + 24*i
		if want := p%5 < 2 || p%7 < 2 || p%101 < 2; struck != want {
			t.Fatalf("%d is struck: %v", p, struck)
		}
	}
}
