package syntax

// scope notes how a template, loop, macro or other body uses names. Jinja
// decides before running whether a name can come from outside the template: it
// cannot if the outermost scope that mentions it starts by setting it.
type scope struct {
	outer *scope
	// setFirst has every name that the scope itself mentions.
	setFirst map[string]bool
	// branches counts the if tags that are open.
	branches int
}

// reading is a variable and the scope that reads it.
type reading struct {
	name  *Name
	scope *scope
}

func newScope(outer *scope) *scope { return &scope{outer: outer, setFirst: map[string]bool{}} }

func (s *scope) mention(name string, sets bool) {
	if _, known := s.setFirst[name]; !known {
		s.setFirst[name] = sets && s.branches == 0
	}
}

func (s *scope) assign(target Expr) {
	switch target := target.(type) {
	case *Name:
		s.mention(target.Name, true)
	case *Tuple:
		for _, item := range target.Items {
			s.assign(item)
		}
	}
}

func (p *parser) read(name string) *Name {
	n := &Name{Name: name}
	p.scope.mention(name, false)
	p.readings = append(p.readings, reading{n, p.scope})
	for _, m := range p.macros {
		m.Varargs = m.Varargs || name == "varargs"
		m.Kwargs = m.Kwargs || name == "kwargs"
		m.Caller = m.Caller || name == "caller"
	}
	return n
}

// inScope calls read with s as the current scope.
func (p *parser) inScope(s *scope, read func()) {
	outer := p.scope
	p.scope = s
	read()
	p.scope = outer
}

func (p *parser) markLocals() {
	for _, r := range p.readings {
		for s := r.scope; s != nil; s = s.outer {
			if setFirst, mentioned := s.setFirst[r.name.Name]; mentioned {
				r.name.Local = setFirst
			}
		}
	}
}
