// Package pyjson reads and writes JSON as Python's json module does.
package pyjson

import (
	"errors"
	"math"
	"math/big"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/wasible/wasible/sdk/value"
)

// Options are the keywords of json.dumps. The zero value has Python's defaults.
type Options struct {
	Indent    string // the text for one level; "" keeps everything on one line
	Multiline bool   // break lines even if Indent is empty, as indent=0 does
	SortKeys  bool
	Unicode   bool // ensure_ascii=False
	SkipKeys  bool
	NoNaN     bool // allow_nan=False
	// Separators are those between items and after keys, or nil.
	Separators *[2]string
	// Default replaces a value that JSON has no form for. Without it, dates are
	// written in ISO form and bytes as text, as Ansible writes them.
	Default func(value.Value) (value.Value, error)
}

// Dumps is json.dumps.
func Dumps(v value.Value, options Options) (string, error) {
	w := writer{Options: options, itemSep: ", ", keySep: ": "}
	if w.Indent != "" || w.Multiline {
		w.Multiline, w.itemSep = true, ","
	}
	if w.Separators != nil {
		w.itemSep, w.keySep = w.Separators[0], w.Separators[1]
	}
	if err := w.write(v, 0); err != nil {
		return "", err
	}
	return w.out.String(), nil
}

type writer struct {
	Options
	itemSep, keySep string
	out             strings.Builder
}

func (w *writer) write(v value.Value, depth int) error {
	if depth > MaxDepth {
		return errTooDeep
	}
	switch v := v.(type) {
	case nil, bool, int64, *big.Int, float64:
		text, err := w.scalar(v)
		w.out.WriteString(text)
		return err
	case string, value.Text:
		w.quote(value.Str(v))
		return nil
	case *value.List:
		return w.array(v.Items, depth)
	case value.Tuple:
		return w.array(v, depth)
	case *value.Dict:
		return w.object(v, depth)
	}
	plain, err := w.substitute(v)
	if err != nil {
		return err
	}
	return w.write(plain, depth)
}

func (w *writer) substitute(v value.Value) (value.Value, error) {
	if lazy, ok := v.(value.Mapping); ok {
		return value.Materialize(lazy)
	}
	if w.Default != nil {
		return w.Default(v)
	}
	switch v := v.(type) {
	case value.Time:
		return v.ISO("T"), nil
	case value.Bytes:
		return string(v), nil
	case value.Undefined:
		return nil, v
	}
	return nil, errors.New("Object of type " + value.TypeName(v) + " is not JSON serializable")
}

func (w *writer) scalar(v value.Value) (string, error) {
	switch v := v.(type) {
	case nil:
		return "null", nil
	case bool:
		return strings.ToLower(value.Repr(v)), nil
	case float64:
		switch {
		case !math.IsNaN(v) && !math.IsInf(v, 0):
		case w.NoNaN:
			return "", errors.New("Out of range float values are not JSON compliant")
		case math.IsNaN(v):
			return "NaN", nil
		default:
			return strings.Replace(value.Repr(v), "inf", "Infinity", 1), nil
		}
	}
	return value.Repr(v), nil
}

func (w *writer) newline(depth int) {
	if w.Multiline {
		w.out.WriteByte('\n')
		for range depth {
			w.out.WriteString(w.Indent)
		}
	}
}

func (w *writer) array(items []value.Value, depth int) error {
	w.out.WriteByte('[')
	for i, item := range items {
		if i > 0 {
			w.out.WriteString(w.itemSep)
		}
		w.newline(depth + 1)
		if err := w.write(item, depth+1); err != nil {
			return err
		}
	}
	if len(items) > 0 {
		w.newline(depth)
	}
	w.out.WriteByte(']')
	return nil
}

func (w *writer) object(d *value.Dict, depth int) error {
	keys, err := w.keys(d)
	if err != nil {
		return err
	}
	w.out.WriteByte('{')
	for i, key := range keys {
		if i > 0 {
			w.out.WriteString(w.itemSep)
		}
		w.newline(depth + 1)
		name, isText := value.AsString(key)
		if !isText {
			if name, err = w.scalar(key); err != nil {
				return err
			}
		}
		w.quote(name)
		w.out.WriteString(w.keySep)
		if err := w.write(d.At(key), depth+1); err != nil {
			return err
		}
	}
	if len(keys) > 0 {
		w.newline(depth)
	}
	w.out.WriteByte('}')
	return nil
}

func (w *writer) keys(d *value.Dict) (keys []value.Value, err error) {
	keys = slices.DeleteFunc(d.Keys(), func(key value.Value) bool {
		switch key.(type) {
		case nil, bool, int64, *big.Int, float64, string:
			return false
		}
		if !w.SkipKeys {
			err = errors.New("keys must be str, int, float, bool or None, not " + value.TypeName(key))
		}
		return true
	})
	if w.SortKeys {
		slices.SortFunc(keys, func(a, b value.Value) int {
			order, failure := value.Compare(a, b)
			if err == nil {
				err = failure
			}
			return order
		})
	}
	return keys, err
}

const escapeLetters, escaped = `"\bfnrt/`, "\"\\\b\f\n\r\t/"

func (w *writer) quote(s string) {
	w.out.WriteByte('"')
	done := 0
	for i := 0; i < len(s); {
		c := s[i]
		if c >= ' ' && c != '"' && c != '\\' && (c < 0x7f || w.Unicode) {
			i++
			continue
		}
		w.out.WriteString(s[done:i])
		r, size := utf8.DecodeRuneInString(s[i:])
		switch short := strings.IndexByte(escaped, c); {
		case short >= 0:
			w.out.WriteByte('\\')
			w.out.WriteByte(escapeLetters[short])
		case r == utf8.RuneError && size == 1:
			w.codeUnit(0xdc00 + rune(c)) // Python's surrogateescape
		case r > 0xffff:
			high, low := utf16.EncodeRune(r)
			w.codeUnit(high)
			w.codeUnit(low)
		default:
			w.codeUnit(r)
		}
		i += size
		done = i
	}
	w.out.WriteString(s[done:])
	w.out.WriteByte('"')
}

func (w *writer) codeUnit(r rune) {
	w.out.WriteString(`\u`)
	for shift := 12; shift >= 0; shift -= 4 {
		w.out.WriteByte("0123456789abcdef"[r>>shift&0xf])
	}
}
