package extra

import (
	"crypto/md5"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"fmt"
	"hash"

	"github.com/wasible/wasible/plugins/filters/internal/define"
	"github.com/wasible/wasible/sdk/value"
)

// digestScheme is a kind of password hash whose salt is any bytes, with passlib's defaults.
type digestScheme struct {
	label    string
	hash     func() hash.Hash
	saltSize int
	rounds   int // 0 for LDAP's single digest
}

var digestSchemes = map[string]digestScheme{
	"pbkdf2_sha1":        {"pbkdf2", sha1.New, 16, 131000},
	"pbkdf2_sha256":      {"pbkdf2-sha256", sha256.New, 16, 29000},
	"pbkdf2_sha512":      {"pbkdf2-sha512", sha512.New, 16, 25000},
	"grub_pbkdf2_sha512": {grubLabel, sha512.New, 64, 25000},
	"ldap_salted_md5":    {"SMD5", md5.New, 4, 0},
	"ldap_salted_sha1":   {"SSHA", sha1.New, 4, 0},
	"ldap_salted_sha256": {"SSHA256", sha256.New, 8, 0},
	"ldap_salted_sha512": {"SSHA512", sha512.New, 8, 0},
}

const grubLabel = "grub.pbkdf2.sha512"

func (s digestScheme) generate(a *define.Args, password string) (value.Value, error) {
	if s.rounds == 0 {
		return s.ldap(a, password)
	}
	salt, rounds := s.salt(a, 1, 1024), intOption(a, "rounds", s.rounds, 1, maxRounds)
	key, err := pbkdf2.Key(s.hash, password, salt, rounds, s.hash().Size())
	if s.label == grubLabel {
		return fmt.Sprintf("%s.%d.%X.%X", s.label, rounds, salt, key), err
	}
	encoding := base64.NewEncoding(bcryptAlphabet[2:] + "./").WithPadding(base64.NoPadding)
	return fmt.Sprintf("$%s$%d$%s$%s", s.label, rounds, encoding.EncodeToString(salt), encoding.EncodeToString(key)), err
}

func (s digestScheme) ldap(a *define.Args, password string) (value.Value, error) {
	if a.Bool("rounds") {
		return nil, errNoRounds
	}
	salt, digest := s.salt(a, 4, 16), s.hash()
	digest.Write(append([]byte(password), salt...))
	return "{" + s.label + "}" + base64.StdEncoding.EncodeToString(append(digest.Sum(nil), salt...)), nil
}

// salt returns the one that was given, or a random one.
func (s digestScheme) salt(a *define.Args, shortest, longest int) []byte {
	if !a.Bool("salt") {
		salt := make([]byte, intOption(a, "salt_size", s.saltSize, shortest, longest))
		_, _ = rand.Read(salt) // documented never to fail
		return salt
	}
	salt := []byte(a.Text("salt"))
	if len(salt) < shortest || len(salt) > longest {
		a.Fail(fmt.Errorf("Could not hash the secret: invalid salt; it takes %d to %d bytes", shortest, longest))
	}
	return salt
}
