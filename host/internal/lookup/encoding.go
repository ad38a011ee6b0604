package lookup

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
)

// pythonSpellings turns Python's names for encodings into the registered ones.
var pythonSpellings = strings.NewReplacer(
	"utf-8-sig", "utf-8", "utf8", "utf-8", "utf16", "utf-16", "utf-16-", "utf-16",
	"iso8859", "iso-8859", "latin-", "latin", "cp125", "windows-125", "us-ascii", "us-ascii", "ascii", "us-ascii",
)

func codecNamed(name string) (encoding.Encoding, error) {
	registered := pythonSpellings.Replace(strings.ToLower(strings.ReplaceAll(name, "_", "-")))
	if registered == "utf-16" { // Python writes it little-endian
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), nil
	}
	codec, err := ianaindex.IANA.Encoding(registered)
	if err != nil || codec == nil {
		return nil, fmt.Errorf("unknown encoding: %s", name)
	}
	return codec, nil
}

// Encode is Python's text.encode(name). Without a name it gives UTF-8.
func Encode(text, name string) ([]byte, error) {
	codec, err := codecNamed(cmp.Or(name, "utf-8"))
	if err != nil {
		return nil, err
	}
	if strings.HasSuffix(strings.ToLower(name), "sig") {
		text = "\ufeff" + text
	}
	if codec == unicode.UTF8 {
		return []byte(text), nil
	}
	data, err := codec.NewEncoder().Bytes([]byte(text))
	if err != nil {
		return nil, fmt.Errorf("the text has a character that %s cannot encode", name)
	}
	return data, nil
}

// readTable reads an ini or csv file as text, without a byte order mark.
func readTable(c Context, name, encoding string) (string, error) {
	path, err := c.SearchPath().Find("files", name)
	if err != nil {
		return "", fmt.Errorf("No such file or directory: '%s'%s", name, searched(err))
	}
	data, err := c.ReadFile(path)
	if err != nil {
		return "", err
	}
	codec, err := codecNamed(encoding)
	if err != nil {
		return "", err
	}
	if codec != unicode.UTF8 {
		data, err = codec.NewDecoder().Bytes(data)
	} else if !utf8.Valid(data) {
		err = fmt.Errorf("%s is not UTF-8: set the encoding option", path)
	}
	return strings.TrimPrefix(string(data), "\ufeff"), err
}
