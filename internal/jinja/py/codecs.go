package py

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/wasible/wasible/internal/pyliteral"
	"github.com/wasible/wasible/sdk/value"
)

var codecNames = strings.NewReplacer("-", "", "_", "")

func codec(a *Args) string { return codecNames.Replace(strings.ToLower(a.String(0))) }

// singleByteLimits gives the first character that each one-byte codec lacks.
var singleByteLimits = map[string]rune{"ascii": 0x80, "usascii": 0x80, "latin1": 0x100, "iso88591": 0x100}

func unsupportedCodec(a *Args) error { return fmt.Errorf("unsupported encoding: %s", a.String(0)) }

func encode(s string, a *Args) (Value, error) {
	var out value.Bytes
	switch name := codec(a); name {
	case "utf8":
		return value.Bytes(s), nil
	case "utf16", "utf16le", "utf16be":
		var order binary.AppendByteOrder = binary.LittleEndian
		if strings.HasSuffix(name, "be") {
			order = binary.BigEndian
		}
		if name == "utf16" {
			s = "\ufeff" + s
		}
		for _, unit := range utf16.Encode([]rune(s)) {
			out = order.AppendUint16(out, unit)
		}
		return out, nil
	}
	limit, ok := singleByteLimits[codec(a)]
	if !ok {
		return nil, unsupportedCodec(a)
	}
	for i, c := range []rune(s) {
		switch handler := a.String(1); {
		case c < limit:
			out = append(out, byte(c))
		case handler == "replace":
			out = append(out, '?')
		case handler == "backslashreplace":
			out = append(out, asciiEscape(string(c))...)
		case handler == "xmlcharrefreplace":
			out = fmt.Appendf(out, "&#%d;", c)
		case handler != "ignore":
			return nil, fmt.Errorf("'%s' codec can't encode character '%s' in position %d: ordinal not in range(%d)",
				a.String(0), asciiEscape(string(c)), i, limit)
		}
	}
	return out, nil
}

func decode(b value.Bytes, a *Args) (Value, error) {
	name := codec(a)
	if name == "unicodeescape" {
		return pyliteral.Unescape(latin1(b))
	}
	limit, singleByte := singleByteLimits[name]
	if !singleByte && name != "utf8" {
		return nil, unsupportedCodec(a)
	}
	var out strings.Builder
	for i := 0; i < len(b); {
		c, size := utf8.DecodeRune(b[i:])
		valid := c != utf8.RuneError || size > 1
		if singleByte {
			c, size, valid = rune(b[i]), 1, rune(b[i]) < limit
		}
		switch handler := a.String(1); {
		case valid:
			out.WriteRune(c)
		case handler == "replace":
			out.WriteRune(utf8.RuneError)
		case handler != "ignore":
			return nil, fmt.Errorf("'%s' codec can't decode byte %#x in position %d", a.String(0), b[i], i)
		}
		i += size
	}
	return out.String(), nil
}

func latin1(b []byte) string {
	runes := make([]rune, len(b))
	for i, c := range b {
		runes[i] = rune(c)
	}
	return string(runes)
}

// asciiEscape writes what is not ASCII as Python's escapes.
func asciiEscape(s string) string {
	var out []byte
	for _, c := range s {
		switch {
		case c < utf8.RuneSelf:
			out = append(out, byte(c))
		case c <= 0xff:
			out = fmt.Appendf(out, `\x%02x`, c)
		case c <= 0xffff:
			out = fmt.Appendf(out, `\u%04x`, c)
		default:
			out = fmt.Appendf(out, `\U%08x`, c)
		}
	}
	return string(out)
}

var bytesMethods = methods[value.Bytes]{
	"decode": def("encoding='utf-8', errors='strict'", decode),
	"hex":    def("", func(b value.Bytes, _ *Args) (Value, error) { return hex.EncodeToString(b), nil }),
}
