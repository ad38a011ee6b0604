package lookup

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wasible/wasible/sdk/value"
)

var errNoSearchKey = errors.New("Search key is required but was not found")

func csvfile(c Context, terms []value.Value, given *value.Dict) ([]value.Value, error) {
	if len(terms) == 0 {
		return nil, errNoSearchKey
	}
	o := readOptions("csvfile", given)
	return eachText(terms, func(term string) ([]value.Value, error) {
		key, inline, err := inlineOptions(term)
		if err != nil {
			return nil, err
		} else if key == "" {
			return nil, errNoSearchKey
		}
		for _, name := range inline.Keys() {
			if !slices.Contains([]value.Value{"col", "default", "delimiter", "encoding", "file", "keycol"}, name) {
				return nil, fmt.Errorf("%s is not a valid option", name)
			}
		}
		o.given.Update(inline)
		found, err := findCell(c, key, o)
		if err != nil {
			return nil, fmt.Errorf("csvfile: %w", err)
		}
		return spread(found), nil
	})
}

func findCell(c Context, key string, o *options) (value.Value, error) {
	delimiter := []rune(o.text("delimiter", "TAB"))
	if string(delimiter) == "TAB" {
		delimiter = []rune{'\t'}
	} else if len(delimiter) != 1 {
		return nil, errors.New(`"delimiter" must be a 1-character string`)
	}
	text, err := readTable(c, o.text("file", "ansible.csv"), o.text("encoding", "utf-8"))
	if err != nil {
		return nil, err
	}
	for text != "" {
		var row []string
		row, text = nextRow(text, delimiter[0])
		if len(row) == 0 {
			continue
		}
		if rowKey, err := cell(row, o, "keycol", 0); err != nil {
			return nil, err
		} else if rowKey == key {
			return cell(row, o, "col", 1)
		}
	}
	return o.given.At("default"), nil
}

func cell(row []string, o *options, option string, fallback int64) (string, error) {
	i := int(o.integer(option, fallback))
	if i < 0 {
		i += len(row)
	}
	if i < 0 || i >= len(row) {
		return "", errors.New("list index out of range")
	}
	return row[i], o.err
}

// nextRow reads as Python's csv module does. Unlike encoding/csv, that lets
// text follow a closing quote, and takes any delimiter.
func nextRow(text string, delimiter rune) (row []string, rest string) {
	var field strings.Builder
	quoted, atStart, afterQuote := false, true, false
	for i, r := range text {
		switch {
		case r == '"' && (quoted || atStart || afterQuote):
			if afterQuote {
				field.WriteRune(r)
			}
			quoted, atStart, afterQuote = !quoted, false, quoted
			continue
		case quoted:
			field.WriteRune(r)
		case r == delimiter:
			row = append(row, field.String())
			field.Reset()
		case (r == '\n' || r == '\r') && i == 0:
			return nil, text[1:]
		case r == '\n' || r == '\r':
			return append(row, field.String()), text[i+1:]
		default:
			field.WriteRune(r)
		}
		atStart, afterQuote = !quoted && r == delimiter, false
	}
	return append(row, field.String()), ""
}
