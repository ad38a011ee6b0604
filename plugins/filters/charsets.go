package filters

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/wasible/wasible/sdk/value"
)

// charset is one of the encodings that need no table.
type charset struct {
	unit      int  // bytes in a code unit; 0 for UTF-8
	highest   rune // for an encoding of one byte
	bigEndian bool
	marked    bool // it starts with a byte order mark
}

const byteOrderMark = 0xfeff

func findCharset(name string) (charset, error) {
	switch key := strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(name)); key {
	case "utf8":
		return charset{}, nil
	case "ascii", "usascii":
		return charset{unit: 1, highest: 0x7f}, nil
	case "latin1", "iso88591":
		return charset{unit: 1, highest: 0xff}, nil
	case "utf16", "utf16le", "utf16be":
		return charset{unit: 2, bigEndian: key == "utf16be", marked: key == "utf16"}, nil
	case "utf32", "utf32le", "utf32be":
		return charset{unit: 4, bigEndian: key == "utf32be", marked: key == "utf32"}, nil
	}
	return charset{}, errors.New("unknown encoding: " + name + " (wasible has UTF-8, UTF-16, UTF-32, Latin-1 and ASCII)")
}

// shift is the place of a code unit's i-th byte.
func (c charset) shift(i int) int {
	if c.bigEndian {
		i = c.unit - 1 - i
	}
	return 8 * i
}

func encodeText(text, encoding string) (data []byte, err error) {
	c, err := findCharset(encoding)
	if c.unit == 0 {
		return []byte(text), err
	}
	if c.marked {
		text = string(rune(byteOrderMark)) + text
	}
	for _, r := range text {
		units := []rune{r}
		if c.unit == 1 && r > c.highest {
			return nil, errors.New("'" + encoding + "' codec can't encode character " + value.Repr(string(r)))
		} else if c.unit == 2 && r > 0xffff {
			high, low := utf16.EncodeRune(r)
			units = []rune{high, low}
		}
		for _, unit := range units {
			for i := range c.unit {
				data = append(data, byte(unit>>c.shift(i)))
			}
		}
	}
	return data, nil
}

func decodeText(data []byte, encoding string) (string, error) {
	c, err := findCharset(encoding)
	if c.unit == 0 || c.highest == 0x7f {
		return string(data), err
	}
	if len(data)%c.unit != 0 {
		return "", errors.New("'" + encoding + "' codec can't decode the bytes: truncated data")
	}
	if c.marked && bytes.HasPrefix(data, []byte("\x00\x00\xfe\xff")[4-c.unit:]) {
		c.bigEndian = true
	}
	var text []rune
	for unit := range slices.Chunk(data, c.unit) {
		var r rune
		for i, b := range unit {
			r |= rune(b) << c.shift(i)
		}
		if last := len(text) - 1; last >= 0 && utf16.IsSurrogate(text[last]) {
			text[last] = utf16.DecodeRune(text[last], r)
		} else {
			text = append(text, r)
		}
	}
	if c.marked && len(text) > 0 && text[0] == byteOrderMark {
		text = text[1:]
	}
	return string(text), nil
}
