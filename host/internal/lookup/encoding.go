package lookup

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"github.com/wasible/wasible/internal/pycodec"
)

// Encode is Python's text.encode(name). Without a name it gives UTF-8.
func Encode(text, name string) ([]byte, error) {
	codec, err := pycodec.Named(cmp.Or(name, "utf-8"))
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
	codec, err := pycodec.Named(encoding)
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
