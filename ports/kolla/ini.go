package main

import (
	"fmt"
	"strings"

	"github.com/wasible/wasible/sdk/value"
)

// An iniFile is in oslo.config's dialect. It maps each section's name, "" for the
// keys before the first, to a dict from each key to all the values that it was given.
type iniFile struct{ sections value.Dict }

func (f *iniFile) section(name string) *value.Dict {
	if !f.sections.Has(name) {
		f.sections.Set(name, &value.Dict{})
	}
	return asDict(f.sections.At(name))
}

func (f *iniFile) override(later *iniFile) {
	for name, keys := range later.sections.All() {
		f.section(text(name)).Update(asDict(keys))
	}
}

func parseINI(source string) (*iniFile, error) {
	file, section := &iniFile{}, ""
	var continued *value.List // the lines of the value that an indented line would add to
	for i, line := range strings.Split(strings.TrimPrefix(source, "\ufeff"), "\n") {
		line = strings.TrimRight(line, " \t\r\v\f")
		if continued != nil && line != "" && (line[0] == ' ' || line[0] == '\t') {
			continued.Items = append(continued.Items, strings.TrimSpace(line))
			continue
		}
		continued = nil
		var problem string
		switch split := strings.IndexAny(line, ":="); {
		case line == "" || line[0] == '#' || line[0] == ';':
		case line[0] == ' ' || line[0] == '\t':
			problem = "Unexpected continuation line"
		case line == "[]":
			problem = "Empty section name"
		case line[0] == '[' && !strings.HasSuffix(line, "]"):
			problem = "Invalid section (must end with ])"
		case line[0] == '[':
			section = line[1 : len(line)-1]
			file.section(section)
		case split < 0:
			problem = "No ':' or '=' found in assignment"
		case split == 0:
			problem = "Key cannot be empty"
		default:
			keys, key := file.section(section), strings.TrimSpace(line[:split])
			continued = value.NewList(unquote(strings.TrimSpace(line[split+1:])))
			keys.Set(key, value.NewList(append(items(keys.At(key)), continued)...))
		}
		if problem != "" {
			return nil, fmt.Errorf("at line %d, %s: %s", i+1, problem, value.Repr(line))
		}
	}
	return file, nil
}

func unquote(s string) string {
	if s != "" && (s[0] == '"' || s[0] == '\'') && s[len(s)-1] == s[0] {
		return strings.TrimSuffix(s[1:], s[:1])
	}
	return s
}

// format writes the file with pad on both sides of each equals sign.
func (f *iniFile) format(pad string) string {
	var out strings.Builder
	for name, keys := range f.sections.All() {
		if name != "" {
			out.WriteString("[" + text(name) + "]\n")
		}
		for key, values := range asDict(keys).All() {
			head := text(key) + pad + "="
			for _, lines := range items(values) {
				out.WriteString(head)
				if joined := strings.Join(texts(lines), "\n"+strings.Repeat(" ", len(head+pad))); joined != "" {
					out.WriteString(pad + joined)
				}
				out.WriteByte('\n')
			}
		}
		out.WriteByte('\n')
	}
	return out.String()
}
