package syntax

import (
	"slices"
	"strings"

	"github.com/wasible/wasible/sdk/value"
)

var constants = map[string]value.Value{
	"true": true, "True": true, "false": false, "False": false, "none": nil, "None": nil,
}

// tuple reads one item, or several with commas between them.
func (p *parser) tuple(item func() Expr, mayBeEmpty bool) Expr {
	var items []Expr
	for k := p.peek().kind; k != variableEnd && k != blockEnd && !p.at(")"); k = p.peek().kind {
		items = append(items, item())
		if !p.accept(",") {
			if len(items) == 1 {
				return items[0]
			}
			break
		}
	}
	if items == nil && !mayBeEmpty {
		p.fail("Expected an expression, got %s", p.peek())
	}
	return &Tuple{items}
}

func (p *parser) expression() Expr {
	defer p.restoreDepth(p.depth)
	p.deepen(nestingCost)
	line := p.peek().line
	x := p.or()
	for p.accept("if") {
		p.deepen(1)
		n := &Conditional{Then: x, Test: p.or(), Line: line}
		if p.accept("else") {
			n.Else = p.expression()
		}
		x = n
	}
	return x
}

// chain reads operands joined by operators that group to the left.
func (p *parser) chain(operand func() Expr, ops ...string) Expr {
	defer p.restoreDepth(p.depth)
	x := operand()
	for p.at(ops...) {
		p.deepen(1)
		if op := p.next().text; op == "and" || op == "or" {
			x = &Logic{op == "or", x, operand()}
		} else {
			x = binary(op, x, operand())
		}
	}
	return x
}

// binary keeps a quirk of Jinja: -2 ** n is -(2 ** n), though -2 ** 2 is (-2) ** 2.
func binary(op string, left, right Expr) Expr {
	if sign, ok := left.(*Unary); ok && op == "**" && isConstant(sign.X) && !isConstant(right) {
		return &Unary{sign.Op, &Binary{op, sign.X, right}}
	}
	return &Binary{op, left, right}
}

func isConstant(x Expr) bool {
	switch x := x.(type) {
	case *Unary:
		return isConstant(x.X)
	case *Binary:
		return isConstant(x.Left) && isConstant(x.Right)
	}
	_, ok := x.(*Const)
	return ok
}

func (p *parser) or() Expr      { return p.chain(p.and, "or") }
func (p *parser) and() Expr     { return p.chain(p.not, "and") }
func (p *parser) sum() Expr     { return p.chain(p.concat, "+", "-") }
func (p *parser) product() Expr { return p.chain(p.power, "*", "/", "//", "%") }
func (p *parser) power() Expr   { return p.chain(p.filtered, "**") }

func (p *parser) not() Expr {
	if !p.accept("not") {
		return p.comparison()
	}
	defer p.restoreDepth(p.depth)
	p.deepen(1)
	return &Not{p.not()}
}

func (p *parser) comparison() Expr {
	first := p.sum()
	var ops []string
	var operands []Expr
	for {
		switch {
		case p.at("==", "!=", "<", "<=", ">", ">=", "in"):
			ops = append(ops, p.next().text)
		case p.acceptPair("not", "in"):
			ops = append(ops, "not in")
		case ops == nil:
			return first
		default:
			return &Compare{ops, append([]Expr{first}, operands...)}
		}
		operands = append(operands, p.sum())
	}
}

func (p *parser) concat() Expr {
	x := p.product()
	if !p.at("~") {
		return x
	}
	parts := []Expr{x}
	for p.accept("~") {
		parts = append(parts, p.product())
	}
	return &Concat{parts}
}

// filtered reads an operand with its filters and tests.
func (p *parser) filtered() Expr {
	defer p.restoreDepth(p.depth)
	for x := p.unary(); ; p.deepen(1) {
		switch {
		case p.accept("|"):
			x = p.filter(x)
		case p.accept("is"):
			x = p.test(x)
		case p.at("("):
			x = p.call(x)
		default:
			return x
		}
	}
}

func (p *parser) unary() Expr {
	if !p.at("-", "+") {
		return p.postfix(p.primary())
	}
	p.deepen(1)
	op := p.next().text
	return &Unary{op, p.unary()}
}

func (p *parser) primary() Expr {
	t := p.next()
	switch {
	case t.kind == name:
		if v, ok := constants[t.text]; ok {
			return &Const{v}
		}
		return p.read(t.text)
	case t.kind == str:
		var joined strings.Builder
		for joined.WriteString(value.Str(t.value)); p.peek().kind == str; {
			joined.WriteString(value.Str(p.next().value))
		}
		p.tree.Members[joined.String()] = true
		return &Const{joined.String()}
	case t.kind == integer || t.kind == float:
		return &Const{t.value}
	case t.text == "(":
		x := p.tuple(p.expression, true)
		p.expect(")")
		return x
	case t.text == "[":
		n := &List{}
		p.commaSeparated("]", func() { n.Items = append(n.Items, p.expression()) })
		return n
	case t.text == "{":
		n := &Dict{}
		p.commaSeparated("}", func() {
			n.Keys = append(n.Keys, p.expression())
			p.expect(":")
			n.Values = append(n.Values, p.expression())
		})
		return n
	}
	failAt(t.line, "unexpected %s", t)
	return nil
}

func (p *parser) commaSeparated(end string, item func()) {
	for !p.accept(end) {
		item()
		if !p.at(end) {
			p.expect(",")
		}
	}
}

func (p *parser) postfix(x Expr) Expr {
	for ; ; p.deepen(1) {
		switch {
		case p.accept("."):
			switch t := p.next(); t.kind {
			case name:
				p.tree.Members[t.text] = true
				x = &Attr{x, t.text, t.text}
			case integer:
				x = &Item{x, &Const{t.value}}
			default:
				failAt(t.line, "expected name or number")
			}
		case p.accept("["):
			x = p.subscript(x)
		case p.at("("):
			x = p.call(x)
		default:
			return x
		}
	}
}

func (p *parser) subscript(x Expr) Expr {
	if p.accept("]") {
		return &Item{x, &Tuple{}}
	}
	var bounds [3]Expr
	if !p.at(":") {
		bounds[0] = p.expression()
	}
	if !p.at(":") {
		index := bounds[0]
		if p.at(",") {
			items := []Expr{index}
			for p.accept(",") {
				items = append(items, p.expression())
			}
			index = &Tuple{items}
		}
		p.closeSubscript()
		return &Item{x, index}
	}
	for i := 1; i < len(bounds) && p.accept(":"); i++ {
		if !p.at(":", "]") {
			bounds[i] = p.expression()
		}
	}
	p.closeSubscript()
	return &Slice{x, bounds}
}

func (p *parser) closeSubscript() {
	if !p.accept("]") {
		p.failExpecting(",")
	}
}

func (p *parser) call(fn Expr) Expr {
	switch fn.(type) {
	case *Name, *Attr:
	default:
		p.tree.Opaque = true
	}
	return p.mentionLookup(&Call{fn, p.arguments()})
}

func (p *parser) arguments() (args Args) {
	p.expect("(")
	p.commaSeparated(")", func() {
		valid := args.StarStar == nil
		switch {
		case p.accept("*"):
			valid = valid && args.Star == nil
			args.Star = p.expression()
		case p.accept("**"):
			args.StarStar = p.expression()
		case p.peek().kind == name && p.second().text == "=":
			keyword := p.next().text
			p.next()
			if slices.ContainsFunc(args.Keywords, func(b Binding) bool { return b.Name == keyword }) {
				p.fail("keyword argument repeated: %s", keyword)
			}
			args.Keywords = append(args.Keywords, Binding{keyword, p.expression()})
		default:
			valid = valid && args.Star == nil && args.Keywords == nil
			args.Positional = append(args.Positional, p.expression())
		}
		if !valid {
			p.fail("invalid syntax for function call expression")
		}
	})
	return args
}

func (p *parser) dottedName() string {
	parts := []string{p.expectKind(name).text}
	for p.accept(".") {
		parts = append(parts, p.expectKind(name).text)
	}
	return strings.Join(parts, ".")
}

func (p *parser) filters(x Expr) Expr {
	defer p.restoreDepth(p.depth)
	for ; p.accept("|"); p.deepen(1) {
		x = p.filter(x)
	}
	return x
}

func (p *parser) filter(x Expr) Expr {
	n := &Filter{X: x, Name: p.dottedName()}
	p.tree.Filters = appendNew(p.tree.Filters, n.Name)
	p.mention("filter", n.Name)
	if p.at("(") {
		n.Args = p.arguments()
		p.mentionArgument(namedByArgument[n.Name].kind, n.Args, namedByArgument[n.Name].index)
	}
	return n
}

func (p *parser) test(x Expr) Expr {
	negated := p.accept("not")
	n := &Test{X: x, Name: p.dottedName()}
	p.tree.Tests = appendNew(p.tree.Tests, n.Name)
	p.mention("test", n.Name)
	switch k := p.peek().kind; {
	case p.at("("):
		n.Args = p.arguments()
	case p.at("is"):
		p.fail("You cannot chain multiple tests with is")
	case p.at("else", "or", "and"):
	case k == name || k == str || k == integer || k == float || p.at("[", "{"):
		n.Args.Positional = []Expr{p.postfix(p.primary())}
	}
	if negated {
		return &Not{n}
	}
	return n
}
