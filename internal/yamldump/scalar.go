package yamldump

import (
	"strconv"
	"strings"
)

func (e *emitter) scalar(n *node, simpleKey bool) {
	text := []rune(n.text)
	style := e.chooseStyle(n, text, simpleKey)
	switch {
	case e.Canonical || n.tag == "!!binary" || !strings.HasPrefix(n.tag, "!!"):
		e.indicator(n.tag)
	case n.tag != "!!str" && style != plainStyle:
		e.indicator("!")
	}
	switch style {
	case plainStyle:
		e.indicator("")
		e.folding(text, !simpleKey, false)
	case '\'':
		e.indicator("'")
		e.folding(text, !simpleKey, true)
		e.attach("'")
	case '"':
		e.indicator(`"`)
		e.doubleQuoted(text, !simpleKey)
		e.attach(`"`)
	default:
		e.blockHeader(style, text)
		e.blockText(text, style == '>')
	}
}

func (e *emitter) char(r rune) {
	e.out.WriteRune(r)
	e.column++
	e.indenting = false
}

func (e *emitter) breakChar(r rune) {
	if r == '\n' {
		e.lineBreak()
	} else {
		e.out.WriteRune(r)
	}
	e.column, e.indenting = 0, true
}

// breaksAt reports whether a line that is too long can end at the space text[i].
func (e *emitter) breaksAt(text []rune, i int) bool {
	return text[i] == ' ' && e.column > e.Width && i > 0 && i < len(text)-1 && text[i-1] != ' '
}

// folding writes a plain or single-quoted scalar.
func (e *emitter) folding(text []rune, mayBreak, quoted bool) {
	for i, r := range text {
		afterBreak := isBreak(at(text, i-1))
		switch {
		case mayBreak && e.breaksAt(text, i) && text[i+1] != ' ':
			e.newline()
		case isBreak(r):
			if r == '\n' && !afterBreak {
				e.lineBreak()
			}
			e.breakChar(r)
		default:
			if afterBreak {
				e.newline()
			}
			if r == '\'' && quoted {
				e.char(r)
			}
			e.char(r)
		}
	}
	if isBreak(at(text, len(text)-1)) {
		e.newline()
	}
}

func (e *emitter) doubleQuoted(text []rune, mayBreak bool) {
	for i, r := range text {
		switch {
		case !isPrintable(r) || isBreak(r) || r == '"' || r == '\\':
			e.attach(escape(r))
		case mayBreak && e.breaksAt(text, i):
			e.newline()
			if text[i+1] == ' ' {
				e.attach(`\`)
			}
		default:
			e.char(r)
		}
	}
}

func escape(r rune) string {
	for i, known := range []rune("\x00\a\b\t\n\v\f\r\x1b\"\\\u0085\u2028\u2029") {
		if r == known {
			return `\` + `0abtnvfre"\NLP`[i:i+1]
		}
	}
	hex := strings.ToUpper(strconv.FormatInt(1<<32|int64(r), 16))
	switch {
	case r <= 0xff:
		return `\x` + hex[7:]
	case r <= 0xffff:
		return `\u` + hex[5:]
	}
	return `\U` + hex[1:]
}

func (e *emitter) blockHeader(style byte, text []rune) {
	e.indicator(string(rune(style)))
	if text[0] == ' ' || isBreak(text[0]) {
		e.attach(strconv.Itoa(e.Indent))
	}
	last := len(text) - 1
	e.openEnded = isBreak(text[last]) && (last == 0 || isBreak(text[last-1]))
	if e.openEnded {
		e.attach("+")
	} else if !isBreak(text[last]) {
		e.attach("-")
	}
	e.lineBreak()
	e.spaced, e.indenting = true, true
}

func (e *emitter) blockText(text []rune, folded bool) {
	lineStart, indented := true, true
	for i, r := range text {
		if isBreak(r) {
			if folded && r == '\n' && !lineStart && !indented && !isBlank(firstAfterBreaks(text[i:])) {
				e.lineBreak()
			}
			e.breakChar(r)
			lineStart = true
			continue
		}
		if lineStart {
			e.newline()
			indented = r == ' '
		}
		if folded && !lineStart && r == ' ' && at(text, i+1) != ' ' && e.column > e.Width {
			e.newline()
		} else {
			e.char(r)
		}
		lineStart = false
	}
}

func firstAfterBreaks(text []rune) rune {
	for _, r := range text {
		if !isBreak(r) {
			return r
		}
	}
	return 0
}
