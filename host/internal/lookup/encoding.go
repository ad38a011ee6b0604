package lookup

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
)

// pythonSpellings turns Python's names for encodings into the registered ones.
var pythonSpellings = strings.NewReplacer(
	"utf-8-sig", "utf-8", "utf8", "utf-8", "utf16", "utf-16", "utf-16-", "utf-16",
	"iso8859", "iso-8859", "latin-", "latin", "cp125", "windows-125", "us-ascii", "us-ascii", "ascii", "us-ascii",
)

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
	codec, err := ianaindex.IANA.Encoding(pythonSpellings.Replace(strings.ToLower(strings.ReplaceAll(encoding, "_", "-"))))
	if err != nil || codec == nil {
		return "", fmt.Errorf("unknown encoding: %s", encoding)
	}
	if codec != unicode.UTF8 {
		data, err = codec.NewDecoder().Bytes(data)
	} else if !utf8.Valid(data) {
		err = fmt.Errorf("%s is not UTF-8: set the encoding option", path)
	}
	return strings.TrimPrefix(string(data), "\ufeff"), err
}
