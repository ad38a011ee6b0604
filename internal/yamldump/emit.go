package yamldump

import (
	"cmp"
	"math"
	"strings"
)

const maxSimpleKey = 128

type emitter struct {
	Options
	out       strings.Builder
	column    int
	margin    int // the current indentation; -1 outside the root
	flowLevel int
	// spaced and indenting say that the line ends in white space, and that it
	// holds only indentation and the indicators that count as such.
	spaced, indenting bool
	openEnded         bool // a block scalar has kept its last line breaks
}

// place is where a node stands in its parent.
type place int

const (
	asItem place = iota
	inMapping
	asSimpleKey
)

func emitDocument(root *node, options Options) string {
	e := emitter{Options: options, margin: -1, spaced: true, indenting: true}
	e.LineBreak = cmp.Or(e.LineBreak, "\n")
	if e.Indent < 2 || e.Indent > 9 {
		e.Indent = 2
	}
	if e.Width < 0 {
		e.Width = math.MaxInt
	} else if e.Width <= 2*e.Indent {
		e.Width = 80
	}
	if e.ExplicitStart || e.Canonical {
		e.indicator("---")
	}
	if e.Canonical {
		e.newline()
	}
	e.node(root, asItem)
	e.newline()
	if e.ExplicitEnd || e.openEnded {
		e.indicator("...")
		e.newline()
	}
	return e.out.String()
}

// attach writes ASCII with no space before it.
func (e *emitter) attach(text string) {
	e.out.WriteString(text)
	e.column += len(text)
	e.spaced, e.indenting = false, false
}

func (e *emitter) indicator(text string) {
	if !e.spaced {
		e.attach(" ")
	}
	e.attach(text)
}

// bullet writes an indicator that a nested block may follow on the same line.
func (e *emitter) bullet(text string) {
	e.newline()
	e.indicator(text)
	e.indenting = true
}

func (e *emitter) lineBreak() {
	e.out.WriteString(e.LineBreak)
	e.column = 0
}

// newline moves to the margin, on a new line unless this one is still bare.
func (e *emitter) newline() {
	margin := max(e.margin, 0)
	if !e.indenting || e.column > margin || (e.column == margin && !e.spaced) {
		e.lineBreak()
	}
	e.attach(strings.Repeat(" ", margin-e.column))
	e.spaced, e.indenting = true, true
}

func (e *emitter) node(n *node, at place) {
	if n.written {
		e.indicator("*" + n.anchor)
		return
	}
	n.written = true
	if n.anchor != "" {
		e.indicator("&" + n.anchor)
	}
	outer := e.margin
	e.margin = max(outer, 0) + e.Indent
	if n.isScalar() {
		e.scalar(n, at == asSimpleKey)
	} else if n.flow || e.flowLevel > 0 || e.Canonical || len(n.children) == 0 {
		e.flowCollection(n, outer)
	} else {
		if outer < 0 || (n.tag == "!!seq" && at != asItem && !e.indenting) {
			e.margin = max(outer, 0)
		}
		e.blockCollection(n)
	}
	e.margin = outer
}

func (e *emitter) blockCollection(n *node) {
	for i, child := range n.children {
		switch {
		case n.tag == "!!seq":
			e.bullet("-")
			e.node(child, asItem)
		case i%2 == 1:
			e.node(child, inMapping)
		case isSimpleKey(child):
			e.newline()
			e.node(child, asSimpleKey)
			e.attach(":")
		default:
			e.bullet("?")
			e.node(child, inMapping)
			e.bullet(":")
		}
	}
}

func (e *emitter) flowCollection(n *node, outer int) {
	brackets, step := "[]", 1
	if n.tag == "!!map" {
		brackets, step = "{}", 2
	}
	if e.Canonical {
		e.indicator(n.tag)
	}
	e.indicator(brackets[:1])
	e.spaced = true
	e.flowLevel++
	for i := 0; i < len(n.children); i += step {
		if i > 0 {
			e.attach(",")
		}
		e.wrap()
		if step == 2 {
			e.flowKey(n.children[i])
		}
		e.node(n.children[i+step-1], asItem)
	}
	e.flowLevel--
	e.margin = outer
	if e.Canonical && len(n.children) > 0 {
		e.attach(",")
		e.newline()
	}
	e.attach(brackets[1:])
}

func (e *emitter) wrap() {
	if e.Canonical || e.column > e.Width {
		e.newline()
	}
}

func (e *emitter) flowKey(key *node) {
	if !e.Canonical && isSimpleKey(key) {
		e.node(key, asSimpleKey)
		e.attach(":")
		return
	}
	e.indicator("?")
	e.node(key, inMapping)
	e.wrap()
	e.indicator(":")
}

func isSimpleKey(n *node) bool {
	return len(n.children) == 0 && len(n.text) <= maxSimpleKey && !strings.ContainsFunc(n.text, isBreak)
}
