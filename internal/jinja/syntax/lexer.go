package syntax

import (
	"fmt"
	"strings"

	"github.com/wasible/wasible/internal/jinja/py"
	"github.com/wasible/wasible/sdk/value"
)

// Config holds the settings that change how a source is read.
type Config struct {
	BlockStart, BlockEnd       string
	VariableStart, VariableEnd string
	CommentStart, CommentEnd   string
	// LineStatement and LineComment are prefixes, off when empty.
	LineStatement, LineComment string
	Newline                    string
	TrimBlocks, LstripBlocks   bool
	KeepTrailingNewline        bool
	// LiteralBackslashes turns off escapes in the strings of {{ }}.
	LiteralBackslashes bool
	// Do and LoopControls turn on Jinja's extensions of those names.
	Do, LoopControls bool
}

// Error is a syntax error.
type Error struct {
	Line    int
	Message string
}

func (e *Error) Error() string { return e.Message }

func failAt(line int, format string, args ...any) {
	panic(&Error{line, fmt.Sprintf(format, args...)})
}

// kind is a class of token, named as Jinja's errors name it.
type kind string

const (
	data          kind = "template data / text"
	variableBegin kind = "begin of print statement"
	variableEnd   kind = "end of print statement"
	blockBegin    kind = "begin of statement block"
	blockEnd      kind = "end of statement block"
	name          kind = "name"
	operator      kind = "operator"
	str           kind = "string"
	integer       kind = "integer"
	float         kind = "float"
	eof           kind = "end of template"

	// These open a tag but never reach the parser.
	comment       kind = "comment"
	lineStatement kind = "line statement"
	lineComment   kind = "line comment"
)

type token struct {
	kind  kind
	text  string // of a name or operator
	value value.Value
	line  int
}

func (t token) String() string {
	if t.text != "" {
		return "'" + t.text + "'"
	}
	return "'" + string(t.kind) + "'"
}

type lexer struct {
	*Config
	src       string
	pos, line int
	tokens    []token
}

var newlines = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func lex(src string, config *Config) []token {
	if strings.Contains(src, "\r") {
		src = newlines.Replace(src)
	}
	if !config.KeepTrailingNewline {
		src = strings.TrimSuffix(src, "\n")
	}
	l := lexer{Config: config, src: src, line: 1}
	for l.pos < len(src) {
		l.textAndTag()
	}
	if len(l.tokens) > 0 {
		l.line = l.tokens[len(l.tokens)-1].line
	}
	l.emit(eof, "", nil)
	return l.tokens
}

func (l *lexer) rest() string { return l.src[l.pos:] }

func (l *lexer) emit(k kind, text string, v value.Value) {
	l.tokens = append(l.tokens, token{k, text, v, l.line})
}

func (l *lexer) advance(n int) {
	l.line += strings.Count(l.src[l.pos:l.pos+n], "\n")
	l.pos += n
}

func (l *lexer) accept(s string) bool {
	if !strings.HasPrefix(l.rest(), s) {
		return false
	}
	l.advance(len(s))
	return true
}

func trimSpace(s string) string { return strings.TrimLeftFunc(s, py.IsSpace) }

func (l *lexer) skipSpace() { l.advance(len(l.rest()) - len(trimSpace(l.rest()))) }

func (l *lexer) startsLine(pos int) bool { return pos == 0 || l.src[pos-1] == '\n' }

// nextTag finds where the next tag starts and where its opening mark ends.
func (l *lexer) nextTag() (k kind, start, end int) {
	openers := [...]struct {
		kind kind
		mark string
	}{
		{variableBegin, l.VariableStart}, {blockBegin, l.BlockStart}, {comment, l.CommentStart},
		{lineStatement, l.LineStatement}, {lineComment, l.LineComment},
	}
	for i := l.pos; i < len(l.src); i++ {
		for _, o := range openers {
			if o.mark == "" || o.mark[0] != l.src[i] || i+len(o.mark) <= end || !strings.HasPrefix(l.src[i:], o.mark) {
				continue
			}
			from := i
			if o.kind == lineStatement || o.kind == lineComment {
				from = l.pos + len(strings.TrimRight(l.src[l.pos:i], " \t\v"))
			}
			if o.kind != lineStatement || l.startsLine(from) {
				k, start, end = o.kind, from, i+len(o.mark)
			}
		}
		if k != "" {
			return k, start, end
		}
	}
	return eof, len(l.src), len(l.src)
}

func (l *lexer) textAndTag() {
	k, start, end := l.nextTag()
	l.textBefore(start, end, k != variableBegin && k != eof)
	switch k {
	case variableBegin:
		l.emit(k, "", nil)
		l.code(k)
	case blockBegin, lineStatement:
		if k == lineStatement || !l.raw() {
			l.emit(blockBegin, "", nil)
			l.code(k)
		}
	case comment:
		l.comment()
	case lineComment:
		line, _, _ := strings.Cut(l.rest(), "\n")
		l.advance(len(line))
	default:
	}
}

// textBefore emits the text up to a tag's opening mark, less the white space
// that the tag takes, and moves past the mark and its sign.
func (l *lexer) textBefore(start, end int, isBlock bool) {
	text := l.src[l.pos:start]
	switch after := l.src[end:]; {
	case strings.HasPrefix(after, "-"):
		text = strings.TrimRightFunc(text, py.IsSpace)
		end++
	case strings.HasPrefix(after, "+"):
		end++
	case isBlock && l.LstripBlocks:
		last := strings.LastIndexByte(text, '\n') + 1
		if l.startsLine(l.pos+last) && trimSpace(text[last:]) == "" {
			text = text[:last]
		}
	}
	if text != "" {
		l.emit(data, "", strings.ReplaceAll(text, "\n", l.Newline))
	}
	l.advance(end - l.pos)
}

// closeBlock moves past the end of a block or comment tag, if that is next.
func (l *lexer) closeBlock(mark string) bool {
	switch {
	case l.acceptSigned('+', mark):
	case l.acceptSigned('-', mark):
		l.skipSpace()
	case !l.accept(mark):
		return false
	case l.TrimBlocks:
		l.accept("\n")
	}
	return true
}

func (l *lexer) acceptSigned(sign byte, mark string) bool {
	if l.pos == len(l.src) || l.src[l.pos] != sign || !strings.HasPrefix(l.src[l.pos+1:], mark) {
		return false
	}
	l.advance(1 + len(mark))
	return true
}

// closeTrimming is closeBlock for the tags to which trim_blocks does not apply.
func (l *lexer) closeTrimming(mark string) bool {
	if l.acceptSigned('-', mark) {
		l.skipSpace()
		return true
	}
	return l.accept(mark)
}

func (l *lexer) comment() {
	i := strings.Index(l.rest(), l.CommentEnd)
	if i < 0 {
		failAt(l.line, "Missing end of comment tag")
	}
	if i > 0 && (l.rest()[i-1] == '-' || l.rest()[i-1] == '+') {
		i--
	}
	l.advance(i)
	l.closeBlock(l.CommentEnd)
}

// acceptWord moves past a word and the white space around it.
func (l *lexer) acceptWord(word string) bool {
	l.skipSpace()
	found := l.accept(word)
	l.skipSpace()
	return found
}

// raw reads a whole raw block, if the tag just opened starts one.
func (l *lexer) raw() bool {
	probe := *l
	if !probe.acceptWord("raw") || !probe.closeTrimming(l.BlockEnd) {
		return false
	}
	*l = probe
	for from := l.pos; ; {
		i := strings.Index(l.src[from:], l.BlockStart)
		if i < 0 {
			failAt(l.line, "Missing end of raw directive")
		}
		start := from + i
		from = start + 1
		probe.pos = start + len(l.BlockStart)
		_ = probe.accept("-") || probe.accept("+")
		if probe.acceptWord("endraw") && probe.closeBlock(l.BlockEnd) {
			l.textBefore(start, start+len(l.BlockStart), true)
			l.advance(probe.pos - l.pos)
			return true
		}
	}
}
