package extra

import (
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/GehirnInc/crypt"
	"github.com/GehirnInc/crypt/apr1_crypt"
	"github.com/GehirnInc/crypt/md5_crypt"
	"github.com/GehirnInc/crypt/sha256_crypt"
	"github.com/GehirnInc/crypt/sha512_crypt"
	"golang.org/x/crypto/blowfish" //nolint:staticcheck // bcrypt is defined on it

	"github.com/wasible/wasible/plugins/filters/internal/define"
	"github.com/wasible/wasible/sdk/value"
)

const (
	saltAlphabet   = "./0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	bcryptAlphabet = "./ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"
	implicitRounds = 5000 // SHA-crypt leaves this count out of its text
	maxRounds      = 100_000_000
	maxPassword    = 4096
)

var errNoRounds = errors.New("Could not hash the secret: this algorithm takes no rounds")

// scheme is a kind of password hash, with passlib's defaults.
type scheme struct {
	prefix   string
	saltSize int
	rounds   int // 0 if there is no choice
	crypter  func() crypt.Crypter
}

func passwordHash(a *define.Args) (value.Value, error) {
	password := secretText(a, "password", "secret must be unicode or bytes, not ")
	if len(password) > maxPassword || strings.Contains(password, "\x00") {
		return nil, fmt.Errorf("Could not hash the secret: it must have at most %d bytes, and no NULL byte", maxPassword)
	}
	switch name := a.Text("hashtype"); name {
	case "md5", "md5_crypt":
		return unixCrypt(a, password, scheme{"$1$", 8, 0, md5_crypt.New})
	case "apr_md5_crypt":
		return unixCrypt(a, password, scheme{"$apr1$", 8, 0, apr1_crypt.New})
	case "sha256", "sha256_crypt":
		return unixCrypt(a, password, scheme{"$5$", 16, 535000, sha256_crypt.New})
	case "sha512", "sha512_crypt":
		return unixCrypt(a, password, scheme{"$6$", 16, 656000, sha512_crypt.New})
	case "blowfish", "bcrypt":
		return bcrypt(a, password)
	case "msdcc", "msdcc2", "postgres_md5", "oracle10", "htdigest", "cisco_pix", "cisco_asa":
		return nil, errors.New(name + " is not in the list of supported passlib algorithms: md5, blowfish, sha256, sha512")
	default:
		if s, known := digestSchemes[name]; known {
			return s.generate(a, password)
		}
		return nil, errors.New("wasible does not support the '" + name + "' algorithm; it has md5, apr_md5_crypt, blowfish, sha256, sha512, " +
			strings.Join(slices.Sorted(maps.Keys(digestSchemes)), ", "))
	}
}

func intOption(a *define.Args, name string, fallback, low, high int) int {
	if !a.Bool(name) {
		return fallback
	}
	n, err := strconv.Atoi(a.Text(name))
	if err != nil || n < low || n > high {
		a.Fail(fmt.Errorf("Could not hash the secret: %s must be an integer from %d to %d", name, low, high))
		return low
	}
	return n
}

// saltOf returns the salt that was given, or a random one.
func saltOf(a *define.Args, shortest, longest int) string {
	salt := make([]byte, intOption(a, "salt_size", longest, shortest, longest))
	_, _ = rand.Read(salt) // documented never to fail
	for i, b := range salt {
		salt[i] = saltAlphabet[int(b)%len(saltAlphabet)]
	}
	if !a.Bool("salt") {
		return string(salt)
	}
	given := a.Text("salt")
	if len(given) < shortest || len(given) > longest || strings.Trim(given, saltAlphabet) != "" {
		a.Fail(fmt.Errorf("Could not hash the secret: invalid salt; it takes %d to %d letters, digits, dots and slashes", shortest, longest))
		return string(salt)
	}
	return given
}

func unixCrypt(a *define.Args, password string, s scheme) (value.Value, error) {
	setting := s.prefix
	if s.rounds > 0 {
		if rounds := intOption(a, "rounds", s.rounds, 1000, maxRounds); rounds != implicitRounds {
			setting += "rounds=" + strconv.Itoa(rounds) + "$"
		}
	} else if a.Bool("rounds") {
		return nil, errNoRounds
	}
	return s.crypter().Generate([]byte(password), []byte(setting+saltOf(a, 1, s.saltSize)))
}

// bcrypt is written out because x/crypto's takes no salt.
func bcrypt(a *define.Args, password string) (value.Value, error) {
	ident, cost := "2b", intOption(a, "rounds", 12, 4, 20)
	if a.Bool("ident") {
		ident = strings.Trim(a.Text("ident"), "$")
	}
	if ident != "2a" && ident != "2b" && ident != "2y" {
		return nil, errors.New("Could not hash the secret: ident must be 2a, 2b or 2y")
	}
	encoding := base64.NewEncoding(bcryptAlphabet).WithPadding(base64.NoPadding)
	salt, err := encoding.DecodeString(saltOf(a, 22, 22))
	if err != nil {
		return nil, err
	}
	key := []byte(password + "\x00")
	cipher, err := blowfish.NewSaltedCipher(key, salt)
	if err != nil {
		return nil, err
	}
	for range 1 << cost {
		blowfish.ExpandKey(key, cipher)
		blowfish.ExpandKey(salt, cipher)
	}
	text := []byte("OrpheanBeholderScryDoubt")
	for block := range slices.Chunk(text, blowfish.BlockSize) {
		for range 64 {
			cipher.Encrypt(block, block)
		}
	}
	return fmt.Sprintf("$%s$%02d$%s%s", ident, cost, encoding.EncodeToString(salt), encoding.EncodeToString(text[:23])), nil
}
