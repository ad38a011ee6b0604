package pyre

import "strings"

// Fnmatch is fnmatch.fnmatchcase: unlike a shell's, its * and ? match a slash too.
func Fnmatch(name, pattern string) bool {
	re, err := Compile(translateGlob(pattern), DotAll)
	if err != nil {
		return false // a backward range matches nothing
	}
	match, _ := re.FullMatch(name)
	return match != nil
}

func translateGlob(pattern string) string {
	var out strings.Builder
	for pattern != "" {
		special := strings.IndexAny(pattern, "*?[")
		if special < 0 {
			return out.String() + Escape(pattern)
		}
		out.WriteString(Escape(pattern[:special]))
		sign := pattern[special]
		pattern = pattern[special+1:]
		set, negated := strings.CutPrefix(pattern, "!")
		end := strings.IndexByte(set[min(1, len(set)):], ']') + 1
		switch {
		case sign == '*':
			out.WriteString(".*")
			pattern = strings.TrimLeft(pattern, "*")
		case sign == '?':
			out.WriteString(".")
		case end == 0:
			out.WriteString(`\[`)
		default:
			out.WriteString("[")
			if negated {
				out.WriteString("^")
			}
			out.WriteString(strings.ReplaceAll(Escape(set[:end]), `\-`, "-") + "]")
			pattern = set[end+1:]
		}
	}
	return out.String()
}
