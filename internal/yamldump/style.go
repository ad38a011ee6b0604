package yamldump

import (
	"strings"

	"github.com/wasible/wasible/internal/pyre"
)

func isBreak(r rune) bool { return r == '\n' || r == '\r' || r == 0x85 || r == 0x2028 || r == 0x2029 }

func isBlank(r rune) bool { return r == ' ' || r == '\t' || r == 0 || isBreak(r) }

func isPrintable(r rune) bool {
	return r == '\n' || (r >= ' ' && r <= '~') || (r >= 0xa0 && r <= 0xfffd && r != 0xfeff)
}

// at returns the character at i, or 0 outside the text.
func at(text []rune, i int) rune {
	if i < 0 || i >= len(text) {
		return 0
	}
	return text[i]
}

// allowed says which styles can hold a text.
type allowed struct{ flowPlain, blockPlain, single, block bool }

func analyze(text []rune) allowed {
	if len(text) == 0 {
		return allowed{blockPlain: true, single: true}
	}
	can := allowed{true, true, true, text[len(text)-1] != ' '}
	head := string(text[:min(3, len(text))])
	plain := head != "---" && head != "..." && !strings.ContainsRune("#,[]{}&*!|>'\"%@` ", text[0]) && can.block
	for i, r := range text {
		before, after := at(text, i-1), at(text, i+1)
		switch {
		case !isPrintable(r) || (isBreak(r) && before == ' '):
			return allowed{}
		case isBreak(r):
			plain, can.single = false, can.single && after != ' '
		case r == '#' && isBlank(before), isBlank(after) && (r == ':' || (i == 0 && (r == '?' || r == '-'))):
			plain = false
		case strings.ContainsRune(",?[]{}:", r):
			can.flowPlain = false
		}
	}
	can.flowPlain, can.blockPlain = can.flowPlain && plain, plain
	return can
}

// otherTypes matches the plain scalars that YAML 1.1 reads as something other than text.
const otherTypes = `[-+]?(?:0b[01_]+|0[0-7_]+|0|[1-9][\d_]*|0x[\da-fA-F_]+|[1-9][\d_]*(?::[0-5]?\d)+` +
	`|\d[\d_]*\.[\d_]*(?:[eE][-+]\d+)?|\d[\d_]*(?::[0-5]?\d)+\.[\d_]*|\.(?:inf|Inf|INF))` +
	`|\.\d[\d_]*(?:[eE][-+]\d+)?|\.(?:nan|NaN|NAN)|\d{4}-\d\d-\d\d` +
	`|\d{4}-\d\d?-\d\d?(?:[Tt]|[ \t]+)\d\d?:\d\d:\d\d(?:\.\d*)?(?:[ \t]*(?:Z|[-+]\d\d?(?::\d\d)?))?`

func readsAsText(text string) bool {
	switch text {
	case "", "~", "null", "Null", "NULL", "<<", "=",
		"yes", "Yes", "YES", "no", "No", "NO", "true", "True", "TRUE",
		"false", "False", "FALSE", "on", "On", "ON", "off", "Off", "OFF":
		return false
	}
	if strings.IndexByte("-+.0123456789", text[0]) < 0 {
		return true
	}
	re, _ := pyre.Compile(otherTypes, pyre.ASCII) // the pattern is well formed
	match, err := re.FullMatch(text)
	return match == nil && err == nil
}

const plainStyle = 0

func (e *emitter) chooseStyle(n *node, text []rune, simpleKey bool) byte {
	can, inFlow := analyze(text), e.flowLevel > 0
	style := n.style
	if style == plainStyle && (!can.blockPlain || (inFlow && !can.flowPlain) || (n.tag == "!!str" && !readsAsText(n.text))) {
		style = '\''
	}
	isBlock := style == '|' || style == '>'
	if e.Canonical || (style == '\'' && !can.single) || (isBlock && (!can.block || inFlow || simpleKey)) {
		return '"'
	}
	return style
}
