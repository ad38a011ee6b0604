package protocol

import (
	"errors"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/wasible/wasible/sdk/value"
)

// A decoder keeps its first error and from then on is at the end of its input.
type decoder struct {
	in    string
	pos   int
	depth int
	err   error
	// members holds the keys and values of the objects that are open, so that each dict is made at its full size.
	members []value.Value
}

func (d *decoder) start(data []byte) {
	d.in = string(data)
	if !utf8.Valid(data) {
		d.fail("the message is not UTF-8")
	}
}

func (d *decoder) finish() error {
	d.peek()
	if d.pos < len(d.in) {
		d.expected("the end of the message")
	}
	return d.err
}

func (d *decoder) fail(reason string) {
	if d.err == nil {
		d.err = errors.New(reason)
	}
	d.pos = len(d.in)
}

func (d *decoder) expected(what string) {
	found := "nothing"
	if rest := d.in[d.pos:]; rest != "" {
		found = strconv.Quote(rest[:min(len(rest), 16)])
	}
	d.fail("expected " + what + " but found " + found)
}

// peek skips white space and returns the next byte, or 0 at the end.
func (d *decoder) peek() byte {
	for ; d.pos < len(d.in); d.pos++ {
		if c := d.in[d.pos]; c > ' ' || (c != ' ' && c != '\n' && c != '\t' && c != '\r') {
			return c
		}
	}
	return 0
}

func (d *decoder) take(c byte) bool {
	if d.peek() != c {
		return false
	}
	d.pos++
	return true
}

func (d *decoder) word(word string) bool {
	if d.peek() != word[0] || !strings.HasPrefix(d.in[d.pos:], word) {
		return false
	}
	d.pos += len(word)
	return true
}

// enter opens an array or object and reports whether it has a first item.
func (d *decoder) enter(open, end byte) bool {
	switch {
	case !d.take(open):
		if open == '[' {
			d.expected("a list")
		} else {
			d.expected("a mapping")
		}
	case d.depth >= MaxDepth:
		d.fail(errTooDeep.Error())
	case !d.take(end):
		d.depth++
		return true
	}
	return false
}

// more reports whether another item follows, or else leaves the array or object.
func (d *decoder) more(end byte) bool {
	if d.take(',') {
		return true
	}
	if !d.take(end) {
		d.expected("',' or '" + string(end) + "'")
	}
	d.depth--
	return false
}

func (d *decoder) memberName() string {
	name := d.quoted()
	if !d.take(':') {
		d.expected("':'")
	}
	return name
}

func (d *decoder) quoted() string {
	if !d.take('"') {
		d.expected("text")
		return ""
	}
	var unescaped []byte
	in, start := d.in, d.pos
	for i := start; i < len(in); i++ {
		switch c := in[i]; {
		case c == '"':
			d.pos = i + 1
			if unescaped == nil {
				return in[start:i]
			}
			return string(append(unescaped, in[start:i]...))
		case c == '\\':
			r, size := unescape(in[i:])
			if size == 0 {
				d.pos = i
				d.expected("a valid escape")
				return ""
			}
			unescaped = utf8.AppendRune(append(unescaped, in[start:i]...), r)
			start = i + size
			i = start - 1
		case c < ' ':
			d.fail("a string holds a control character that is not escaped")
			return ""
		}
	}
	d.fail("a string has no end")
	return ""
}

// unescape reads the escape at the start of s. Its size is 0 if it is invalid.
func unescape(s string) (r rune, size int) {
	if len(s) > 1 {
		if i := strings.IndexByte(`n"\t/rbf`, s[1]); i >= 0 {
			return rune("\n\"\\\t/\r\b\f"[i]), 2
		}
	}
	r, ok := codeUnit(s)
	if !ok {
		return 0, 0
	}
	if !utf16.IsSurrogate(r) {
		return r, 6
	}
	low, _ := codeUnit(s[6:])
	r = utf16.DecodeRune(r, low)
	if r == utf8.RuneError {
		return 0, 0
	}
	return r, 12
}

func codeUnit(s string) (rune, bool) {
	if len(s) < 6 || s[:2] != `\u` {
		return 0, false
	}
	n, err := strconv.ParseUint(s[2:6], 16, 16)
	return rune(n), err == nil
}

// numeral reads the text of a number.
func (d *decoder) numeral() (text string, isFloat bool) {
	d.peek()
	start := d.pos
	d.skipOneOf("-")
	valid := d.skipOneOf("0") || d.skipDigits()
	if valid && d.skipOneOf(".") {
		valid, isFloat = d.skipDigits(), true
	}
	if valid && d.skipOneOf("eE") {
		d.skipOneOf("+-")
		valid, isFloat = d.skipDigits(), true
	}
	if !valid {
		d.pos = start
		d.expected("a value")
		return "0", false
	}
	return d.in[start:d.pos], isFloat
}

func (d *decoder) skipOneOf(set string) bool {
	if d.pos < len(d.in) && (d.in[d.pos] == set[0] || d.in[d.pos] == set[len(set)-1]) {
		d.pos++
		return true
	}
	return false
}

func (d *decoder) skipDigits() bool {
	start := d.pos
	for d.pos < len(d.in) && d.in[d.pos]-'0' <= 9 {
		d.pos++
	}
	return d.pos > start
}
