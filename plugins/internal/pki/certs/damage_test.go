package certs_test

import (
	"bytes"
	"encoding/pem"
	"os"
	"testing"

	"github.com/wasible/wasible/plugins/internal/pki/certs"
	"github.com/wasible/wasible/plugins/internal/pki/keys"
)

const fixtures = "../../../../test/conformance/collections/crypto-left-alone/by-ansible/"

// A host's files may hold anything, and a broken one is to be replaced, so none may crash a parser.
func TestDamagedFilesCrashNothing(t *testing.T) {
	for _, name := range []string{"web.crt", "web.csr", "ca.crl", "rsa.key", "rsa.PEM", "id_ed25519"} {
		text, err := os.ReadFile(fixtures + name)
		if err != nil {
			t.Fatal(err)
		}
		block, _ := pem.Decode(text)
		if !useAsAnything(text) {
			t.Errorf("%s cannot be read", name)
		}
		for at, old := range block.Bytes {
			damaged := bytes.Clone(block.Bytes)
			damaged[at] = []byte{0, old ^ 0x20, old + 1}[at%3]
			useAsAnything(pem.EncodeToMemory(&pem.Block{Type: block.Type, Bytes: damaged}))
		}
	}
}

func useAsAnything(text []byte) (ok bool) {
	if certificate, err := certs.ParseCertificate(text); err == nil {
		_, err = certificate.Describe(certs.View{Encoding: certs.Unicode})
		return err == nil
	}
	if request, err := certs.ParseRequest(text); err == nil {
		_, err = request.Describe(certs.View{})
		return err == nil && request.Serves(request, true)
	}
	if list, err := certs.ParseRevocationList(text); err == nil {
		_, err = list.Describe(certs.View{})
		return err == nil
	}
	if key, err := keys.ParsePublic(text); err == nil {
		return key.Numbers().Len() > 0
	}
	if key, err := keys.ParseSSH(text, ""); err == nil {
		key.Public.Kind()
		_, err = key.WithComment("new")
		return err == nil
	}
	return false
}
