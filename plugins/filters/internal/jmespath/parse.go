package jmespath

import (
	"strconv"
	"strings"

	"github.com/wasible/wasible/sdk/value"
)

type parser struct {
	source string
	at     int
	next   token
	steps  int
}

// maxSteps bounds the operators of an expression, and so how deeply it recurses.
const maxSteps = 2000

// How tightly each operator binds. A projection ends at one weaker than powerStop.
const (
	powerPipe = iota + 1
	powerOr
	powerAnd
	powerCompare
	powerFlatten
	powerStop
	powerStar
	powerFilter
	powerDot
	powerNot
	powerBracket
)

func power(kind string) int {
	switch kind {
	case "|":
		return powerPipe
	case "||":
		return powerOr
	case "&&":
		return powerAnd
	case "==", "!=", "<", "<=", ">", ">=":
		return powerCompare
	case "[]":
		return powerFlatten
	case "[?":
		return powerFilter
	case ".":
		return powerDot
	case "[":
		return powerBracket
	}
	return 0
}

func (p *parser) accept(kind string) bool {
	found := p.next.kind == kind
	if found {
		p.advance()
	}
	return found
}

func (p *parser) expect(kind string) {
	if !p.accept(kind) {
		p.fail("expected " + kind + " but found " + p.next.kind)
	}
}

func (p *parser) count() {
	p.steps++
	if p.steps > maxSteps {
		p.fail("more than " + strconv.Itoa(maxSteps) + " operators")
	}
}

func (p *parser) expression(weakest int) query {
	left := p.operand()
	for power(p.next.kind) > weakest {
		left = p.operator(left)
	}
	return left
}

func (p *parser) operand() query {
	p.count()
	switch p.next.kind {
	case "[]", "[?":
		return p.operator(itself)
	case kindLiteral, kindName, kindQuoted, "@", "*", "(", "{", "[", "!", "&":
	default:
		p.fail("unexpected " + p.next.kind)
	}
	switch t := p.advance(); t.kind {
	case kindLiteral:
		return func(value.Value) value.Value { return t.value }
	case kindName, kindQuoted:
		if t.kind == kindName && p.accept("(") {
			return call(value.Str(t.value), p.list(")"))
		}
		return field(t.value)
	case "*":
		return project(valuesOf, p.projected(powerStar))
	case "(":
		inner := p.expression(0)
		p.expect(")")
		return inner
	case "{":
		return p.selectDict()
	case "[":
		if p.next.kind == kindNumber || p.next.kind == ":" || (p.next.kind == "*" && strings.HasPrefix(strings.TrimSpace(p.source[p.at:]), "]")) {
			return p.bracket(itself)
		}
		return p.selectList()
	case "!":
		inner := p.expression(powerNot)
		return func(v value.Value) value.Value { return !isTrue(inner(v)) }
	case "&":
		inner := p.expression(0)
		return func(value.Value) value.Value { return inner }
	}
	return itself
}

func (p *parser) operator(left query) query {
	p.count()
	switch kind := p.advance().kind; kind {
	case ".":
		if p.accept("*") {
			return project(pipe(left, valuesOf), p.projected(powerDot))
		}
		return pipe(left, p.afterDot(powerDot))
	case "[":
		return p.bracket(left)
	case "[]":
		return project(pipe(left, flatten), p.projected(powerFlatten))
	case "[?":
		condition := p.expression(0)
		p.expect("]")
		return project(pipe(left, where(condition)), p.projected(powerFilter))
	case "|":
		return pipe(left, p.expression(powerPipe))
	default:
		return binary(kind, left, p.expression(power(kind)))
	}
}

// projected reads what a projection does to each item.
func (p *parser) projected(weakest int) query {
	switch {
	case power(p.next.kind) < powerStop:
		return itself
	case p.accept("."):
		return p.afterDot(weakest)
	}
	return p.expression(weakest)
}

func (p *parser) afterDot(weakest int) query {
	switch {
	case p.accept("["):
		return p.selectList()
	case p.accept("{"):
		return p.selectDict()
	case p.next.kind != kindName && p.next.kind != kindQuoted && p.next.kind != "*":
		p.expect(kindName)
	}
	return p.expression(weakest)
}

// bracket reads an index, a slice or a star, from after the "[".
func (p *parser) bracket(left query) query {
	if p.accept("*") {
		p.expect("]")
		return project(left, p.projected(powerStar))
	}
	var bounds []value.Value
	for more := true; more; more = len(bounds) < 3 && p.accept(":") {
		var bound value.Value
		if p.next.kind == kindNumber {
			bound = p.advance().value
		}
		bounds = append(bounds, bound)
	}
	if len(bounds) == 1 && bounds[0] == nil {
		p.expect(kindNumber)
	}
	p.expect("]")
	if len(bounds) == 1 {
		return pipe(left, index(bounds[0].(int)))
	}
	bounds = append(bounds, nil)
	return project(pipe(left, slice(bounds[0], bounds[1], bounds[2])), p.projected(powerStar))
}

func (p *parser) list(closer string) (items []query) {
	for !p.accept(closer) {
		if len(items) > 0 {
			p.expect(",")
		}
		items = append(items, p.expression(0))
	}
	return items
}

func (p *parser) selectList() query {
	items := p.list("]")
	if len(items) == 0 {
		p.fail("an empty selection")
	}
	return unlessNull(func(v value.Value) value.Value { return value.NewList(evaluate(items, v)...) })
}

func (p *parser) selectDict() query {
	var keys []value.Value
	var items []query
	for more := true; more; more = p.accept(",") {
		keys = append(keys, p.next.value)
		if !p.accept(kindQuoted) {
			p.expect(kindName)
		}
		p.expect(":")
		items = append(items, p.expression(0))
	}
	p.expect("}")
	return unlessNull(func(v value.Value) value.Value {
		out := &value.Dict{}
		for i, item := range evaluate(items, v) {
			out.Set(keys[i], item)
		}
		return out
	})
}
