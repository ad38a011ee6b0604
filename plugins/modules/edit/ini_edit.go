package edit

import (
	"slices"
	"strings"
)

// iniEdit is what an ini_file task asks for.
type iniEdit struct {
	section, option, separator    string
	values                        []string
	conditions                    []iniCondition
	present, exclusive, allowBare bool
	ignoreSpaces, reviveComments  bool
}

// iniCondition picks among sections of one name: it must give option one of these values.
type iniCondition struct {
	option string
	values []string
}

// iniLine is a line that sets an option, or would without its comment sign.
type iniLine struct {
	commented, bare bool
	value           string
}

func parseINILine(line, option string) (parsed iniLine, ok bool) {
	rest := chomp(line)
	parsed.commented = strings.HasPrefix(rest, "#") || strings.HasPrefix(rest, ";") // an indented comment is left alone
	if parsed.commented {
		rest = rest[1:]
	}
	if rest, ok = strings.CutPrefix(strings.TrimLeft(rest, " \t"), option); !ok {
		return parsed, false
	}
	rest = strings.TrimLeft(rest, " \t")
	parsed.bare = rest == ""
	rest, ok = strings.CutPrefix(rest, "=")
	parsed.value = strings.TrimLeft(rest, " \t")
	return parsed, ok || parsed.bare
}

// apply returns the new text and the message that describes the change.
func (e *iniEdit) apply(text string) (edited, message string) {
	lines := splitLines(text)
	if len(lines) == 0 {
		lines = []string{"\n"} // Ansible starts a new file with a blank line
	}
	lineEnd := "\n"
	if strings.HasSuffix(lines[0], "\r\n") {
		lineEnd = "\r\n"
	}
	start, end := e.findSection(lines)
	switch {
	case start >= 0:
		var section []string
		section, message = e.editSection(slices.Clone(lines[start:end]), lineEnd)
		if message != "" {
			lines = slices.Replace(lines, start, end, section...)
		}
	case e.present:
		lines, message = append(lines, e.newSection(lineEnd)...), "section and option added"
		if e.option == "" {
			message = "only section added"
		}
	}
	if message == "" {
		return text, "OK"
	}
	for n, line := range lines[:max(len(lines)-1, 0)] {
		if !strings.HasSuffix(line, "\n") {
			lines[n] += lineEnd
		}
	}
	return strings.Join(lines, ""), message
}

// findSection returns the section's lines, its heading included, or -1.
func (e *iniEdit) findSection(lines []string) (start, end int) {
	for start = 0; start < len(lines); start = end {
		end = start + 1
		if e.section == "" {
			end = 0
		}
		for end < len(lines) && !strings.HasPrefix(lines[end], "[") {
			end++
		}
		// Of sections of one name that follow each other, Ansible takes the last.
		if e.section != "" && e.conditions == nil && end < len(lines) && e.heads(lines[end]) {
			continue
		}
		if e.section == "" || e.heads(lines[start]) && e.meetsConditions(lines[start:end]) {
			return start, end
		}
	}
	return -1, -1
}

func (e *iniEdit) heads(line string) bool {
	rest, opens := strings.CutPrefix(line, "[")
	rest, named := strings.CutPrefix(strings.TrimLeft(rest, " \t"), strings.TrimSpace(e.section))
	return opens && named && strings.HasPrefix(strings.TrimLeft(rest, " \t"), "]")
}

func (e *iniEdit) meetsConditions(section []string) bool {
	for _, condition := range e.conditions {
		if !slices.ContainsFunc(section, func(line string) bool {
			parsed, ok := parseINILine(line, condition.option)
			return ok && (len(condition.values) == 0 || slices.Contains(condition.values, parsed.value))
		}) {
			return false
		}
	}
	return true
}

func (e *iniEdit) newSection(lineEnd string) []string {
	lines := []string{"[" + e.section + "]" + lineEnd}
	for _, condition := range e.conditions {
		for _, v := range condition.values {
			if condition.option != e.option || !e.exclusive && !slices.Contains(e.values, v) {
				lines = append(lines, condition.option+e.separator+v+lineEnd)
			}
		}
		if len(condition.values) == 0 && condition.option != e.option && e.allowBare {
			lines = append(lines, condition.option+lineEnd)
		}
	}
	if e.option == "" {
		return lines
	}
	return append(lines, e.optionLines(e.values, len(e.values) == 0, lineEnd)...)
}

func (e *iniEdit) optionLines(values []string, bare bool, lineEnd string) []string {
	if bare {
		return []string{e.option + lineEnd}
	}
	var lines []string
	for _, v := range values {
		lines = append(lines, e.option+e.separator+v+lineEnd)
	}
	return lines
}

func (e *iniEdit) editSection(section []string, lineEnd string) ([]string, string) {
	switch {
	case e.present && e.option != "":
		return e.setOption(section, lineEnd)
	case e.present || len(section) == 0:
		return section, ""
	case e.option == "":
		return nil, "section removed"
	}
	kept := slices.DeleteFunc(section, func(line string) bool {
		parsed, ok := parseINILine(line, e.option)
		return ok && !parsed.commented && (e.exclusive || slices.Contains(e.values, parsed.value))
	})
	if len(kept) == len(section) {
		return kept, ""
	}
	return kept, "option changed"
}

// setOption keeps the lines that have a wanted value, reuses or drops the option's
// other lines if it is exclusive, and adds what is still missing.
func (e *iniEdit) setOption(section []string, lineEnd string) (edited []string, message string) {
	wanted, wantBare := slices.Clone(e.values), len(e.values) == 0
	rewrite := func(n int, line string) {
		if !e.sameLine(section[n], line) {
			section[n], message = line+lineEnd, "option changed"
		}
	}
	var spare []int
	for n, line := range section {
		parsed, ok := parseINILine(line, e.option)
		if !ok || parsed.commented && !e.reviveComments {
			continue
		}
		at := slices.Index(wanted, parsed.value)
		switch {
		case wantBare, at >= 0 && parsed.value == "" && e.allowBare:
			rewrite(n, e.option)
			wantBare = false
		case at >= 0:
			rewrite(n, e.option+e.separator+parsed.value)
		case e.exclusive && !e.allowBare:
			spare = append(spare, n)
		}
		if at >= 0 {
			wanted = slices.Delete(wanted, at, at+1)
		}
	}
	for ; len(spare) > 0 && len(wanted) > 0; spare, wanted = spare[1:], wanted[1:] {
		rewrite(spare[0], e.option+e.separator+wanted[0])
	}
	for _, n := range slices.Backward(spare) {
		section, message = slices.Delete(section, n, n+1), "option changed"
	}
	if added := e.optionLines(wanted, wantBare, lineEnd); len(added) > 0 {
		return slices.Insert(section, afterLastSetting(section), added...), "option added"
	}
	return section, message
}

func (e *iniEdit) sameLine(old, line string) bool {
	if !e.ignoreSpaces {
		return chomp(old) == line
	}
	was, _ := parseINILine(old, e.option)
	now, _ := parseINILine(line, e.option)
	return was == now
}

func afterLastSetting(section []string) int {
	for n, line := range slices.Backward(section) {
		if rest := strings.TrimLeft(chomp(line), " \t"); rest != "" && rest[0] != '#' && rest[0] != ';' {
			return n + 1
		}
	}
	return 0
}
