package pyre

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// class is a set of characters.
type class struct {
	ranges     [][2]rune
	categories []byte // the letters of \d, \S and the like
	negated    bool
	flags      Flags
	ascii      [utf8.RuneSelf]bool // the answers for ASCII, worked out once
}

func (c *class) node() *node {
	for r := range rune(utf8.RuneSelf) {
		c.ascii[r] = c.has(r)
	}
	return &node{kind: nodeClass, class: c, minWidth: 1, maxWidth: 1}
}

func (c *class) has(r rune) bool {
	ascii := c.flags&ASCII != 0
	found := c.inRanges(r)
	if c.flags&IgnoreCase != 0 {
		for other := unicode.SimpleFold(r); other != r && !found; other = unicode.SimpleFold(other) {
			found = (!ascii || max(r, other) < utf8.RuneSelf) && c.inRanges(other)
		}
	}
	for _, letter := range c.categories {
		found = found || inCategory(letter|0x20, r, ascii) == (letter >= 'a')
	}
	return found != c.negated
}

func (c *class) inRanges(r rune) bool {
	for _, span := range c.ranges {
		if span[0] <= r && r <= span[1] {
			return true
		}
	}
	return false
}

func inCategory(letter byte, r rune, ascii bool) bool {
	switch {
	case ascii && r >= utf8.RuneSelf:
		return false
	case letter == 'd':
		return unicode.IsDigit(r)
	case letter == 's':
		return unicode.IsSpace(r) || (!ascii && r >= 0x1c && r <= 0x1f)
	}
	return isWord(r, ascii)
}

func isWord(r rune, ascii bool) bool {
	return r == '_' || ((!ascii || r < utf8.RuneSelf) && (unicode.IsLetter(r) || unicode.IsNumber(r)))
}

const categoryLetters = "dDsSwW"

// class reads on from after a "[".
func (p *parser) class() *node {
	start := p.at - 1
	c := &class{flags: p.flags, negated: p.take("^")}
	for first := true; first || !p.take("]"); first = false {
		if !p.more() {
			p.fail("unterminated character set", start)
			break
		}
		from := p.at
		low := p.classMember(c)
		high := low
		if rest := p.src[p.at:]; len(rest) > 1 && !strings.HasPrefix(rest, "-]") && p.take("-") {
			high = p.classMember(c)
			if low == eof || high < low {
				p.fail("bad character range "+p.src[from:p.at], from)
			}
		}
		c.ranges = append(c.ranges, [2]rune{low, high})
	}
	return c.node()
}

// classMember returns a character, or adds a category to c and returns eof.
func (p *parser) classMember(c *class) rune {
	switch {
	case !p.take(`\`):
		return p.next()
	case p.take(categoryLetters):
		c.categories = append(c.categories, p.src[p.at-1])
		return eof
	}
	return p.escapedChar(p.at - 1)
}
