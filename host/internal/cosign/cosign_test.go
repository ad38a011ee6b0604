package cosign

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"strings"
	"testing"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func keyFile(curve elliptic.Curve) []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(must(ecdsa.GenerateKey(curve, rand.Reader))))})
}

func TestASignatureHoldsForOneKeyAndDigest(t *testing.T) {
	key, other := must(ParsePrivateKey(keyFile(elliptic.P256()), nil)), must(ParsePrivateKey(keyFile(elliptic.P256()), nil))
	public := must(DecodePublicKey(key.Public.Encode()))
	simple, annotations, err := key.SignSimple("r", "sha256:aa")
	if err != nil {
		t.Fatal(err)
	}
	bundled, _, err := key.SignBundle("sha256:aa")
	if err != nil {
		t.Fatal(err)
	}
	rewritten := func(from, to string, signAgain bool) []byte {
		var b bundle
		if err := json.Unmarshal(bundled, &b); err != nil {
			t.Fatal(err)
		}
		b.Envelope.Payload = bytes.ReplaceAll(b.Envelope.Payload, []byte(from), []byte(to))
		if signAgain {
			b.Envelope.Signatures[0].Sig = must(key.sign(b.Envelope.message()))
		}
		return must(json.Marshal(b))
	}
	if !public.SignedSimple(simple, annotations, "sha256:aa") || !public.SignedBundle(bundled, "sha256:aa") {
		t.Error("a good signature does not count")
	}
	for name, counts := range map[string]bool{
		"simple, other key":    other.Public.SignedSimple(simple, annotations, "sha256:aa"),
		"simple, other digest": public.SignedSimple(simple, annotations, "sha256:bb"),
		"simple, rewritten":    public.SignedSimple(bytes.ReplaceAll(simple, []byte(":aa"), []byte(":bb")), annotations, "sha256:bb"),
		"simple, no signature": public.SignedSimple(simple, nil, "sha256:aa"),
		"bundle, other key":    other.Public.SignedBundle(bundled, "sha256:aa"),
		"bundle, other digest": public.SignedBundle(bundled, "sha256:bb"),
		"bundle, rewritten":    public.SignedBundle(rewritten(`"aa"`, `"bb"`, false), "sha256:bb"),
		"bundle, attestation":  public.SignedBundle(rewritten(signPredicate, "report", true), "sha256:aa"),
		"bundle, empty":        public.SignedBundle([]byte("{}"), "sha256:aa"),
	} {
		if counts {
			t.Errorf("%s: it counts", name)
		}
	}
}

func TestBadPrivateKeys(t *testing.T) {
	costly := `{"kdf": {"name": "scrypt", "params": {"N": 1073741824, "r": 8, "p": 1}}, "cipher": {"name": "nacl/secretbox", "nonce": "` +
		strings.Repeat("A", 32) + `"}}`
	for want, text := range map[string][]byte{
		"not a private key": []byte("words"),
		"must be ECDSA":     keyFile(elliptic.P224()),
		"it is damaged":     pem.EncodeToMemory(&pem.Block{Type: "ENCRYPTED SIGSTORE PRIVATE KEY", Bytes: []byte(costly)}),
	} {
		if _, err := ParsePrivateKey(text, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
