package plugindoc

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/needs"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

const pageWidth = 100

// A page is text for a terminal, which no manifest can repaint.
type page struct{ strings.Builder }

func (p *page) line(format string, args ...any) {
	p.WriteString(needs.Printable(strings.TrimRight(fmt.Sprintf(format, args...), " ")) + "\n")
}

func (p *page) heading(title string) { p.WriteString("\n" + title + "\n") }

// wrap starts with lead, and indents further lines as far.
func (p *page) wrap(lead, text string) {
	line, empty := lead, true
	for word := range strings.FieldsSeq(text) {
		if !empty && len(line)+len(word) > pageWidth {
			p.line("%s", line)
			line = strings.Repeat(" ", len(lead))
		}
		line, empty = line+word+" ", false
	}
	if !empty {
		p.line("%s", line)
	}
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

// Text returns an entry's page.
func (e Entry) Text() string {
	var p page
	p.line("> %s %s (%s)", strings.ToUpper(e.Kind), e.FullName, e.origin())
	p.line("")
	p.wrap("  ", e.Description)
	if len(e.Aliases) > 0 {
		p.wrap("  ", "Also known as "+strings.Join(e.Aliases, ", ")+".")
	}
	if e.Kind == protocol.KindModule && !e.CheckMode && !e.Interpreted {
		p.line("  It is skipped in check mode.")
	}
	if len(e.Options) > 0 {
		p.heading("OPTIONS (= is required):")
		p.options("", &e.Spec)
	}
	if len(e.Notes) > 0 {
		p.heading("NOTES:")
	}
	for _, note := range e.Notes {
		p.wrap("  * ", note)
	}
	p.needs(e)
	if e.Examples != "" {
		p.heading("EXAMPLES:")
	}
	for line := range strings.Lines(e.Examples) {
		p.line("%s", strings.TrimRight(line, "\r\n"))
	}
	if len(e.Returns) > 0 {
		p.heading("RETURN VALUES:")
	}
	for _, key := range sortedKeys(e.Returns) {
		p.wrap("- "+key+": ", e.Returns[key])
	}
	return p.String()
}

func (e Entry) origin() string {
	switch {
	case e.isNative():
		return "part of wasible itself"
	case e.Trust == catalog.Builtin:
		return "built in, pack " + e.Plugin
	}
	return e.File
}

func (p *page) needs(e Entry) {
	if e.isNative() {
		return
	}
	if e.Interpreted {
		p.heading("NEEDS (Python declares none, so this is the default for its kind):")
	} else {
		p.heading("NEEDS:")
	}
	items := needs.Split(e.Needs)
	if len(items) == 0 {
		p.line("  nothing")
	}
	for _, item := range items {
		p.line("  * %s", items.Line(item))
	}
}

func (p *page) options(indent string, spec *protocol.Spec) {
	for _, name := range sortedKeys(spec.Options) {
		option, mark := spec.Options[name], "-"
		if option.Required {
			mark = "="
		}
		p.line("%s%s %s (%s)", indent, mark, name, traits(option))
		p.wrap(indent+"    ", option.Description)
		if option.Unsupported != "" {
			p.wrap(indent+"    ", "Not supported: "+option.Unsupported)
		}
		p.options(indent+"    ", &option.Spec)
	}
	p.rules(indent, spec)
}

func (p *page) rules(indent string, spec *protocol.Spec) {
	for _, rule := range []struct {
		lead   string
		groups [][]string
	}{{"Give at most one of", spec.MutuallyExclusive}, {"Give all or none of", spec.RequiredTogether}, {"Give at least one of", spec.RequiredOneOf}} {
		for _, group := range rule.groups {
			p.wrap(indent, rule.lead+": "+strings.Join(group, ", ")+".")
		}
	}
	for _, rule := range spec.RequiredIf {
		if len(rule) < 3 {
			continue
		}
		required, _ := value.AsSlice(rule[2])
		joiner := " and "
		if len(rule) > 3 && value.Truthy(rule[3]) {
			joiner = " or "
		}
		p.wrap(indent, fmt.Sprintf("If %s is %s, give %s.", value.Str(rule[0]), shown(rule[1]), joined(required, joiner)))
	}
	for _, name := range sortedKeys(spec.RequiredBy) {
		p.wrap(indent, "With "+name+", give "+strings.Join(spec.RequiredBy[name], " and ")+".")
	}
}

func traits(option *protocol.Option) string {
	all := []string{cmp.Or(option.Type, "str")}
	if option.Elements != "" {
		all[0] += " of " + option.Elements
	}
	if option.Default != nil {
		all = append(all, "default: "+shown(option.Default))
	}
	if len(option.Choices) > 0 {
		all = append(all, "choices: "+joined(option.Choices, ", "))
	}
	if len(option.Aliases) > 0 {
		all = append(all, "aliases: "+strings.Join(option.Aliases, ", "))
	}
	return strings.Join(all, "; ")
}

func joined(values []value.Value, separator string) string {
	texts := make([]string, len(values))
	for i, v := range values {
		texts[i] = shown(v)
	}
	return strings.Join(texts, separator)
}

func shown(v value.Value) string {
	switch v := v.(type) {
	case bool:
		return fmt.Sprint(v)
	case string:
		if v != "" && v == strings.TrimSpace(v) {
			return v
		}
	}
	return value.Repr(v)
}

// Snippet returns a task, or a lookup's call, to fill in.
func (e Entry) Snippet() string {
	var p page
	if e.Kind == protocol.KindLookup {
		p.line("# %s", e.summary())
		call := "lookup('" + e.FullName + "', <terms>"
		for _, name := range sortedKeys(e.Options) {
			call += ", " + name + "=<value>"
		}
		p.line("%s)", call)
		return p.String()
	}
	p.line("- name: %q", strings.TrimSuffix(e.summary(), "."))
	p.line("  %s:", e.FullName)
	for _, name := range sortedKeys(e.Options) {
		option, required := e.Options[name], ""
		if option.Required {
			required = "(required) "
		}
		if option.Unsupported == "" {
			p.line("    %-24s # %s%s", name+":", required, strings.Join(strings.Fields(option.Description), " "))
		}
	}
	return p.String()
}

// Listing returns a line for each entry.
func Listing(all []Entry) string {
	var p page
	width := 0
	for _, e := range all {
		width = max(width, len(e.FullName))
	}
	for _, e := range all {
		p.line("%-*s %s", width, e.FullName, e.summary())
	}
	return p.String()
}
