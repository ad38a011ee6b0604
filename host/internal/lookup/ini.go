package lookup

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wasible/wasible/internal/pyre"
	"github.com/wasible/wasible/sdk/value"
)

var iniOptions = []string{"type", "section", "file", "re", "encoding", "default", "case_sensitive", "allow_no_value", "interpolation"}

func ini(c Context, terms []value.Value, given *value.Dict) ([]value.Value, error) {
	o := readOptions("ini", given)
	return eachText(terms, func(term string) ([]value.Value, error) {
		key, err := splitINITerm(term, o)
		if err != nil {
			return nil, err
		}
		name, sectionName := o.text("file", "ansible.ini"), o.text("section", "global")
		text, err := readTable(c, name, o.text("encoding", "utf-8"))
		if err != nil {
			return nil, err
		}
		parser := iniParser{
			name:          name,
			caseSensitive: value.Truthy(o.given.At("case_sensitive")),
			allowNoValue:  o.flag("allow_no_value", o.flag("allow_none", false)),
			isLiteral:     !o.flag("interpolation", true),
		}
		if o.text("type", "ini") == "properties" {
			parser.implied, sectionName = "java_properties", "java_properties"
		}
		section, err := parser.section(text, sectionName)
		if err != nil {
			return nil, err
		}
		if o.flag("re", false) {
			return section.matching(key)
		}
		if !section.values.Has(section.fold(key)) {
			if o.has("default") {
				return spread(o.given.At("default")), nil
			}
			return []value.Value{""}, nil
		}
		v, err := section.get(key, 0)
		return spread(v), err
	})
}

// splitINITerm moves a term's name=value words into o and returns its key.
// Keys and values may hold spaces, without quotes.
func splitINITerm(term string, o *options) (key string, err error) {
	if !strings.Contains(term, "=") {
		return strings.Join(strings.Fields(term), " "), nil
	}
	var keyWords []string
	option := ""
	for word := range strings.FieldsSeq(term) {
		name, text, assigns := strings.Cut(word, "=")
		switch {
		case assigns && !slices.Contains(iniOptions, name):
			return "", errors.New(name + " is not a valid option.")
		case assigns:
			option = name
			o.given.Set(option, text)
		case option != "":
			o.given.Set(option, o.text(option, "")+" "+word)
		default:
			keyWords = append(keyWords, word)
		}
	}
	if len(keyWords) == 0 {
		return "", errors.New("No key to lookup was provided as first term with in string inline options: " + term)
	}
	return strings.Join(keyWords, " "), nil
}

// iniParser reads files as Python's configparser does.
type iniParser struct {
	name                        string
	implied                     string // the section of the keys before any header
	caseSensitive, allowNoValue bool
	isLiteral                   bool // a percent sign is only that
}

type iniSection struct {
	iniParser
	values *value.Dict
}

func (p iniParser) fold(key string) string {
	if p.caseSensitive {
		return key
	}
	return strings.ToLower(key)
}

func (p iniParser) section(text, name string) (iniSection, error) {
	sections, err := p.parse(text)
	if err != nil {
		return iniSection{}, err
	}
	own, ok := sections[name]
	if !ok {
		return iniSection{}, fmt.Errorf("No section '%s' in %s", name, p.name)
	}
	values := sections["DEFAULT"].Clone()
	values.Update(own)
	return iniSection{p, values}, nil
}

func (p iniParser) parse(text string) (map[string]*value.Dict, error) {
	sections := map[string]*value.Dict{"DEFAULT": {}}
	var current *value.Dict
	if p.implied != "" {
		current = &value.Dict{}
		sections[p.implied] = current
	}
	lines := splitLines(text)
	for i := 0; i < len(lines); i++ {
		line := strings.TrimSpace(lines[i])
		if line == "" || isINIComment(line) {
			continue
		}
		if end := strings.LastIndexByte(line, ']'); line[0] == '[' && end > 1 {
			name := line[1:end]
			if sections[name] == nil {
				sections[name] = &value.Dict{}
			} else if name != "DEFAULT" {
				return nil, fmt.Errorf("%s:%d: section '%s' already exists", p.name, i+1, name)
			}
			current = sections[name]
			continue
		}
		if current == nil {
			return nil, fmt.Errorf("%s:%d: File contains no section headers", p.name, i+1)
		}
		key, v, used := line, value.Value(nil), 0
		if at := strings.IndexAny(line, "=:"); at > 0 {
			var more string
			more, used = continuation(lines[i+1:], indentOf(lines[i]))
			key, v = strings.TrimSpace(line[:at]), strings.TrimSpace(line[at+1:])+more
		} else if !p.allowNoValue || at == 0 {
			return nil, fmt.Errorf("%s:%d: Source contains parsing errors: the line is not KEY = VALUE", p.name, i+1)
		}
		if current.Has(p.fold(key)) {
			return nil, fmt.Errorf("Duplicate option in '%s': line %d: option '%s' already exists", p.name, i+1, p.fold(key))
		}
		current.Set(p.fold(key), v)
		i += used
	}
	return sections, nil
}

func isINIComment(line string) bool { return line[0] == '#' || line[0] == ';' }

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// continuation returns the further lines of a value: those indented deeper than its key.
func continuation(lines []string, indent int) (text string, used int) {
	var more strings.Builder
	for _, raw := range lines {
		line := strings.TrimSpace(raw)
		if line == "" || !isINIComment(line) {
			if line != "" && indentOf(raw) <= indent {
				break
			}
			more.WriteString("\n" + line)
		}
		used++
	}
	return strings.TrimRight(more.String(), "\n"), used
}

// Python stops at ten levels of references. The length stops ten levels of many references.
const maxInterpolationDepth, maxInterpolated = 10, 1 << 20

// get returns a value with %(name)s and %% replaced.
func (s iniSection) get(key string, depth int) (value.Value, error) {
	rest, ok := s.values.At(s.fold(key)).(string)
	if !ok {
		return nil, nil
	} else if s.isLiteral {
		return rest, nil
	}
	var out strings.Builder
	for {
		before, after, found := strings.Cut(rest, "%")
		out.WriteString(before)
		if !found {
			return out.String(), nil
		}
		if rest, ok = strings.CutPrefix(after, "%"); ok {
			out.WriteByte('%')
			continue
		}
		var name string
		name, rest, found = strings.Cut(after, ")s")
		if !found || !strings.HasPrefix(name, "(") {
			return nil, fmt.Errorf("%s: in option '%s', '%%' must be followed by '%%' or '('", s.name, key)
		}
		if !s.values.Has(s.fold(name[1:])) || depth >= maxInterpolationDepth || out.Len() > maxInterpolated {
			return nil, fmt.Errorf("%s: Bad value substitution: option '%s' refers to '%s', which is missing or never ends", s.name, key, name[1:])
		}
		inner, err := s.get(name[1:], depth+1)
		if err != nil {
			return nil, err
		}
		out.WriteString(value.Str(inner))
	}
}

func (s iniSection) matching(pattern string) ([]value.Value, error) {
	re, err := pyre.Compile(pattern, 0)
	if err != nil {
		return nil, err
	}
	var out []value.Value
	for _, key := range s.values.Keys() {
		match, err := re.Match(value.Str(key))
		if err != nil {
			return nil, err
		} else if match == nil {
			continue
		}
		v, err := s.get(value.Str(key), 0)
		if err != nil {
			return nil, err
		}
		out = append(out, v)
	}
	return out, nil
}
