package syntax

import (
	"slices"
	"strings"
)

func (p *parser) statement() any {
	if p.peek().kind != name {
		p.fail("tag name expected")
	}
	t := p.next()
	switch tag := t.text; {
	case tag == "if":
		return p.ifTag()
	case tag == "for":
		return p.forTag()
	case tag == "set":
		return p.setTag()
	case tag == "with":
		return p.withTag()
	case tag == "macro":
		m := &Macro{Name: p.variableName()}
		p.scope.mention(m.Name, true)
		p.parameters(m)
		return p.macroBody(m, tag)
	case tag == "call":
		return p.callTag()
	case tag == "filter":
		capture := &Capture{}
		filtered := p.filters(p.filter(capture))
		capture.Body = p.detachedBody(tag)
		return &Emit{filtered}
	case tag == "block":
		return p.blockTag()
	case tag == "extends" || tag == "include" || tag == "import" || tag == "from":
		return p.loadingTag(tag)
	case tag == "print":
		return &Print{p.expression()}
	case tag == "autoescape": // Ansible's environments never escape output
		p.expression()
		body, _ := p.body(tag, "endautoescape")
		return &With{Body: body}
	case tag == "do" && p.Do:
		return &Do{p.tuple(p.expression, false)}
	case (tag == "break" || tag == "continue") && p.LoopControls:
		if !p.inLoop {
			p.fail("'%s' outside loop", tag)
		}
		return &Jump{Break: tag == "break"}
	}
	failAt(t.line, "Encountered unknown tag '%s'.%s", t.text, p.lookingFor(t.text))
	return nil
}

func (p *parser) ifTag() *If {
	first := &If{}
	for n := first; ; {
		var end string
		n.Test = p.tuple(p.or, false)
		n.Then, end = p.body("if", "elif", "else", "endif")
		switch end {
		case "elif":
			next := &If{}
			n.Else = []Stmt{{p.peek().line, next}}
			n = next
			continue
		case "else":
			n.Else, _ = p.body("if", "endif")
		}
		return first
	}
}

func (p *parser) forTag() *For {
	n := &For{Target: p.target(p.primary)}
	if assigns(n.Target, "loop") {
		p.fail("Can't assign to special loop variable in for-loop target")
	}
	p.expect("in")
	n.Items = p.tuple(p.or, false)
	if p.accept("if") {
		p.inScope(newScope(p.scope), func() { n.Test = p.expression() })
	}
	n.Recursive = p.accept("recursive")
	wasInLoop := p.inLoop
	p.inLoop = true
	body, end := p.body("for", "endfor", "else")
	n.Body, p.inLoop = body, wasInLoop
	if end == "else" {
		n.Else, _ = p.body("for", "endfor")
	}
	return n
}

func assigns(target Expr, variable string) bool {
	if tuple, ok := target.(*Tuple); ok {
		return slices.ContainsFunc(tuple.Items, func(item Expr) bool { return assigns(item, variable) })
	}
	n, ok := target.(*Name)
	return ok && n.Name == variable
}

// target reads the left side of an assignment.
func (p *parser) target(item func() Expr) (target Expr) {
	// Assigning to a name is not reading it.
	macros := p.macros
	p.macros = nil
	p.inScope(newScope(nil), func() { target = p.tuple(item, false) })
	p.macros = macros
	p.checkTarget(target)
	return target
}

func (p *parser) checkTarget(target Expr) {
	switch target := target.(type) {
	case *Name, *Attr:
	case *Tuple:
		for _, item := range target.Items {
			p.checkTarget(item)
		}
	case *Const:
		p.fail("can't assign to 'const'")
	default:
		p.fail("can't assign to an expression")
	}
}

func (p *parser) variableName() string {
	text := p.expectKind(name).text
	if _, reserved := constants[text]; reserved {
		p.fail("can't assign to 'name'")
	}
	return text
}

func (p *parser) setTag() *Set {
	target := p.target(func() Expr {
		x := p.primary()
		if _, isName := x.(*Name); isName && p.accept(".") {
			return &Attr{X: x, Name: p.expectKind(name).text}
		}
		return x
	})
	defer p.scope.assign(target)
	if p.accept("=") {
		return &Set{target, p.tuple(p.expression, false)}
	}
	capture := &Capture{}
	filtered := p.filters(capture)
	capture.Body = p.detachedBody("set")
	return &Set{target, filtered}
}

func (p *parser) withTag() *With {
	n := &With{}
	for p.peek().kind != blockEnd {
		if n.Targets != nil {
			p.expect(",")
		}
		n.Targets = append(n.Targets, p.target(p.primary))
		p.expect("=")
		n.Values = append(n.Values, p.expression())
	}
	n.Body, _ = p.body("with", "endwith")
	return n
}

// detachedBody reads a body from which break and continue cannot leave.
func (p *parser) detachedBody(tag string) []Stmt {
	wasInLoop := p.inLoop
	p.inLoop = false
	body, _ := p.body(tag, "end"+tag)
	p.inLoop = wasInLoop
	return body
}

func (p *parser) parameters(m *Macro) {
	p.expect("(")
	for !p.accept(")") {
		if m.Params != nil {
			p.expect(",")
		}
		param := Binding{Name: p.variableName()}
		if p.accept("=") {
			p.inScope(newScope(p.scope), func() { param.Value = p.expression() })
		} else if m.Params != nil && m.Params[len(m.Params)-1].Value != nil {
			p.fail("non-default argument follows default argument")
		}
		m.Params = append(m.Params, param)
	}
}

func (p *parser) macroBody(m *Macro, tag string) *Macro {
	p.macros = append(p.macros, m)
	m.Body = p.detachedBody(tag)
	p.macros = p.macros[:len(p.macros)-1]
	for _, param := range m.Params {
		m.Varargs = m.Varargs && param.Name != "varargs"
		m.Kwargs = m.Kwargs && param.Name != "kwargs"
		m.Caller = m.Caller && param.Name != "caller"
	}
	return m
}

func (p *parser) callTag() *Emit {
	caller := &Macro{Name: "caller"}
	if p.at("(") {
		p.parameters(caller)
	}
	call, ok := p.expression().(*Call)
	if !ok {
		p.fail("expected call")
	}
	call.Args.Keywords = append(call.Args.Keywords, Binding{"caller", p.macroBody(caller, "call")})
	return &Emit{call}
}

func (p *parser) blockTag() *Block {
	n := &Block{Name: p.expectKind(name).text}
	n.Scoped = p.accept("scoped")
	n.Required = p.accept("required")
	if p.at("-") {
		p.fail("Block names in Jinja have to be valid Python identifiers and may not contain hyphens, use an underscore instead.")
	}
	if p.tree.Blocks[n.Name] != nil {
		p.fail("block '%s' defined twice", n.Name)
	}
	if p.tree.Blocks == nil {
		p.tree.Blocks = map[string]*Block{}
	}
	p.tree.Blocks[n.Name] = n
	n.Body = p.detachedBody("block")
	if n.Required && slices.ContainsFunc(n.Body, isContent) {
		p.fail("Required blocks can only contain comments or whitespace")
	}
	p.accept(n.Name)
	return n
}

func isContent(stmt Stmt) bool {
	text, ok := stmt.Node.(*Text)
	if !ok {
		return true
	}
	s, _ := text.Value.(string)
	return trimSpace(s) != ""
}

func (p *parser) loadingTag(tag string) any {
	p.tree.Opaque = true
	template := p.expression()
	switch tag {
	case "extends":
		if slices.ContainsFunc(p.openTags, func(t openTag) bool { return t.name != "if" }) {
			p.fail("cannot use extend from a non top-level scope")
		}
		return &Extends{template}
	case "include":
		n := &Include{Template: template, IgnoreMissing: p.acceptPair("ignore", "missing"), WithContext: true}
		p.contextClause(&n.WithContext)
		return n
	case "import":
		p.expect("as")
		n := &Import{Template: template, As: p.variableName()}
		p.contextClause(&n.WithContext)
		return n
	}
	p.expect("import")
	n := &Import{Template: template}
	for !p.contextClause(&n.WithContext) {
		alias := Alias{Name: p.variableName()}
		if strings.HasPrefix(alias.Name, "_") {
			p.fail("names starting with an underline can not be imported")
		}
		alias.As = alias.Name
		if p.accept("as") {
			alias.As = p.variableName()
		}
		n.Names = append(n.Names, alias)
		if p.contextClause(&n.WithContext) || !p.accept(",") {
			break
		}
	}
	return n
}

func (p *parser) contextClause(with *bool) (found bool) {
	switch {
	case p.acceptPair("with", "context"):
		*with = true
	case p.acceptPair("without", "context"):
		*with = false
	default:
		return false
	}
	return true
}
