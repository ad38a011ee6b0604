package config

import (
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/sdk/value"
)

// iniFile maps sections to keys, as Python's configparser reads them.
type iniFile map[string]map[string]iniOption

type iniOption struct {
	text string
	line int
}

// inherited is the section whose keys every other one has.
const inherited = "DEFAULT"

func (f iniFile) get(section, key string) (iniOption, bool) {
	option, ok := f[section][key]
	if !ok && f[section] != nil {
		option, ok = f[inherited][key]
	}
	return option, ok
}

var (
	// After a value, only a semicolon starts a comment.
	iniComment = regexp.MustCompile(`^\s*#.*|(^|\s);.*`)
	lineBreak  = regexp.MustCompile(`\r\n?|\n`)
)

func parseINI(content, file string) (iniFile, error) {
	parsed := iniFile{}
	var section map[string]iniOption
	lines := lineBreak.Split(strings.TrimPrefix(content, "\ufeff"), -1)
	for i := 0; i < len(lines); i++ {
		line, number := withoutComment(lines[i]), i+1
		fail := func(format string, args ...any) (iniFile, error) {
			return nil, &diag.Error{Pos: value.Pos{File: file, Line: number}, Exit: diag.ExitOptions, Err: fmt.Errorf(format, args...)}
		}
		closing, separator := strings.LastIndexByte(line, ']'), strings.IndexAny(line, "=:")
		switch {
		case line == "":
		case !utf8.ValidString(line):
			return fail("this is not UTF-8 text; save the file as UTF-8")
		case line[0] == '[' && closing > 1:
			name := line[1:closing]
			if parsed[name] == nil {
				parsed[name] = map[string]iniOption{}
			} else if name != inherited {
				return fail("section '%s' already exists", name)
			}
			section = parsed[name]
		case section == nil:
			return fail("a setting must come after a section header such as [defaults]")
		case separator < 1:
			return fail("expected key = value")
		default:
			key := strings.ToLower(strings.TrimSpace(line[:separator]))
			if earlier, ok := section[key]; ok {
				return fail("option '%s' already exists on line %d", key, earlier.line)
			}
			parts := []string{strings.TrimSpace(line[separator+1:])}
			for depth := indent(lines[i]); i+1 < len(lines) && (withoutComment(lines[i+1]) == "" || indent(lines[i+1]) > depth); i++ {
				if more := withoutComment(lines[i+1]); more != "" {
					parts = append(parts, more)
				}
			}
			section[key] = iniOption{strings.Join(parts, "\n"), number}
		}
	}
	return parsed, nil
}

func withoutComment(line string) string {
	return strings.TrimSpace(iniComment.ReplaceAllString(line, ""))
}

func indent(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
