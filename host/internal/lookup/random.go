package lookup

import (
	"cmp"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/wasible/wasible/internal/pyrandom"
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

// characterClass is a kind of character that random_string may use, with the option that asks for at least so many.
type characterClass struct{ least, chars string }

// classesOf gives what random_string picks from. Both orders are Ansible's, on which seeded text depends.
func classesOf(o *options) (available string, classes []characterClass) {
	if all := o.text("override_all", ""); all != "" {
		return all, nil
	}
	var similar string
	if o.flag("ignore_similar_chars", false) {
		similar = o.text("similar_chars", "il1LoO0")
	}
	class := func(include, least, chars, override string) characterClass {
		chars = cmp.Or(override, string(slices.DeleteFunc([]rune(chars), func(r rune) bool { return strings.ContainsRune(similar, r) })))
		if o.flag(include, true) {
			available += chars
		}
		return characterClass{least, chars}
	}
	upper, lower := class("upper", "min_upper", asciiUpper, ""), class("lower", "min_lower", asciiLower, "")
	numbers, special := class("numbers", "min_numeric", digits, ""), class("special", "min_special", punctuation, o.text("override_special", ""))
	return available, []characterClass{numbers, lower, upper, special}
}

func randomString(c Context, _ []value.Value, given *value.Dict) ([]value.Value, error) {
	o := readOptions("random_string", given)
	index := secureIndex
	if o.has("seed") {
		index = pyrandom.FromText(o.text("seed", "")).Below
	}
	var picked []rune
	available, classes := classesOf(o)
	for _, class := range classes {
		least := o.integer(class.least, 0)
		if err := canPick(class.chars, least); err != nil {
			return nil, err
		}
		picked = append(picked, pick([]rune(class.chars), least, index)...)
	}
	remaining := o.integer("length", 8) - int64(len(picked))
	if err := cmp.Or(o.err, canPick(available, remaining)); err != nil {
		return nil, err
	}
	picked = append(picked, pick([]rune(available), remaining, index)...)
	if !o.has("seed") { // Ansible leaves seeded text in the order of picking
		for i := range picked {
			j := secureIndex(i + 1)
			picked[i], picked[j] = picked[j], picked[i]
		}
	}
	text := string(picked)
	if o.flag("base64", false) {
		text = base64.StdEncoding.EncodeToString([]byte(text))
	}
	c.Secret(text)
	return []value.Value{text}, nil
}
