package pyre

import (
	"strconv"
	"strings"
)

// group reads on from after a "(".
func (p *parser) group() *node {
	start := p.at - 1
	p.depth++
	defer func() { p.depth-- }()
	switch {
	case p.depth > maxNesting:
		p.fail("groups are nested more than "+strconv.Itoa(maxNesting)+" deep", start)
		return nil
	case !p.take("?"):
		return p.capture("", start)
	case p.take(":"):
		return p.body(start)
	case p.take(">"):
		return wrap(nodeAtomic, p.body(start))
	case p.take("("):
		return p.conditional(start)
	case p.take("#"):
		comment, _, closed := strings.Cut(p.src[p.at:], ")")
		p.at += len(comment)
		if !closed || !p.take(")") {
			p.fail("missing ), unterminated comment", start)
		}
		return nil
	case p.sees("aimsuxL-"):
		return p.inlineFlags(start)
	case p.take("P"):
		if p.take("<=") {
			return p.named(start)
		}
	default:
		behind := p.take("<")
		if p.take("=!") {
			return p.look(start, behind)
		}
	}
	if p.next() == eof {
		p.fail("unexpected end of pattern", p.at)
	}
	p.fail("unknown extension "+p.src[start+1:p.at], start+1)
	return nil
}

func (p *parser) body(start int) *node {
	n := p.alternatives()
	p.closeGroup(start)
	return n
}

func (p *parser) closeGroup(start int) {
	if !p.take(")") {
		p.fail("missing ), unterminated subpattern", start)
	}
}

func (p *parser) capture(name string, start int) *node {
	group := len(p.groups)
	p.groups, p.names = append(p.groups, nil), append(p.names, name)
	n := wrap(nodeCapture, p.body(start))
	n.group, p.groups[group] = group, n
	return n
}

func (p *parser) named(start int) *node {
	at := p.at
	if p.src[at-1] == '=' {
		return p.backref(p.knownGroup(p.name(")"), at), at)
	}
	name := p.name(">")
	p.checkIdentifier(name, at)
	if earlier := groupIndex(p.names, name); earlier >= 0 {
		p.fail("redefinition of group name '"+name+"' as group "+strconv.Itoa(len(p.groups))+"; was group "+strconv.Itoa(earlier), at)
	}
	return p.capture(name, start)
}

func (p *parser) knownGroup(name string, at int) int {
	p.checkIdentifier(name, at)
	group := groupIndex(p.names, name)
	if group < 0 {
		p.fail("unknown group name '"+name+"'", at)
	}
	return group
}

func (p *parser) look(start int, behind bool) *node {
	negated := p.src[p.at-1] == '!'
	body := p.body(start)
	if behind && body.minWidth != body.maxWidth {
		p.refuse("look-behind requires fixed-width pattern")
	}
	return &node{kind: nodeLook, children: []*node{body}, behind: behind, negated: negated}
}

func (p *parser) conditional(start int) *node {
	at := p.at
	name := p.name(")")
	group, err := strconv.Atoi(name)
	if err != nil || group < 0 {
		group = p.knownGroup(name, at)
	} else if group == 0 {
		p.fail("bad group number", at)
	}
	p.conditions = append(p.conditions, [2]int{group, at})
	branches := []*node{p.sequence(), {}}
	if p.take("|") {
		branches[1] = p.sequence()
	}
	if p.sees("|") {
		p.fail("conditional backref with more than two branches", p.at)
	}
	p.closeGroup(start)
	n := choice(nodeIf, branches)
	n.group = group
	return n
}

func (p *parser) flagLetters() (flags Flags) {
	for p.take("aimsuxL") {
		flags |= [...]Flags{ASCII, IgnoreCase, Multiline, DotAll, 0, Verbose, 0}[strings.IndexByte("aimsuxL", p.src[p.at-1])]
	}
	return flags
}

func (p *parser) inlineFlags(start int) *node {
	outer := p.flags
	added := p.flagLetters()
	p.flags |= added
	if p.take(")") {
		p.global |= added
		return nil
	}
	missing := "missing -, : or )"
	if p.take("-") {
		missing = "missing :"
		if !p.sees("imsx") {
			p.fail("missing flag", p.at)
		}
		p.flags &^= p.flagLetters()
	}
	if !p.take(":") {
		if p.more() && p.src[p.at]|0x20 >= 'a' && p.src[p.at]|0x20 <= 'z' {
			missing = "unknown flag"
		}
		p.fail(missing, p.at)
	}
	n := p.body(start)
	p.flags = outer
	return n
}
