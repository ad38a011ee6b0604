package cli

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/wasible/wasible/host/internal/lock"
)

// The flags with which cosign 3 signs and verifies in each layout, without any service but the registry.
var cosignLayouts = map[string]struct{ sign, verify string }{
	"bundle": {"", "--trusted-root root.json"},
	"tag":    {"--new-bundle-format=false", "--new-bundle-format=false"},
}

const (
	cosignSign   = "sign --yes --use-signing-config=false --tlog-upload=false "
	cosignVerify = "verify --insecure-ignore-tlog "
)

// withCosign makes a project with v.wasm, v2.wasm and the key pairs ann and bob. It returns a registry and a way to run cosign.
func withCosign(t *testing.T) (address string, cosign func(words string, succeeds bool) string) {
	program := needProgram(t, "cosign")
	address = startRegistry(t)
	inPluginProject(t, map[string]string{"root.json": `{"mediaType": "application/vnd.dev.sigstore.trustedroot+json;version=0.1"}`})
	t.Setenv("DOCKER_CONFIG", ".")
	t.Setenv(keyPasswordVariable, "open sesame")
	logIn(t, address)
	packAs(t, "v.wasm", vowelsManifest)
	packAs(t, "v2.wasm", vowelsManifest+"version: '2'")
	// Go sends all but loopback to the proxy, so nothing leaves the machine.
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("cosign asked for %s", r.Host)
		w.WriteHeader(http.StatusForbidden)
	}))
	t.Cleanup(proxy.Close)
	env := []string{"HOME=" + t.TempDir(), "DOCKER_CONFIG=.", "COSIGN_PASSWORD=open sesame", "HTTP_PROXY=" + proxy.URL, "HTTPS_PROXY=" + proxy.URL}
	cosign = func(words string, succeeds bool) string {
		t.Helper()
		cmd := exec.CommandContext(t.Context(), program, strings.Fields(strings.ReplaceAll(words, "oci://", ""))...)
		cmd.Env = env
		output, err := cmd.CombinedOutput()
		if (err == nil) != succeeds {
			t.Fatalf("cosign %s: %v\n%s", words, err, output)
		}
		return string(output)
	}
	cosign("generate-key-pair --output-key-prefix ann", true)
	cosign("generate-key-pair --output-key-prefix bob", true)
	return address, cosign
}

func TestWasibleVerifiesWhatCosignSigns(t *testing.T) {
	address, cosign := withCosign(t)
	for name, layout := range cosignLayouts {
		ref := "oci://" + address + "/" + name + ":1"
		expectRun(t, "wasible plugin push v.wasm "+ref, "", 0, "Pushed")
		expectRun(t, "wasible plugin add --yes --key ann.pub "+ref, "", 1, "has no signature by the key")
		cosign(cosignSign+layout.sign+" --key bob.key "+ref, true)
		expectRun(t, "wasible plugin add --yes --key ann.pub "+ref, "", 1, "has no signature by the key")
		expectUntouched(t)
		cosign(cosignSign+layout.sign+" --key ann.key "+ref, true)
		expectRun(t, "wasible plugin add --yes --key ann.pub "+ref, "", 0, "signed: by the key sha256:")

		// A fresh clone gets what was signed, though the tag has moved.
		expectRun(t, "wasible plugin push --force v2.wasm "+ref, "", 0, "Pushed")
		deleteAll(t, "filter_plugins")
		expectRun(t, "wasible plugin install", "", 0, "restored")
		deleteAll(t, "filter_plugins")
		deleteAll(t, lock.Name)
	}
}

func TestCosignVerifiesWhatWasibleSigns(t *testing.T) {
	address, cosign := withCosign(t)
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		t.Fatal(err)
	}
	putFile(t, "rsa.pem", string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})))
	cosign("import-key-pair --key rsa.pem --output-key-prefix rsa", true)
	ref := "oci://" + address + "/vowels:1"
	for _, file := range []string{"ann.key", "rsa.pem", "ann.key"} {
		expectRun(t, "wasible plugin push v.wasm --key "+file+" "+ref, "", 0, "signed by the key")
	}
	for name, layout := range cosignLayouts {
		claim := map[string]string{"bundle": "cosign/sign/v1", "tag": "cosign container image signature"}[name]
		for _, signer := range []string{"ann", "rsa"} {
			if output := cosign(cosignVerify+layout.verify+" --key "+signer+".pub "+ref, true); strings.Count(output, claim) != 1 {
				t.Errorf("want one signature by %s in the layout %s:\n%s", signer, name, output)
			}
		}
		cosign(cosignVerify+layout.verify+" --key bob.pub "+ref, false)
	}
	expectRun(t, "wasible plugin add --yes --key rsa.pub "+ref, "", 0, "signed: by the key")

	second := "v2.wasm oci://" + address + "/vowels:2"
	expectRun(t, "wasible plugin push --key ann.pub "+second, "", 1, "not a private key")
	t.Setenv(keyPasswordVariable, "guess")
	expectRun(t, "wasible plugin push --key ann.key "+second, "", 1, "the password is wrong")
	if err := os.Unsetenv(keyPasswordVariable); err != nil {
		t.Fatal(err)
	}
	expectRun(t, "wasible plugin push --key ann.key "+second, "", 1, "set COSIGN_PASSWORD")
	expectRun(t, "wasible plugin add --yes oci://"+address+"/vowels:2", "", 1, "not found")
}

func TestThePinnedKeyHolds(t *testing.T) {
	address, _ := withCosign(t)
	const add = "wasible plugin add --yes "
	repository := "oci://" + address + "/vowels"
	packAs(t, "renamed.wasm", strings.Replace(vowelsManifest, "name: vowels", "name: other", 1))
	expectRun(t, "wasible plugin push --key ann.key v.wasm "+repository+":1", "", 0, "Pushed")
	expectRun(t, "wasible plugin push --key bob.key v2.wasm "+repository+":2", "", 0, "Pushed")
	unsigned := expectRun(t, "wasible plugin push renamed.wasm "+repository+":3", "", 0, "Pushed")
	expectRun(t, add+"--key ann.key "+repository+":1", "", 1, "not a public key")
	expectRun(t, add+"--key= "+repository+":1", "", 1, `the key ""`)
	expectRun(t, add+"--key ann.pub v.wasm", "", 1, "only a plugin in a registry")
	expectRun(t, add+"--key ann.pub "+repository+":1", "", 0, "Installed")
	expectRun(t, "wasible plugin list", "", 0, "signed: by the key")
	before, pinned := contentOf(t, lock.Name), pinnedPlugin(t, "vowels")
	for _, source := range []string{repository + ":2", repository + ":3", "v2.wasm"} {
		expectRun(t, add+source, "", 1, "pins a key for it")
	}
	expectRun(t, add+pinned.File, "", 0, "signed: by the key")
	if contentOf(t, lock.Name) != before {
		t.Errorf("the lock has become:\n%s", contentOf(t, lock.Name))
	}

	// A lock that was edited to name other bytes gets none that the key has not signed.
	deleteAll(t, "filter_plugins")
	edited := strings.Replace(before, pinned.Digest, lock.Digest([]byte(contentOf(t, "renamed.wasm"))), 1)
	putFile(t, lock.Name, edited)
	expectRun(t, "wasible plugin install", "", 1, "has changed")
	putFile(t, lock.Name, strings.Replace(edited, pinned.Artifact, strings.TrimSpace(unsigned[strings.LastIndex(unsigned, "sha256:"):]), 1))
	expectRun(t, "wasible plugin install", "", 1, "has no signature by the key")

	putFile(t, lock.Name, before)
	expectRun(t, add+"--key bob.pub "+repository+":2", "", 0, "[!] The key that wasible.lock pins for it no longer counts")
	expectRun(t, add+"--unsigned v.wasm", "", 0, "no longer counts")
	expectParts(t, contentOf(t, lock.Name), "not: key:", "not: artifact:")
}
