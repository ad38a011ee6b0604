package lookup

import (
	"cmp"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"math/big"

	"github.com/wasible/wasible/sdk/value"
)

const (
	asciiLower   = "abcdefghijklmnopqrstuvwxyz"
	asciiUpper   = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	asciiLetters = asciiLower + asciiUpper
	digits       = "0123456789"
	punctuation  = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"
	whitespace   = " \t\n\r\v\f"
)

// characterSets are those of Python's string module.
var characterSets = map[string]string{
	"ascii_letters": asciiLetters, "ascii_lowercase": asciiLower, "ascii_uppercase": asciiUpper,
	"digits": digits, "hexdigits": digits + "abcdefABCDEF", "octdigits": "01234567",
	"punctuation": punctuation, "whitespace": whitespace,
	"printable": digits + asciiLetters + punctuation + whitespace,
}

func secureIndex(n int) int {
	i, _ := rand.Int(rand.Reader, big.NewInt(int64(n))) // the system's reader never fails
	return int(i.Int64())
}

func canPick(chars string, count int64) error {
	if count > maxItems {
		return fmt.Errorf("a random string cannot be longer than %d characters", maxItems)
	}
	if chars == "" && count > 0 {
		return errors.New("Available characters cannot be None, please change constraints")
	}
	return nil
}

func pick(chars []rune, count int64, index func(n int) int) []rune {
	picked := make([]rune, max(count, 0))
	for i := range picked {
		picked[i] = chars[index(len(chars))]
	}
	return picked
}

func randomString(c Context, _ []value.Value, given *value.Dict) ([]value.Value, error) {
	o := readOptions("random_string", given)
	var picked []rune
	available := o.text("override_all", "")
	if available == "" {
		for _, class := range []struct{ include, least, chars string }{
			{"upper", "min_upper", asciiUpper},
			{"lower", "min_lower", asciiLower},
			{"numbers", "min_numeric", digits},
			{"special", "min_special", cmp.Or(o.text("override_special", ""), punctuation)},
		} {
			if o.flag(class.include, true) {
				available += class.chars
			}
			least := o.integer(class.least, 0)
			if err := canPick(class.chars, least); err != nil {
				return nil, err
			}
			picked = append(picked, pick([]rune(class.chars), least, secureIndex)...)
		}
	}
	remaining := o.integer("length", 8) - int64(len(picked))
	if err := cmp.Or(o.err, canPick(available, remaining)); err != nil {
		return nil, err
	}
	picked = append(picked, pick([]rune(available), remaining, secureIndex)...)
	for i := range picked {
		j := secureIndex(i + 1)
		picked[i], picked[j] = picked[j], picked[i]
	}
	text := string(picked)
	if o.flag("base64", false) {
		text = base64.StdEncoding.EncodeToString([]byte(text))
	}
	c.Secret(text)
	return []value.Value{text}, nil
}
