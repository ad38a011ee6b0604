// Package pycodec finds a text encoding by any of Python's names for it.
package pycodec

import (
	"fmt"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
)

// spellings turns Python's names for encodings into the registered ones.
var spellings = strings.NewReplacer(
	"utf-8-sig", "utf-8", "utf8", "utf-8", "utf16", "utf-16", "utf-16-", "utf-16",
	"iso8859", "iso-8859", "latin-", "latin", "cp125", "windows-125", "us-ascii", "us-ascii", "ascii", "us-ascii",
	"shift-jis", "shift_jis", "sjis", "shift_jis", "gb2312", "gbk",
)

// Named returns an encoding.
func Named(name string) (encoding.Encoding, error) {
	registered := spellings.Replace(strings.ToLower(strings.ReplaceAll(name, "_", "-")))
	if registered == "utf-16" { // Python writes it little-endian
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), nil
	}
	codec, err := ianaindex.IANA.Encoding(registered)
	if err != nil || codec == nil {
		return nil, fmt.Errorf("unknown encoding: %s", name)
	}
	return codec, nil
}
