// Package pyliteral reads Python literals, as ast.literal_eval does.
//
// The value model has no sets and no complex numbers: a set is read as a list
// of its distinct items, and a complex number is an error.
package pyliteral

import (
	"errors"
	"math/big"
	"strings"

	"github.com/wasible/wasible/sdk/value"
)

// maxDepth is Python's own limit on open brackets.
const maxDepth = 200

var errSyntax = errors.New("malformed Python literal")

// Eval returns the value of a Python literal.
func Eval(src string) (value.Value, error) { return Dialect{}.Eval(src) }

// Dialect varies what counts as a literal.
type Dialect struct {
	// JSONNames admits true, false and null.
	JSONNames bool
	// NoSets refuses a set, for a caller to whom the text is closer than a list.
	NoSets bool
}

// Eval returns the value of a literal of the dialect.
func (d Dialect) Eval(src string) (value.Value, error) {
	p := parser{Dialect: d, rest: strings.TrimLeft(src, " \t")}
	return p.document()
}

type parser struct {
	Dialect
	rest  string
	depth int
}

func (p *parser) document() (value.Value, error) {
	if strings.Contains(p.rest, "\x00") {
		return nil, errSyntax
	}
	p.skipBlankLines()
	if p.peekRaw() == ' ' || p.peekRaw() == '\t' {
		return nil, errors.New("unexpected indent")
	}
	items, sawComma, err := p.items('\n')
	if err != nil {
		return nil, err
	}
	p.skipBlankLines()
	switch {
	case p.rest != "" || len(items) == 0:
		return nil, errSyntax
	case sawComma:
		return value.Tuple(items), nil
	}
	return items[0], nil
}

// skipBlankLines passes whole lines that hold only spaces or a comment.
func (p *parser) skipBlankLines() {
	for p.rest != "" {
		line := strings.TrimLeft(p.rest, " \t\f")
		if strings.HasPrefix(line, "#") {
			line = line[lineEnd(line):]
		}
		switch {
		case line == "" && strings.Contains(p.rest, "#"):
			p.rest = ""
		case line != "" && (line[0] == '\n' || line[0] == '\r'):
			p.rest = line[1:]
		default:
			return
		}
	}
}

func lineEnd(s string) int {
	if i := strings.IndexAny(s, "\r\n"); i >= 0 {
		return i
	}
	return len(s)
}

func (p *parser) peekRaw() byte {
	if p.rest == "" {
		return '\n'
	}
	return p.rest[0]
}

// peek passes what Python ignores between tokens and returns the next byte.
// The end of the text reads as the end of a line.
func (p *parser) peek() byte {
	for p.rest != "" {
		switch c := p.rest[0]; {
		case c == ' ' || c == '\t' || c == '\f':
			p.rest = p.rest[1:]
		case c == '\n' || c == '\r':
			if p.depth == 0 {
				return '\n'
			}
			p.rest = p.rest[1:]
		case c == '#':
			p.rest = p.rest[lineEnd(p.rest):]
		case strings.HasPrefix(p.rest, "\\\n"):
			p.rest = p.rest[2:]
		default:
			return c
		}
	}
	return '\n'
}

func (p *parser) accept(c byte) bool {
	if p.peek() != c {
		return false
	}
	p.rest = p.rest[1:]
	return true
}

// items reads comma-separated values up to, not including, end.
func (p *parser) items(end byte) (items []value.Value, sawComma bool, err error) {
	for p.peek() != end {
		v, err := p.value()
		if err != nil {
			return nil, false, err
		}
		items = append(items, v)
		if !p.accept(',') {
			break
		}
		sawComma = true
	}
	return items, sawComma, nil
}

func (p *parser) value() (value.Value, error) {
	switch c := p.peek(); {
	case c == '[' || c == '(' || c == '{':
		return p.bracketed(c)
	case c == '-' || c == '+':
		return p.signed(c)
	case c == '.' || isDigit(c):
		return p.number()
	case p.atString():
		return p.strings()
	}
	return p.name()
}

func (p *parser) bracketed(open byte) (v value.Value, err error) {
	p.rest = p.rest[1:]
	p.depth++
	if p.depth > maxDepth {
		return nil, errors.New("too many nested parentheses")
	}
	end := "])}"[strings.IndexByte("[({", open)]
	if open == '{' {
		v, err = p.braces()
	} else {
		var items []value.Value
		var sawComma bool
		items, sawComma, err = p.items(end)
		switch {
		case open == '[':
			v = value.NewList(items...)
		case len(items) == 1 && !sawComma:
			v = items[0]
		default:
			v = value.Tuple(items)
		}
	}
	if err == nil && !p.accept(end) {
		err = errSyntax
	}
	p.depth--
	return v, err
}

func (p *parser) braces() (value.Value, error) {
	d, isSet := value.NewDict(), false
	for p.peek() != '}' {
		key, err := p.value()
		if err != nil {
			return nil, err
		}
		if !value.Hashable(key) {
			return nil, errors.New("unhashable type: '" + value.TypeName(key) + "'")
		}
		var v value.Value
		hasColon := p.accept(':')
		if d.Len() == 0 {
			isSet = !hasColon
		}
		if hasColon == isSet || isSet && p.NoSets {
			return nil, errSyntax
		}
		if hasColon {
			if v, err = p.value(); err != nil {
				return nil, err
			}
		}
		d.Set(key, v)
		if !p.accept(',') {
			break
		}
	}
	if isSet {
		return value.NewList(d.Keys()...), nil
	}
	return d, nil
}

func (p *parser) signed(sign byte) (value.Value, error) {
	p.rest = p.rest[1:]
	if operand := strings.TrimLeft(p.rest, "( \t\r\n"); strings.HasPrefix(operand, "-") || strings.HasPrefix(operand, "+") {
		return nil, errSyntax
	}
	v, err := p.value()
	if err != nil {
		return nil, err
	}
	var negated value.Value
	switch n := v.(type) {
	case int64:
		negated = -n
	case float64:
		negated = -n
	case *big.Int:
		negated = value.Integer(new(big.Int).Neg(n))
	default:
		return nil, errSyntax
	}
	if sign == '-' {
		return negated, nil
	}
	return v, nil
}

func (p *parser) word() string {
	n := 0
	for n < len(p.rest) && isWordByte(p.rest[n]) {
		n++
	}
	return p.rest[:n]
}

func (p *parser) name() (value.Value, error) {
	name := p.word()
	p.rest = p.rest[len(name):]
	switch {
	case name == "True" || p.JSONNames && name == "true":
		return true, nil
	case name == "False" || p.JSONNames && name == "false":
		return false, nil
	case name == "None" || p.JSONNames && name == "null":
		return nil, nil
	case name == "set" && !p.NoSets && p.accept('(') && p.accept(')'):
		return value.NewList(), nil
	}
	return nil, errSyntax
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isWordByte(c byte) bool {
	return isDigit(c) || c == '_' || 'a' <= c|0x20 && c|0x20 <= 'z' || c >= 0x80
}
