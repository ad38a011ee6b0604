package syntax

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/wasible/wasible/internal/pyliteral"
	"github.com/wasible/wasible/sdk/value"
)

// code reads the tokens of a tag, up to and including its end.
func (l *lexer) code(opener kind) {
	var closers []byte
	for {
		if len(closers) == 0 && l.closeTag(opener) {
			return
		}
		if l.pos == len(l.src) {
			return
		}
		c, _ := utf8.DecodeRuneInString(l.rest())
		switch {
		case len(trimSpace(l.rest())) < len(l.rest()):
			l.skipSpace()
		case '0' <= c && c <= '9':
			l.number()
		case c == '_' || unicode.IsLetter(c):
			l.name()
		case c == '"' || c == '\'':
			l.string(opener == variableBegin && l.LiteralBackslashes)
		default:
			closers = l.operator(c, closers)
		}
	}
}

func (l *lexer) closeTag(opener kind) (closed bool) {
	end := token{kind: blockEnd, line: l.line}
	switch opener {
	case variableBegin:
		end.kind, closed = variableEnd, l.closeTrimming(l.VariableEnd)
	case blockBegin:
		closed = l.closeBlock(l.BlockEnd)
	default:
		rest := l.rest()
		n := len(rest) - len(trimSpace(rest))
		if n < len(rest) {
			n = strings.LastIndexByte(rest[:n], '\n') + 1
		}
		closed = n > 0 || rest == ""
		l.advance(n)
	}
	if closed {
		l.tokens = append(l.tokens, end)
	}
	return closed
}

var (
	floatPattern   = regexp.MustCompile(`^\d(?:_?\d)*(?:(?:\.\d(?:_?\d)*)?[eE][+-]?\d(?:_?\d)*|\.\d(?:_?\d)*)`)
	integerPattern = regexp.MustCompile(`^(?i:0b(?:_?[01])+|0o(?:_?[0-7])+|0x(?:_?[\da-f])+|[1-9](?:_?\d)*|0(?:_?0)*)`)
)

func (l *lexer) number() {
	k, text := float, floatPattern.FindString(l.rest())
	if text == "" || l.src[l.pos-1] == '.' { // x.0.1 is two subscripts
		k, text = integer, integerPattern.FindString(l.rest())
	}
	n, err := pyliteral.Eval(text)
	if err != nil {
		failAt(l.line, "number is too long")
	}
	l.emit(k, "", n)
	l.advance(len(text))
}

func (l *lexer) name() {
	rest := l.rest()
	after := strings.TrimLeftFunc(rest, func(c rune) bool {
		return c == '_' || unicode.In(c, unicode.Letter, unicode.Digit, unicode.Mark)
	})
	text := rest[:len(rest)-len(after)]
	l.emit(name, text, nil)
	l.advance(len(text))
}

func (l *lexer) string(literal bool) {
	rest := l.rest()
	end := 1
	for ; end < len(rest) && rest[end] != rest[0]; end++ {
		if rest[end] == '\\' {
			end++
		}
	}
	if end >= len(rest) {
		l.unexpected(rune(rest[0]))
	}
	if literal {
		// A backslash protects no quote, so the string may end sooner.
		end = 1 + strings.IndexByte(rest[1:], rest[0])
	}
	s := strings.ReplaceAll(rest[1:end], "\n", l.Newline)
	if !literal {
		var err error
		if s, err = pyliteral.Unescape(s); err != nil {
			failAt(l.line, "%v", err)
		}
	}
	l.emit(str, "", s)
	l.advance(end + 1)
}

func (l *lexer) unexpected(c rune) {
	failAt(l.line, "unexpected char %s at %d", value.Repr(string(c)), utf8.RuneCountInString(l.src[:l.pos]))
}

// operator reads an operator and keeps track of the brackets left to close.
func (l *lexer) operator(c rune, closers []byte) []byte {
	op := l.rest()[:min(2, len(l.rest()))]
	switch op {
	case "//", "**", "==", "!=", ">=", "<=":
	default:
		op = op[:1]
		if !strings.ContainsRune("+-/*%~[](){}><=.:|,;", c) {
			l.unexpected(c)
		}
	}
	if i := strings.Index("([{", op); i >= 0 {
		closers = append(closers, ")]}"[i])
	} else if strings.Contains(")]}", op) {
		if len(closers) == 0 {
			failAt(l.line, "unexpected '%s'", op)
		}
		if want := closers[len(closers)-1]; want != op[0] {
			failAt(l.line, "unexpected '%s', expected '%c'", op, want)
		}
		closers = closers[:len(closers)-1]
	}
	l.emit(operator, op, nil)
	l.advance(len(op))
	return closers
}
