package services

import (
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/wasible/wasible/sdk/value"
)

// values returns what an option may be in this call: what the call gives it, or else what any of its other sources has.
// env are variables that the plugin reads and does not document. A keyword whose value only a run can tell comes as "{keyword}".
func (u *use) values(option, env string) (all []string) {
	documented, _ := u.options.At(option).(*value.Dict)
	aliases, _ := value.AsSlice(documented.At("aliases"))
	for _, name := range append([]value.Value{option}, aliases...) {
		all = append(all, u.inArguments(value.Str(name))...)
		all = append(all, u.project.render(u.call.Settings.At(name), 0)...)
	}
	if len(all) > 0 {
		return all
	}
	for _, source := range sources(documented, "vars") {
		all = append(all, u.project.variable(value.Str(source.At("name")), 0)...)
	}
	for _, source := range sources(documented, "env") {
		env += " " + value.Str(source.At("name"))
	}
	for _, source := range sources(documented, "ini") {
		if u.project.Setting != nil {
			all = append(all, literal(u.project.Setting(value.Str(source.At("section"))+"."+value.Str(source.At("key"))))...)
		}
	}
	return append(all, inEnvironment(env)...)
}

func sources(option *value.Dict, kind string) (all []*value.Dict) {
	items, _ := value.AsSlice(option.At(kind))
	for _, item := range items {
		source, _ := item.(*value.Dict)
		all = append(all, source)
	}
	return all
}

func inEnvironment(names string) (all []string) {
	for name := range strings.FieldsSeq(names) {
		all = append(all, literal(os.Getenv(name))...)
	}
	return all
}

// literal takes no text that a grant would read as a pattern, and none from a vault, since the lock is in the clear.
func literal(v value.Value) []string {
	text, _ := value.AsString(v)
	if marked, _ := v.(value.Text); text == "" || strings.ContainsAny(text, "*{") || marked.Marks&value.Secret != 0 {
		return nil
	}
	return []string{text}
}

var (
	quoted = regexp.MustCompile(`'[^']*'|"[^"]*"`)
	joined = regexp.MustCompile(`['"]\s*[~+]\s*(\w+)(?:\s*[~+]\s*['"]|\s*([,)]|$))`)
)

// blanked has quotes in place of all that is within quotes.
func blanked(text string) string {
	return quoted.ReplaceAllStringFunc(text, func(term string) string { return strings.Repeat("'", len(term)) })
}

// inArguments finds NAME=VALUE as a keyword, or as a word within a term.
func (u *use) inArguments(name string) (all []string) {
	// 'a=' ~ b ~ ' c' is read as 'a={{ b }} c'.
	text := joined.ReplaceAllStringFunc(u.call.Arguments, func(match string) string {
		parts := joined.FindStringSubmatch(match)
		if strings.ContainsAny(match[len(match)-1:], `'"`) {
			return "{{ " + parts[1] + " }}"
		}
		return "{{ " + parts[1] + " }}" + match[:1] + parts[2]
	})
	word := regexp.MustCompile(`['"\s]` + regexp.QuoteMeta(name) + `=((?:\{\{.*?\}\}|[^\s'"])+)`)
	for _, term := range quoted.FindAllString(text, -1) {
		for _, match := range word.FindAllStringSubmatch(term, -1) {
			all = append(all, u.project.render(match[1], 0)...)
		}
	}
	keyword := regexp.MustCompile(`\b` + regexp.QuoteMeta(name) + `\s*=\s*(?:('+|\w+)\s*(?:[,)]|$))?`)
	for _, at := range keyword.FindAllStringSubmatchIndex(blanked(text), -1) {
		var found []string
		if at[2] >= 0 {
			found = u.project.expression(text[at[2]:at[3]], 0)
		}
		all = append(all, or(found, "{"+name+"}")...)
	}
	return all
}

const (
	deepest = 5  // variables may lead in a circle
	most    = 50 // values of one template
)

var (
	templateTag = regexp.MustCompile(`\{\{\s*(.*?)\s*\}\}`)
	envLookup   = regexp.MustCompile(`^lookup\(\s*['"](?:ansible\.builtin\.)?env['"]\s*,\s*['"](\w+)['"]\s*\)$`)
	withDefault = regexp.MustCompile(`^(.*?)\s*\|\s*d(?:efault)?\(\s*([^,()]*?)\s*(?:,\s*\w+\s*)?\)$`)
)

// render returns all that a template may come to, if it only joins text and variables.
func (p Project) render(template value.Value, depth int) (all []string) {
	text, _ := value.AsString(template)
	at := templateTag.FindStringSubmatchIndex(text)
	if marked, _ := template.(value.Text); at == nil || marked.Marks&value.Secret != 0 {
		return literal(template)
	}
	for _, part := range p.expression(text[at[2]:at[3]], depth) {
		if len(all) < most {
			all = append(all, p.render(text[:at[0]]+part+text[at[1]:], depth)...)
		}
	}
	return all
}

func (p Project) expression(text string, depth int) []string {
	if match := withDefault.FindStringSubmatch(text); match != nil {
		return append(p.expression(match[1], depth), p.expression(match[2], depth)...)
	}
	if match := envLookup.FindStringSubmatch(text); match != nil {
		return inEnvironment(match[1])
	}
	if text != "" && quoted.FindString(text) == text {
		return literal(text[1 : len(text)-1])
	}
	return p.variable(text, depth+1)
}

// variable has every definition, since each may hold for some host.
func (p Project) variable(name string, depth int) (all []string) {
	var search func(layer *value.Dict)
	search = func(layer *value.Dict) {
		all = append(all, p.render(layer.At(name), depth)...)
		for _, v := range layer.All() { // an inventory has its variables further down
			if inner, is := v.(*value.Dict); is {
				search(inner)
			}
		}
	}
	for _, layer := range p.Variables {
		if depth < deepest {
			search(layer)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// CallsIn returns the calls of a lookup in a template. Text that does not name it is the terms of a with_ keyword.
func CallsIn(template, lookup string) (calls []Call) {
	for _, at := range regexp.MustCompile(`['"]`+regexp.QuoteMeta(lookup)+`['"]`).FindAllStringIndex(template, -1) {
		rest, depth := template[at[1]:], 1
		end := strings.IndexFunc(blanked(rest), func(r rune) bool {
			depth += strings.Count(string(r), "(") - strings.Count(string(r), ")")
			return depth == 0
		})
		calls = append(calls, Call{Arguments: rest[:max(end, 0)]})
	}
	if calls == nil {
		return []Call{{Arguments: template}}
	}
	return calls
}
