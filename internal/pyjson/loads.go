package pyjson

import (
	"errors"
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/wasible/wasible/sdk/value"
)

// MaxDepth is how deeply arrays and objects may nest.
const MaxDepth = 1000

const maxDigits = 4300 // Python's own limit for an integer

var errTooDeep = errors.New("JSON is nested more than " + strconv.Itoa(MaxDepth) + " levels deep")

// SyntaxError is Python's JSONDecodeError. Line and Col count from 1.
type SyntaxError struct {
	Msg             string
	Line, Col, Char int
}

func (e *SyntaxError) Error() string {
	return e.Msg + ": line " + strconv.Itoa(e.Line) + " column " + strconv.Itoa(e.Col) + " (char " + strconv.Itoa(e.Char) + ")"
}

// Loads is json.loads. Objects keep their order, and strings are plain.
func Loads(text string) (value.Value, error) { return (&reader{text: text}).document() }

// LoadsLenient is json.loads with strict=False: strings may hold control characters.
func LoadsLenient(text string) (value.Value, error) {
	return (&reader{text: text, lenient: true}).document()
}

type reader struct {
	text    string
	at      int
	lenient bool
}

func (r *reader) document() (value.Value, error) {
	if strings.HasPrefix(r.text, "\ufeff") {
		return nil, r.fail("Unexpected UTF-8 BOM (decode using utf-8-sig)", 0)
	}
	v, err := r.value(0)
	if err != nil {
		return nil, err
	}
	r.skipSpace()
	if r.at < len(r.text) {
		return nil, r.fail("Extra data", r.at)
	}
	return v, nil
}

func (r *reader) fail(msg string, at int) error {
	before := r.text[:at]
	line := before[strings.LastIndexByte(before, '\n')+1:]
	return &SyntaxError{msg, strings.Count(before, "\n") + 1, utf8.RuneCountInString(line) + 1, utf8.RuneCountInString(before)}
}

func (r *reader) skipSpace() {
	for r.at < len(r.text) && (r.text[r.at] == ' ' || r.text[r.at] == '\n' || r.text[r.at] == '\t' || r.text[r.at] == '\r') {
		r.at++
	}
}

func (r *reader) take(word string) bool {
	found := strings.HasPrefix(r.text[r.at:], word)
	if found {
		r.at += len(word)
	}
	return found
}

func (r *reader) token(word string) bool {
	r.skipSpace()
	return r.take(word)
}

func (r *reader) value(depth int) (value.Value, error) {
	switch {
	case depth > MaxDepth:
		return nil, errTooDeep
	case r.token(`"`):
		return r.string()
	case r.take("{"):
		return r.object(depth)
	case r.take("["):
		return r.array(depth)
	case r.take("null"):
		return nil, nil
	case r.take("true"):
		return true, nil
	case r.take("false"):
		return false, nil
	case r.take("NaN"):
		return math.NaN(), nil
	case r.take("Infinity"):
		return math.Inf(1), nil
	case r.take("-Infinity"):
		return math.Inf(-1), nil
	}
	return r.number()
}

func (r *reader) array(depth int) (value.Value, error) {
	list := &value.List{}
	for !r.token("]") {
		if len(list.Items) > 0 && !r.take(",") {
			return nil, r.fail("Expecting ',' delimiter", r.at)
		}
		item, err := r.value(depth + 1)
		if err != nil {
			return nil, err
		}
		list.Items = append(list.Items, item)
	}
	return list, nil
}

func (r *reader) object(depth int) (value.Value, error) {
	d := &value.Dict{}
	for !r.token("}") {
		if d.Len() > 0 && !r.take(",") {
			return nil, r.fail("Expecting ',' delimiter", r.at)
		}
		if !r.token(`"`) {
			return nil, r.fail("Expecting property name enclosed in double quotes", r.at)
		}
		key, err := r.string()
		if err != nil {
			return nil, err
		}
		if !r.token(":") {
			return nil, r.fail("Expecting ':' delimiter", r.at)
		}
		v, err := r.value(depth + 1)
		if err != nil {
			return nil, err
		}
		d.Set(key, v)
	}
	return d, nil
}

func (r *reader) digits() bool {
	start := r.at
	for r.at < len(r.text) && r.text[r.at] >= '0' && r.text[r.at] <= '9' {
		r.at++
	}
	return r.at > start
}

func (r *reader) number() (value.Value, error) {
	start := r.at
	r.take("-")
	if !r.take("0") && !r.digits() {
		return nil, r.fail("Expecting value", start)
	}
	whole := r.at
	if r.take(".") && !r.digits() {
		r.at = whole
	}
	if mantissa := r.at; r.take("e") || r.take("E") {
		_ = r.take("+") || r.take("-")
		if !r.digits() {
			r.at = mantissa
		}
	}
	text := r.text[start:r.at]
	if r.at > whole {
		f, _ := strconv.ParseFloat(text, 64) // out of range gives infinity, as in Python
		return f, nil
	}
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return n, nil
	}
	if len(text) > maxDigits {
		return nil, r.fail("Exceeds the limit (4300 digits) for integer string conversion", start)
	}
	n, _ := new(big.Int).SetString(text, 10)
	return n, nil
}

// string reads on from after the opening quote.
func (r *reader) string() (value.Value, error) {
	start, done := r.at-1, r.at
	var out []byte
	for r.at < len(r.text) {
		c := r.text[r.at]
		r.at++
		switch {
		case c == '"' && out == nil:
			return r.text[done : r.at-1], nil
		case c == '"':
			return string(append(out, r.text[done:r.at-1]...)), nil
		case c < ' ' && !r.lenient:
			return nil, r.fail("Invalid control character at", r.at-1)
		case c == '\\' && r.at < len(r.text):
			var err error
			if out, err = r.escape(append(out, r.text[done:r.at-1]...)); err != nil {
				return nil, err
			}
			done = r.at
		}
	}
	return nil, r.fail("Unterminated string starting at", start)
}

func (r *reader) escape(out []byte) ([]byte, error) {
	if short := strings.IndexByte(escapeLetters, r.text[r.at]); short >= 0 {
		r.at++
		return append(out, escaped[short]), nil
	}
	if !r.take("u") {
		return nil, r.fail(`Invalid \escape`, r.at-1)
	}
	unit, ok := r.codeUnit()
	if !ok {
		return nil, r.fail(`Invalid \uXXXX escape`, r.at-1)
	}
	if next := r.at; unit >= 0xd800 && unit < 0xdc00 && r.take(`\u`) {
		if low, _ := r.codeUnit(); low >= 0xdc00 && low < 0xe000 {
			return utf8.AppendRune(out, utf16.DecodeRune(unit, low)), nil
		}
		r.at = next
	}
	if unit >= 0xdc80 && unit <= 0xdcff {
		return append(out, byte(unit&0xff)), nil // Python's surrogateescape
	}
	return utf8.AppendRune(out, unit), nil
}

func (r *reader) codeUnit() (rune, bool) {
	if r.at+4 >= len(r.text) {
		return 0, false
	}
	n, err := strconv.ParseUint(r.text[r.at:r.at+4], 16, 16)
	if err != nil {
		return 0, false
	}
	r.at += 4
	return rune(n), true
}
