package edit

import (
	"errors"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// codec turns a file's bytes into UTF-8 and back.
type codec struct {
	name string
	encoding.Encoding
}

func codecFor(name string) (codec, error) {
	c := codec{name: name}
	switch strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(name)) {
	case "utf8", "ascii", "usascii", "utf8sig":
		c.Encoding = encoding.Nop
	case "latin1", "latin", "l1", "iso88591":
		c.Encoding = charmap.ISO8859_1
	case "latin2", "iso88592":
		c.Encoding = charmap.ISO8859_2
	case "latin9", "iso885915":
		c.Encoding = charmap.ISO8859_15
	case "cp1250", "windows1250":
		c.Encoding = charmap.Windows1250
	case "cp1251", "windows1251":
		c.Encoding = charmap.Windows1251
	case "cp1252", "windows1252":
		c.Encoding = charmap.Windows1252
	case "koi8r":
		c.Encoding = charmap.KOI8R
	case "utf16":
		c.Encoding = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case "utf16le":
		c.Encoding = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case "utf16be":
		c.Encoding = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	default:
		return c, errors.New("the encoding " + name + " is not supported")
	}
	return c, nil
}

// decode refuses bytes that would not come back as they are.
func (c codec) decode(data string) (string, error) {
	text, err := c.NewDecoder().String(data)
	if again, _ := c.encode(text); err != nil || again != data && data != "" {
		return "", errors.New("the file is not in the encoding " + c.name + ", or has another byte order")
	}
	return text, nil
}

func (c codec) encode(text string) (string, error) {
	data, err := c.NewEncoder().String(text)
	if err != nil {
		return "", errors.New("the new text cannot be written in the encoding " + c.name)
	}
	return data, nil
}
