package pyre

import (
	"strconv"
	"strings"
)

// part is a piece of a replacement: text and then, unless it is -1, a group.
type part struct {
	text  string
	group int
}

func (re *Regexp) parseTemplate(template string) ([]part, error) {
	s := &scanner{src: template, bytes: re.flags&Bytes != 0}
	var parts []part
	for s.more() {
		text, _, _ := strings.Cut(template[s.at:], `\`)
		s.at += len(text)
		parts = append(parts, part{text, -1})
		if s.take(`\`) {
			parts = append(parts, re.templateEscape(s))
		}
	}
	if s.err != nil {
		return nil, s.err
	}
	return parts, nil
}

func (re *Regexp) templateEscape(s *scanner) part {
	start := s.at - 1
	var group int
	at := s.at
	switch {
	case s.take("g"):
		if !s.take("<") {
			s.fail("missing <", s.at)
		}
		at = s.at
		name := s.name(">")
		var err error
		if group, err = strconv.Atoi(name); err != nil || group < 0 {
			s.checkIdentifier(name, at)
			group = re.GroupIndex(name)
			if group < 0 {
				s.refuse("unknown group name '" + name + "'")
			}
		}
	case s.sees(decimal):
		var isGroup bool
		group, isGroup = s.numbered(start)
		if !isGroup {
			return part{encode(rune(group&0xff), s.bytes), -1}
		}
	default:
		if r, known := s.simpleEscape(start); known {
			return part{string(r), -1}
		}
		return part{s.src[start:s.at], -1}
	}
	if group > re.NumGroups() {
		s.fail("invalid group reference "+strconv.Itoa(group), at)
	}
	return part{"", group}
}

func (m *Match) expand(out *strings.Builder, parts []part) {
	for _, p := range parts {
		out.WriteString(p.text)
		if p.group >= 0 {
			out.WriteString(m.Group(p.group))
		}
	}
}
