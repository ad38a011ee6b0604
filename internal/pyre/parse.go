package pyre

import (
	"math"
	"strconv"
	"strings"
	"unicode"
)

type nodeKind uint8

const (
	nodeSequence nodeKind = iota
	nodeEither
	nodeText
	nodeClass
	nodeAnchor
	nodeCapture
	nodeRepeat
	nodeAtomic
	nodeLook
	nodeBackref
	nodeIf
)

const (
	unbounded  = math.MaxInt32
	maxNesting = 200
)

type node struct {
	kind     nodeKind
	children []*node
	text     string
	class    *class
	flags    Flags
	anchor   byte // ^ $ A Z b B
	group    int
	min, max int // a repeat's counts

	lazy, behind, negated bool
	minWidth, maxWidth    int // in characters
}

type parser struct {
	scanner
	flags      Flags
	global     Flags // those that the pattern sets for all of itself
	names      []string
	groups     []*node // nil while a group is open
	conditions [][2]int
	depth      int
}

func parse(pattern string, flags Flags) (tree *node, names []string, all Flags, err error) {
	if flags&Bytes != 0 {
		flags |= ASCII
	}
	p := &parser{scanner: scanner{src: pattern, bytes: flags&Bytes != 0}, flags: flags, names: []string{""}, groups: []*node{nil}}
	tree = p.alternatives()
	if p.global&^flags != 0 {
		// As up to Python 3.10, such flags may stand anywhere, and also govern what comes before them.
		return parse(pattern, flags|p.global)
	}
	if p.more() {
		p.fail("unbalanced parenthesis", p.at)
	}
	for _, condition := range p.conditions {
		if group, at := condition[0], condition[1]; group >= len(p.groups) {
			p.fail("invalid group reference "+strconv.Itoa(group), at)
		}
	}
	return tree, p.names, flags, p.err
}

func (p *parser) alternatives() *node {
	options := []*node{p.sequence()}
	for p.take("|") {
		options = append(options, p.sequence())
	}
	if len(options) == 1 {
		return options[0]
	}
	return choice(nodeEither, options)
}

func choice(kind nodeKind, options []*node) *node {
	n := &node{kind: kind, children: options, minWidth: unbounded}
	for _, option := range options {
		n.minWidth, n.maxWidth = min(n.minWidth, option.minWidth), max(n.maxWidth, option.maxWidth)
	}
	return n
}

func wrap(kind nodeKind, child *node) *node { return choice(kind, []*node{child}) }

func (p *parser) sequence() *node {
	n := &node{kind: nodeSequence}
	repeatable, repeated := false, false
	for p.skipComments(); p.more() && !p.sees("|)"); p.skipComments() {
		start := p.at
		low, high, isRepeat := p.counts()
		switch {
		case !isRepeat:
			bare := !p.sees("(")
			if item := p.atom(); item != nil {
				n.children = append(n.children, item)
				repeatable, repeated = item.kind != nodeAnchor || !bare, false
			}
		case !repeatable:
			p.fail("nothing to repeat", start)
		case repeated:
			p.fail("multiple repeat", start)
		default:
			last := &n.children[len(n.children)-1]
			*last, repeated = p.repeat(*last, low, high), true
		}
	}
	if len(n.children) == 1 {
		return n.children[0]
	}
	for _, child := range n.children {
		n.minWidth, n.maxWidth = min(n.minWidth+child.minWidth, unbounded), min(n.maxWidth+child.maxWidth, unbounded)
	}
	return n
}

func (p *parser) skipComments() {
	for p.flags&Verbose != 0 && p.take(" \t\n\r\v\f#") {
		if p.src[p.at-1] == '#' {
			comment, _, _ := strings.Cut(p.src[p.at:], "\n")
			p.at += len(comment)
		}
	}
}

func (p *parser) counts() (low, high int, ok bool) {
	start := p.at
	switch {
	case p.take("*"):
		return 0, unbounded, true
	case p.take("+"):
		return 1, unbounded, true
	case p.take("?"):
		return 0, 1, true
	case p.take("{") && !p.sees("}"):
		low = p.count(0)
		high = low
		if p.take(",") {
			high = p.count(unbounded)
		}
		if p.take("}") {
			if high < low {
				p.fail("min repeat greater than max repeat", start+1)
			}
			return low, high, true
		}
	}
	p.at = start
	return 0, 0, false
}

func (p *parser) count(missing int) int {
	digits := p.takeUpTo(unbounded, decimal)
	if digits == "" {
		return missing
	}
	n, err := strconv.ParseInt(digits, 10, 32)
	if err != nil && p.sees(",}") {
		p.refuse("the repetition number is too large")
	}
	return int(n)
}

func (p *parser) repeat(body *node, low, high int) *node {
	n := wrap(nodeRepeat, body)
	n.min, n.max = low, high
	n.minWidth, n.maxWidth = min(low*body.minWidth, unbounded), min(high*body.maxWidth, unbounded)
	n.lazy = p.take("?")
	if !n.lazy && p.take("+") {
		return wrap(nodeAtomic, n)
	}
	return n
}

// atom returns nil for a comment or for flags, which match nothing.
func (p *parser) atom() *node {
	switch {
	case p.take("("):
		return p.group()
	case p.take("["):
		return p.class()
	case p.take("^$"):
		return p.anchor()
	case p.take(`\`):
		return p.escape()
	case !p.take("."):
		return p.literal(p.next())
	case p.flags&DotAll != 0:
		return (&class{negated: true}).node()
	}
	return (&class{negated: true, ranges: [][2]rune{{'\n', '\n'}}}).node()
}

func (p *parser) anchor() *node {
	n := &node{kind: nodeAnchor, anchor: p.src[p.at-1], flags: p.flags}
	if n.anchor == '^' && p.flags&Multiline == 0 {
		n.anchor = 'A'
	}
	return n
}

func (p *parser) literal(r rune) *node {
	n := &node{kind: nodeText, text: encode(r, p.bytes), minWidth: 1, maxWidth: 1}
	n.class = &class{ranges: [][2]rune{{r, r}}, flags: p.flags}
	if (p.flags&IgnoreCase != 0 && unicode.SimpleFold(r) != r) || unicode.Is(unicode.Cs, r) {
		return n.class.node()
	}
	return n
}

func (p *parser) escape() *node {
	start := p.at - 1
	switch {
	case p.take("AZbB"):
		return p.anchor()
	case p.take(categoryLetters):
		return (&class{categories: []byte{p.src[p.at-1]}, flags: p.flags}).node()
	case !p.sees(decimal):
		return p.literal(p.escapedChar(start))
	}
	n, isGroup := p.numbered(start)
	if !isGroup {
		return p.literal(rune(n & 0xff))
	}
	if n >= len(p.groups) {
		p.fail("invalid group reference "+strconv.Itoa(n), start+1)
	}
	return p.backref(n, start)
}

func (p *parser) backref(group, at int) *node {
	if p.err != nil || p.groups[group] == nil {
		p.fail("cannot refer to an open group", at)
		return &node{}
	}
	target := p.groups[group]
	return &node{kind: nodeBackref, group: group, flags: p.flags, minWidth: target.minWidth, maxWidth: target.maxWidth}
}
