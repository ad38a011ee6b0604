package jmespath

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/wasible/wasible/internal/pyjson"
	"github.com/wasible/wasible/plugins/filters/internal/define"
	"github.com/wasible/wasible/sdk/value"
)

// The kinds of token. That of punctuation is its own text.
const (
	kindEnd     = "the end"
	kindName    = "a name"
	kindQuoted  = "a quoted name"
	kindNumber  = "a number"
	kindLiteral = "a literal"
)

type token struct {
	kind  string
	value value.Value
	start int
}

func (p *parser) fail(reason string) {
	panic(failure("Invalid JMESPath expression: " + reason + " at column " + strconv.Itoa(p.next.start) + " of " + value.Repr(p.source)))
}

// advance reads a token into p.next, and returns the one that was there.
func (p *parser) advance() token {
	previous := p.next
	rest := strings.TrimLeft(p.source[p.at:], " \t\r\n")
	p.next = token{start: len(p.source) - len(rest)}
	parts := define.Groups(`(?s)([A-Za-z_]\w*)|(-?\d+)|(["'\x60])((?:\\.|(?!\3)[^\\])*+)\3|\[[\]?]|\|\||&&|[<>!=]=|[-.*\[\],:@(){}|&<>!]|\Z`, rest)
	switch {
	case parts == nil || parts[0] == "-":
		p.fail("an unknown or unclosed token")
	case parts[1] != "":
		p.next.kind, p.next.value = kindName, parts[1]
	case parts[2] != "":
		n, _ := strconv.ParseInt(parts[2], 10, 32) // a larger index is as far out of range
		p.next.kind, p.next.value = kindNumber, int(n)
	case parts[3] != "":
		p.delimited(parts[3], parts[4])
	default:
		p.next.kind = cmp.Or(parts[0], kindEnd)
	}
	p.at = p.next.start + len(parts[0])
	return previous
}

func (p *parser) delimited(delimiter, text string) {
	var err error
	p.next.kind = kindLiteral
	switch unescaped := strings.ReplaceAll(text, `\`+delimiter, delimiter); delimiter {
	case "'":
		p.next.value = unescaped
	case `"`:
		p.next.kind = kindQuoted
		p.next.value, err = pyjson.Loads(`"` + text + `"`)
	default:
		if p.next.value, err = pyjson.Loads(unescaped); err != nil {
			p.next.value, err = pyjson.Loads(`"` + strings.TrimLeft(unescaped, " \t\r\n") + `"`)
		}
	}
	if err != nil {
		p.fail(err.Error())
	}
}
