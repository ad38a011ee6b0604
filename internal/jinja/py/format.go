package py

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/wasible/wasible/sdk/value"
)

type formatter struct {
	args              []Value
	named             Value
	next              int
	automatic, manual bool
}

// Format is format.format(*args, **named).
func Format(format string, args []Value, named Value) (string, error) {
	f := formatter{args: args, named: named}
	return f.expand(format, 0)
}

func (f *formatter) expand(format string, depth int) (string, error) {
	var out strings.Builder
	for out.Len() <= MaxText {
		i := strings.IndexAny(format, "{}")
		if i < 0 {
			return out.String() + format, nil
		}
		out.WriteString(format[:i])
		brace, rest := format[i], format[i+1:]
		if firstByte(rest) == brace {
			out.WriteByte(brace)
			format = rest[1:]
			continue
		}
		end := closer(rest, '{', '}')
		switch {
		case brace == '}' || rest == "":
			return "", fmt.Errorf("Single '%c' encountered in format string", brace)
		case end < 0:
			return "", errors.New("expected '}' before end of string")
		case depth > 1:
			return "", errors.New("Max string recursion exceeded")
		}
		text, err := f.field(rest[:end], depth)
		if err != nil {
			return "", err
		}
		out.WriteString(text)
		format = rest[end+1:]
	}
	return "", ErrTextTooLong
}

// closer finds the bracket that closes one opened just before s.
func closer(s string, opening, closing byte) int {
	for i, open := 0, 1; i < len(s); i++ {
		switch s[i] {
		case opening:
			open++
		case closing:
			open--
			if open == 0 {
				return i
			}
		}
	}
	return -1
}

func (f *formatter) field(field string, depth int) (string, error) {
	end := 0
	for inIndex := false; end < len(field) && (inIndex || field[end] != ':' && field[end] != '!'); end++ {
		inIndex = field[end] == '[' || inIndex && field[end] != ']'
	}
	v, err := f.resolve(field[:end])
	if err != nil {
		return "", err
	}
	conversion, text, _ := strings.Cut(field[end:], ":")
	if conversion != "" {
		if len(conversion) != 2 || !strings.Contains("sra", conversion[1:]) {
			return "", errors.New("Unknown conversion specifier " + conversion[1:])
		}
		if v, err = convert(v, conversion[1]); err != nil {
			return "", err
		}
	}
	if text, err = f.expand(text, depth+1); err != nil {
		return "", err
	}
	return formatValue(v, text)
}

// convert is str, repr or ascii, by its first letter.
func convert(v Value, conversion byte) (string, error) {
	if conversion == 's' {
		return Str(v)
	}
	if undefined, ok := v.(value.Undefined); ok {
		return "AnsibleUndefined(hint=" + value.Repr(undefined.Message) + ")", nil
	}
	s, err := Repr(v)
	if conversion == 'a' {
		s = asciiEscape(s)
	}
	return s, err
}

func cutAtAny(s, chars string) (before, from string) {
	if i := strings.IndexAny(s, chars); i >= 0 {
		return s[:i], s[i:]
	}
	return s, ""
}

// resolve follows a field name such as 0.name[key].
func (f *formatter) resolve(path string) (Value, error) {
	name, path := cutAtAny(path, ".[")
	v, err := f.argument(name)
	for err == nil && path != "" {
		var found bool
		if path[0] == '.' {
			owner := typeName(v)
			name, path = cutAtAny(path[1:], ".[")
			if v, found, err = Attr(v, name); !found && err == nil {
				err = fmt.Errorf("'%s' object has no attribute '%s'", owner, name)
			}
			continue
		}
		name, path, _ = strings.Cut(path[1:], "]")
		var key Value = name
		if n, err := strconv.ParseUint(name, 10, 63); err == nil {
			key = int64(n)
		}
		if v, found, err = Subscript(v, key); !found && err == nil {
			err = keyError(key)
		}
	}
	return v, err
}

func (f *formatter) argument(name string) (Value, error) {
	i := f.next
	if n, err := strconv.ParseUint(name, 10, 31); err == nil {
		i, f.manual = int(n), true
	} else if name == "" {
		f.next, f.automatic = f.next+1, true
	} else if v, found, err := Subscript(f.named, name); found || err != nil {
		return v, err
	} else {
		return nil, keyError(name)
	}
	switch {
	case f.automatic && f.manual:
		return nil, errors.New("cannot switch between automatic field numbering and manual field specification")
	case i >= len(f.args):
		return nil, fmt.Errorf("Replacement index %d out of range for positional args tuple", i)
	}
	return f.args[i], nil
}

// percent is the state of one format % operand.
type percent struct {
	rest    string
	operand Value
	args    []Value
	escape  bool
}

// Percent is format % operand. escape is for a format that is Markup.
func Percent(format string, operand Value, escape bool) (string, error) {
	p := percent{rest: format, operand: operand, args: []Value{operand}, escape: escape}
	if tuple, ok := operand.(value.Tuple); ok {
		p.args = tuple
	}
	var out strings.Builder
	for out.Len() <= MaxText {
		before, after, found := strings.Cut(p.rest, "%")
		out.WriteString(before)
		if !found {
			if len(p.args) > 0 && !takesKeys(operand) {
				return "", TypeError("not all arguments converted during string formatting")
			}
			return out.String(), nil
		}
		p.rest = after
		text, err := p.directive()
		if err != nil {
			return "", err
		}
		out.WriteString(text)
	}
	return "", ErrTextTooLong
}

// takesKeys reports whether % treats v as a mapping, which need not be used up.
func takesKeys(v Value) bool {
	switch v.(type) {
	case *value.Dict, value.Mapping, *value.List, value.Bytes, Range, value.Undefined, Absent:
		return true
	}
	return false
}

func (p *percent) accept(c byte) bool {
	if firstByte(p.rest) != c {
		return false
	}
	p.rest = p.rest[1:]
	return true
}

func (p *percent) argument() (Value, error) {
	if len(p.args) == 0 {
		return nil, TypeError("not enough arguments for format string")
	}
	v := p.args[0]
	p.args = p.args[1:]
	return v, nil
}

func (p *percent) key() error {
	end := closer(p.rest, '(', ')')
	switch {
	case !IsMapping(p.operand):
		return blame(TypeError("format requires a mapping"), p.operand)
	case end < 0:
		return errors.New("incomplete format key")
	}
	v, found, err := Subscript(p.operand, p.rest[:end])
	if !found && err == nil {
		err = keyError(p.rest[:end])
	}
	p.args, p.rest = []Value{v}, p.rest[end+1:]
	return err
}

// size reads a width or precision.
func (p *percent) size() (int, error) {
	if p.accept('*') {
		v, err := p.argument()
		n, ok := AsInt(v)
		if !ok && err == nil {
			err = TypeError("* wants int")
		}
		return n, err
	}
	rest := strings.TrimLeft(p.rest, "0123456789")
	n, _ := strconv.Atoi(p.rest[:len(p.rest)-len(rest)])
	p.rest = rest
	return n, nil
}

func (p *percent) spec() (s spec, err error) {
	rest := strings.TrimLeft(p.rest, "-+ #0")
	flags := p.rest[:len(p.rest)-len(rest)]
	p.rest = rest
	has := func(flag string) bool { return strings.Contains(flags, flag) }
	s = spec{alternate: has("#"), zero: has("0"), precision: -1}
	if has("+") {
		s.sign = '+'
	} else if has(" ") {
		s.sign = ' '
	}
	if s.width, err = p.size(); err != nil {
		return s, err
	}
	if has("-") || s.width < 0 {
		s.align, s.zero, s.width = '<', false, max(s.width, -s.width)
	}
	if p.accept('.') {
		if s.precision, err = p.size(); err != nil {
			return s, err
		}
		s.precision = max(0, s.precision)
	}
	_ = p.accept('h') || p.accept('l') || p.accept('L')
	if p.rest == "" {
		return s, errors.New("incomplete format")
	}
	s.verb, p.rest = p.rest[0], p.rest[1:]
	return s, s.checkSize()
}

func (p *percent) directive() (string, error) {
	if p.accept('%') {
		return "%", nil
	}
	if p.accept('(') {
		if err := p.key(); err != nil {
			return "", err
		}
	}
	s, err := p.spec()
	if err != nil {
		return "", err
	}
	v, err := p.argument()
	if err != nil {
		return "", err
	}
	if strings.IndexByte("srac", s.verb) < 0 {
		return s.percentNumber(v)
	}
	var text string
	if s.verb == 'c' {
		text, err = character(v)
		s.precision = -1
	} else {
		text, err = convert(v, s.verb)
		if p.escape {
			text = escapeUnlessMarkup(v, text)
		}
	}
	if err != nil {
		return "", err
	}
	s.zero = false
	if s.align == 0 {
		s.align = '>'
	}
	return s.text(text)
}

func character(v Value) (string, error) {
	if s, ok := value.AsString(v); ok && s != "" && Offset(s, 1) == len(s) {
		return s, nil
	}
	if _, ok := AsInt(v); !ok {
		return "", blame(TypeError("%c requires int or char"), v)
	}
	return formatValue(v, "c")
}

func (s spec) percentNumber(v Value) (string, error) {
	n, isNumber := Number(v)
	_, isFloat := n.(float64)
	switch s.verb {
	case 'd', 'i', 'u':
		if !isNumber {
			return "", blame(TypeErrorf("%%%c format: a real number is required, not %s", s.verb, typeName(v)), v)
		}
		whole, err := Truncate(n)
		if err != nil {
			return "", err
		}
		return s.integer(toBig(whole))
	case 'o', 'x', 'X':
		if !isNumber || isFloat {
			return "", blame(TypeErrorf("%%%c format: an integer is required, not %s", s.verb, typeName(v)), v)
		}
		return s.integer(toBig(n))
	case 'e', 'E', 'f', 'F', 'g', 'G':
		if !isNumber {
			return "", blame(TypeErrorf("must be real number, not %s", typeName(v)), v)
		}
		f, err := toFloat(n)
		if err != nil {
			return "", err
		}
		return s.float(f)
	}
	return "", fmt.Errorf("unsupported format character '%c' (%#x)", s.verb, s.verb)
}
