package syntax

import (
	"slices"
	"strings"
)

const (
	// MaxSource is the size of the largest template, in bytes.
	MaxSource = 16 << 20
	// maxDepth bounds the height of a tree, and so the stack that walking it needs.
	maxDepth = 1000
	// nestingCost is what a bracket or tag takes of maxDepth; an operator in a chain takes 1.
	nestingCost = 5
)

type parser struct {
	*Config
	tokens   []token
	tree     *Template
	depth    int
	openTags []openTag
	macros   []*Macro // those being read, outermost first
	inLoop   bool
	scope    *scope
	readings []reading
}

type openTag struct {
	name string
	ends []string
}

// Parse reads a template. Its error is an *Error.
func Parse(src string, config *Config) (tree *Template, err error) {
	defer func() {
		switch problem := recover().(type) {
		case nil:
		case *Error:
			tree, err = nil, problem
		default:
			panic(problem)
		}
	}()
	if len(src) > MaxSource {
		failAt(1, "template is larger than %d MiB", MaxSource>>20)
	}
	p := parser{Config: config, tokens: lex(src, config), tree: &Template{Members: map[string]bool{}}}
	p.inScope(newScope(nil), func() { p.tree.Body = p.statements(nil) })
	p.markLocals()
	return p.tree, nil
}

func (p *parser) peek() *token { return &p.tokens[0] }

func (p *parser) second() *token { return &p.tokens[min(1, len(p.tokens)-1)] }

func (p *parser) next() *token {
	t := p.peek()
	if t.kind != eof {
		p.tokens = p.tokens[1:]
	}
	return t
}

// at reports whether the next token is one of these names or operators.
func (p *parser) at(texts ...string) bool { return slices.Contains(texts, p.peek().text) }

func (p *parser) accept(text string) bool {
	if p.peek().text != text {
		return false
	}
	p.next()
	return true
}

func (p *parser) acceptPair(first, second string) bool {
	return p.second().text == second && p.accept(first) && p.accept(second)
}

func (p *parser) fail(format string, args ...any) { failAt(p.peek().line, format, args...) }

func (p *parser) failExpecting(want string) {
	if p.peek().kind == eof {
		p.fail("unexpected end of template, expected '%s'.", want)
	}
	p.fail("expected token '%s', got %s", want, p.peek())
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.failExpecting(text)
	}
}

func (p *parser) expectKind(k kind) *token {
	if p.peek().kind != k {
		p.failExpecting(string(k))
	}
	return p.next()
}

func (p *parser) deepen(cost int) {
	p.depth += cost
	if p.depth > maxDepth {
		p.fail("template is nested too deeply")
	}
}

func (p *parser) restoreDepth(depth int) { p.depth = depth }

// statements reads up to the name of one of the end tags, or to the end of the template.
func (p *parser) statements(ends []string) (body []Stmt) {
	for {
		t := p.next()
		stmt := Stmt{Line: t.line}
		switch t.kind {
		case data:
			stmt.Node = &Text{t.value}
		case variableBegin:
			stmt.Node = &Print{p.tuple(p.expression, false)}
			p.expectKind(variableEnd)
		case blockBegin:
			if p.at(ends...) {
				return body
			}
			stmt.Node = p.statement()
			p.expectKind(blockEnd)
		default:
			if ends != nil {
				p.fail("Unexpected end of template.%s", p.lookingFor(""))
			}
			return body
		}
		body = append(body, stmt)
	}
}

// body reads the rest of a tag and what follows, and returns the end tag that it met.
func (p *parser) body(tag string, ends ...string) (body []Stmt, end string) {
	defer p.restoreDepth(p.depth)
	p.deepen(nestingCost)
	p.accept(":")
	p.expectKind(blockEnd)
	p.openTags = append(p.openTags, openTag{tag, ends})
	switch read := func() { body = p.statements(ends) }; tag {
	case "if":
		p.scope.branches++
		read()
		p.scope.branches--
	case "block":
		p.inScope(newScope(nil), read)
	default:
		p.inScope(newScope(p.scope), read)
	}
	p.openTags = p.openTags[:len(p.openTags)-1]
	return body, p.next().text
}

// lookingFor explains which tags are open when found, or the end, comes instead.
func (p *parser) lookingFor(found string) string {
	if len(p.openTags) == 0 {
		return ""
	}
	inner := p.openTags[len(p.openTags)-1]
	wanted := "'" + strings.Join(inner.ends, "' or '") + "'"
	hint := " Jinja was looking for the following tags: " + wanted + "."
	if slices.ContainsFunc(p.openTags, func(t openTag) bool { return slices.Contains(t.ends, found) }) {
		hint = " You probably made a nesting mistake. Jinja is expecting this tag, but currently looking for " + wanted + "."
	}
	return hint + " The innermost block that needs to be closed is '" + inner.name + "'."
}

func appendNew(names []string, name string) []string {
	if slices.Contains(names, name) {
		return names
	}
	return append(names, name)
}
