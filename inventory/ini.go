package inventory

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/wasible/wasible/internal/datafile"
	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/internal/pyliteral"
	"github.com/wasible/wasible/internal/shlex"
	"github.com/wasible/wasible/sdk/value"
)

var (
	iniSection = regexp.MustCompile(`^\[([^:\]\s]+)(?::(\w+))?\]\s*(?:#.*)?$`)
	iniChild   = regexp.MustCompile(`^([^:\]\s]+)\s*(?:#.*)?$`)
)

type iniReader struct {
	*graph
	marks   value.Marks
	pos     value.Pos
	current *group
	kind    string // of the section: hosts, vars or children
	pending map[string]*mention
}

// mention is a group that was named before its own section.
type mention struct {
	pos     value.Pos
	parents []*group // none if it has only had a vars section
}

func (g *graph) readINI(path string) error {
	data, secret, err := g.ReadFile(path)
	if err != nil {
		return err
	}
	r := iniReader{graph: g, marks: datafile.Marks(secret), current: g.ungrouped, kind: "hosts", pending: map[string]*mention{}}
	for i, line := range splitLines(data) {
		r.pos = value.Pos{File: path, Line: i + 1}
		if err := r.line(strings.TrimSpace(line)); err != nil {
			return at(r.pos, err)
		}
	}
	if len(r.pending) == 0 {
		return nil
	}
	name := slices.MinFunc(slices.Collect(maps.Keys(r.pending)), func(a, b string) int { return r.pending[a].pos.Line - r.pending[b].pos.Line })
	first := r.pending[name]
	if len(first.parents) == 0 {
		return diag.Parsef(first.pos, "Section [%s:vars] not valid for undefined group: %s", name, name)
	}
	return diag.Parsef(first.pos, "Section [%s:children] includes undefined group: %s", first.parents[0].name, name)
}

func (r *iniReader) line(line string) error {
	if line == "" || line[0] == '#' || line[0] == ';' {
		return nil
	}
	if !utf8.ValidString(line) || strings.Contains(line, "\x00") {
		return errors.New("this is not UTF-8 text; save the file as UTF-8")
	}
	if m := iniSection.FindStringSubmatch(line); m != nil {
		return r.section(r.groupName(m[1]), cmp.Or(m[2], "hosts"))
	}
	switch {
	case line[0] == '[' && strings.HasSuffix(line, "]"):
		return fmt.Errorf("Invalid section entry: '%s'. A section's name can hold no spaces", line)
	case r.kind == "hosts":
		return r.hostLine(line)
	case r.kind == "children":
		return r.childLine(line)
	}
	key, text, ok := strings.Cut(line, "=")
	if !ok {
		return fmt.Errorf("Expected key=value, got: %s", r.quote(line))
	}
	vars := &value.Dict{}
	vars.SetAt(strings.TrimSpace(key), r.literal(strings.TrimSpace(text)), r.pos)
	return r.setGroupVars(r.current, vars)
}

// quote keeps the text of a vaulted file out of messages.
func (r *iniReader) quote(text string) string {
	if r.marks&value.Secret != 0 {
		return "(vaulted text)"
	}
	return text
}

func (r *iniReader) section(name, kind string) (err error) {
	if kind != "hosts" && kind != "vars" && kind != "children" {
		return fmt.Errorf("Section [%s:%s] has unknown type: %s", name, kind, kind)
	}
	if kind == "vars" && r.groups[name] == nil && r.pending[name] == nil {
		r.pending[name] = &mention{pos: r.pos}
	}
	r.kind = kind
	if r.current, err = r.addGroup(name); err != nil || kind == "vars" || r.pending[name] == nil {
		return err
	}
	for _, parent := range r.pending[name].parents {
		if _, err := parent.addChild(r.current); err != nil {
			return err
		}
	}
	delete(r.pending, name)
	return nil
}

func (r *iniReader) childLine(line string) error {
	m := iniChild.FindStringSubmatch(line)
	if m == nil {
		return fmt.Errorf("Expected group name, got: %s", r.quote(line))
	}
	name := r.groupName(m[1])
	if child := r.groups[name]; child != nil {
		_, err := r.current.addChild(child)
		return err
	}
	if r.pending[name] == nil {
		r.pending[name] = &mention{pos: r.pos}
	}
	r.pending[name].parents = append(r.pending[name].parents, r.current)
	return nil
}

func (r *iniReader) hostLine(line string) error {
	words, err := shlex.SplitComments(line)
	if err != nil || len(words) == 0 {
		return fmt.Errorf("Error parsing host definition: %w", cmp.Or(err, errors.New("no host name")))
	}
	names, port, err := expandHosts(words[0])
	if err != nil {
		return err
	}
	if strings.HasSuffix(words[0], ":") || words[0] == "---" {
		return fmt.Errorf("Invalid host pattern '%s' supplied, which looks like YAML", words[0])
	}
	vars := &value.Dict{}
	for _, word := range words[1:] {
		key, text, ok := strings.Cut(word, "=")
		if !ok {
			return fmt.Errorf("Expected key=value host variable assignment, got: %s", r.quote(word))
		}
		vars.SetAt(key, r.literal(text), r.pos)
	}
	return r.addHosts(r.current, names, port, vars)
}

// literal reads a value as a Python literal if it is one, and else as text.
func (r *iniReader) literal(text string) value.Value {
	v, err := pyliteral.Eval(text)
	if err != nil {
		v = text
	} else if bytes, ok := v.(value.Bytes); ok {
		v = string(bytes)
	}
	return value.Mark(v, r.marks)
}
