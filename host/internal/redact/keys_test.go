package redact

import (
	"strings"
	"testing"

	"github.com/wasible/wasible/sdk/value"
)

const (
	keyData = "MC4CAQAwBQYDK2VwBCIEIGNvdW50IHRoZSBzaGVlcCwgbm90IHRoZSBrZXlzLi4u"
	keyText = "-----BEGIN PRIVATE KEY-----\n" + keyData + "\nZW5k\n-----END PRIVATE KEY-----\n"
)

func TestAPrivateKeyIsMaskedUnasked(t *testing.T) {
	var s Set
	for text, want := range map[string]string{
		keyText:                                   "-----BEGIN PRIVATE KEY-----\n#\n#\n-----END PRIVATE KEY-----\n",
		strings.ReplaceAll(keyText, "\n", `\n`):   `-----BEGIN PRIVATE KEY-----\#-----END PRIVATE KEY-----\n`,
		strings.ReplaceAll(keyText, "\n", "\n  "): "-----BEGIN PRIVATE KEY-----\n  #\n#\n  -----END PRIVATE KEY-----\n  ",
		keyText[:80]:                              "-----BEGIN PRIVATE KEY-----\n#",
		"-----BEGIN EC PRIVATE KEY-----\nDEK-Info: AES-256-CBC,00\n\n" + keyData: "-----BEGIN EC PRIVATE KEY-----\nDEK-Info: AES-256-CBC,00\n\n#",
		strings.ReplaceAll(keyText, "PRIVATE", "PUBLIC"):                         strings.ReplaceAll(keyText, "PRIVATE", "PUBLIC"),
		"-----BEGIN PRIVATE KEY----- is how it starts":                           "-----BEGIN PRIVATE KEY----- is how it starts",
	} {
		if got := starless(s.Text(text)); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestKeysInAResultAreLearned(t *testing.T) {
	var s Set
	const prime, archive = "170141183460469231731687303715884105727", "MIIDqz81AgEDMIIC"
	s.addReturned(value.NewDict("stdout", keyText, "private_data", value.NewDict("p", prime), "pkcs12", archive, "privatekey", "pki/ca2.key"))
	if got := starless(s.Text(strings.Join([]string{keyData, prime, archive, "pki/ca2.key"}, " "))); got != "# # # pki/ca2.key" {
		t.Errorf("got %q", got)
	}
}
