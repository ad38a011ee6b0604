package pyliteral

import (
	"errors"
	"math/big"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/wasible/wasible/sdk/value"
)

// maxDigits is Python's limit on the length of a decimal integer.
const maxDigits = 4300

func (p *parser) number() (value.Value, error) {
	prefixed := len(p.rest) > 1 && p.rest[0] == '0' && strings.IndexByte("xob", p.rest[1]|0x20) >= 0
	n := 1
	for ; n < len(p.rest); n++ {
		c := p.rest[n]
		exponentSign := (c == '+' || c == '-') && p.rest[n-1]|0x20 == 'e' && !prefixed
		if !isWordByte(c) && c != '.' && !exponentSign {
			break
		}
	}
	text := p.rest[:n]
	p.rest = p.rest[n:]
	if !prefixed {
		if strings.ContainsAny(text, ".eE") {
			f, err := strconv.ParseFloat(text, 64)
			if errors.Is(err, strconv.ErrSyntax) {
				return nil, errSyntax
			}
			return f, nil
		}
		if len(text) > maxDigits || text[0] == '0' && strings.Trim(text, "0_") != "" {
			return nil, errSyntax
		}
	}
	if small, err := strconv.ParseInt(text, 0, 64); err == nil {
		return small, nil
	}
	large, ok := new(big.Int).SetString(text, 0)
	if !ok {
		return nil, errSyntax
	}
	return large, nil
}

func (p *parser) atString() bool {
	p.peek()
	prefix := p.word()
	if len(prefix) == len(p.rest) || p.rest[len(prefix)] != '\'' && p.rest[len(prefix)] != '"' {
		return false
	}
	switch strings.ToLower(prefix) {
	case "", "r", "u", "b", "rb", "br":
		return true
	}
	return false
}

// strings reads adjacent string literals, which Python joins.
func (p *parser) strings() (value.Value, error) {
	var parts []string
	var isBytes bool
	for p.atString() {
		prefix := strings.ToLower(p.word())
		p.rest = p.rest[len(prefix):]
		if len(parts) > 0 && isBytes != strings.Contains(prefix, "b") {
			return nil, errors.New("cannot mix bytes and nonbytes literals")
		}
		isBytes = strings.Contains(prefix, "b")
		body, err := p.quoted()
		if isBytes && strings.ContainsFunc(body, func(r rune) bool { return r >= utf8.RuneSelf }) {
			err = errors.New("bytes can only contain ASCII literal characters")
		}
		if err == nil && !strings.Contains(prefix, "r") {
			body, err = unescape(body, isBytes)
		}
		if err != nil {
			return nil, err
		}
		parts = append(parts, body)
	}
	if isBytes {
		return value.Bytes(strings.Join(parts, "")), nil
	}
	return strings.Join(parts, ""), nil
}

var newlines = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// quoted returns the text between the quotes, escapes untouched.
func (p *parser) quoted() (string, error) {
	quote := p.rest[:1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(p.rest, triple) {
		quote = triple
	}
	s := p.rest[len(quote):]
	for i := 0; i < len(s); i++ {
		switch {
		case strings.HasPrefix(s[i:], "\\\r\n"):
			i += 2
		case s[i] == '\\':
			i++
		case s[i] == quote[0] && strings.HasPrefix(s[i:], quote):
			p.rest = s[i+len(quote):]
			if strings.Contains(s[:i], "\r") {
				return newlines.Replace(s[:i]), nil
			}
			return s[:i], nil
		case (s[i] == '\n' || s[i] == '\r') && len(quote) == 1:
			return "", errSyntax
		}
	}
	return "", errSyntax
}

// Unescape resolves the backslash escapes of a Python string literal.
func Unescape(s string) (string, error) { return unescape(s, false) }

func unescape(s string, isBytes bool) (string, error) {
	var out []byte
	for {
		before, after, found := strings.Cut(s, `\`)
		if !found && out == nil {
			return s, nil
		}
		out = append(out, before...)
		if !found {
			return string(out), nil
		}
		code, size, err := escape(after, isBytes)
		switch {
		case err != nil:
			return "", err
		case code < 0:
		case isBytes:
			out = append(out, byte(code))
		case code >= 0xdc80 && code <= 0xdcff:
			out = append(out, byte(code-0xdc00)) // Python's surrogateescape
		default:
			out = utf8.AppendRune(out, code)
		}
		s = after[size:]
	}
}

// escape reads what follows a backslash. A negative code stands for nothing.
func escape(s string, isBytes bool) (code rune, size int, err error) {
	if s == "" {
		return 0, 0, errors.New(`\ at end of string`)
	}
	if i := strings.IndexByte(`\'"abfnrtv`, s[0]); i >= 0 {
		return rune("\\'\"\a\b\f\n\r\t\v"[i]), 1, nil
	}
	switch c := s[0]; {
	case c == '\n':
		return -1, 1, nil
	case '0' <= c && c <= '7':
		for ; size < min(3, len(s)) && '0' <= s[size] && s[size] <= '7'; size++ {
			code = code*8 + rune(s[size]-'0')
		}
		return code, size, nil
	case c == 'x':
		return hexEscape(s, 2)
	case c == 'u' && !isBytes:
		return hexEscape(s, 4)
	case c == 'U' && !isBytes:
		return hexEscape(s, 8)
	case c == 'N' && !isBytes:
		return 0, 0, errors.New(`\N escapes are not supported`)
	}
	return '\\', 0, nil
}

func hexEscape(s string, digits int) (code rune, size int, err error) {
	n, err := strconv.ParseUint(s[1:min(len(s), digits+1)], 16, 32)
	switch {
	case err != nil || len(s) <= digits:
		return 0, 0, errors.New(`truncated \` + s[:1] + strings.Repeat("X", digits) + " escape")
	case n > utf8.MaxRune:
		return 0, 0, errors.New("illegal Unicode character")
	}
	return rune(n), digits + 1, nil
}
