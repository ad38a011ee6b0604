package vault

import (
	"bytes"
	"errors"
	"os"
	"strings"
	"testing"
)

const password = "correct horse"

// The fixtures were written by ansible-vault 2.17.6, with the salt "fixed-salt".
var fixtures = []struct{ file, id, plaintext string }{
	{"testdata/v1.1.vault", DefaultID, "token: sécret\n"},
	{"testdata/v1.2.vault", "prod", "0123456789abcdef"},
}

func read(t testing.TB, file string) []byte {
	t.Helper()
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestOpensAndWritesWhatAnsibleDoes(t *testing.T) {
	keys := &Keyring{Secrets: []Secret{{"prod", "wrong"}, {"other", password}}}
	for _, f := range fixtures {
		data := read(t, f.file)
		savedOnWindows := "\ufeff" + strings.ReplaceAll(string(data), "\n", "\r\n")
		for _, saved := range [][]byte{data, []byte(savedOnWindows)} {
			if got, secret, err := keys.Open(saved); err != nil || string(got) != f.plaintext || secret.ID != f.id {
				t.Errorf("%s opens as %q, %v, %v", f.file, got, secret, err)
			}
		}
		if got, err := Encrypt([]byte(f.plaintext), Secret{f.id, password}, []byte("fixed-salt")); err != nil || !bytes.Equal(got, data) {
			t.Errorf("%s is written as %s, %v", f.file, got, err)
		}
	}
}

func TestSaltIsRandom(t *testing.T) {
	first, _ := Encrypt(nil, Secret{Password: password}, nil)
	second, _ := Encrypt(nil, Secret{Password: password}, nil)
	if got, err := (&Keyring{Secrets: []Secret{{Password: password}}}).Decrypt(first); err != nil || len(got) != 0 || bytes.Equal(first, second) {
		t.Errorf("got %q, %v from\n%s\n%s", got, err, first, second)
	}
}

func TestRefusals(t *testing.T) {
	good := string(read(t, fixtures[1].file))
	right := []Secret{{DefaultID, password}}
	for _, c := range []struct {
		keys       *Keyring
		data, want string
	}{
		{nil, good, ErrNoSecrets.Error()},
		{&Keyring{Secrets: []Secret{{"prod", "wrong"}}}, good, ErrWrongSecret.Error()},
		{&Keyring{Secrets: right, MatchID: true}, good, ErrWrongSecret.Error()},
		{&Keyring{Secrets: right}, good[:len(good)-5] + "3030\n", ErrWrongSecret.Error()},
		{&Keyring{Secrets: right}, good[:len(good)-2], "Odd-length string"},
		{&Keyring{Secrets: right}, good + "zz", "Non-hexadecimal digit"},
		{&Keyring{Secrets: right}, strings.Replace(good, "AES256", "AES", 1), "AES cipher could not be found"},
		{&Keyring{Secrets: right}, "plain", "not vault encrypted"},
	} {
		if _, err := c.keys.Decrypt([]byte(c.data)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

func FuzzDecrypt(f *testing.F) {
	f.Add(read(f, fixtures[0].file))
	f.Fuzz(func(t *testing.T, data []byte) {
		if got, err := (&Keyring{Secrets: []Secret{{Password: "wrong"}}}).Decrypt(data); err == nil || errors.Is(err, ErrNoSecrets) {
			t.Errorf("a wrong password gave %q, %v", got, err)
		}
	})
}
