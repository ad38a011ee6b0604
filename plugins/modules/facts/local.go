package facts

import (
	"errors"
	"path"
	"strconv"
	"strings"

	"github.com/wasible/wasible/internal/pyjson"
	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/plugins/internal/survey"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

func localFacts(h *host, facts *value.Dict) {
	local := value.NewDict()
	facts.Set("local", local)
	if h.factPath == "" || !h.wants("local") {
		return
	}
	for _, file := range h.Glob(survey.Literal(strings.TrimRight(h.factPath, "/")) + "/*.fact") {
		fact, err := localFact(h, file)
		if err != nil && !h.Waiting() {
			fact = err.Error()
			h.warn(err.Error())
		}
		local.Set(strings.ReplaceAll(path.Base(file), ".fact", ""), fact)
	}
}

func localFact(h *host, file string) (value.Value, error) {
	info := h.Ask(protocol.Op{Op: protocol.OpStat, Path: file, Follow: true}).Info
	text := string(h.Ask(protocol.Op{Op: protocol.OpRead, Path: file}).Data)
	if !info.Exists() {
		return nil, errors.New("Could not stat fact (" + file + "): [Errno 2] No such file or directory: '" + file + "'")
	}
	if info.Mode&0o100 != 0 {
		run := h.Ask(program.AsQuery(program.Verbatim(file)))
		if run.Error != nil {
			return nil, errors.New("Could not execute fact script (" + file + "): " + run.Error.Message)
		}
		if run.RC != 0 {
			return nil, errors.New("Failure executing fact script (" + file + "), rc: " + strconv.Itoa(run.RC) + ", err: " + string(run.Stderr))
		}
		text = string(run.Stdout)
	}
	if fact, err := pyjson.Loads(text); err == nil {
		return fact, nil
	}
	if fact, ok := parseINI(text); ok {
		return fact, nil
	}
	return nil, errors.New("error loading facts as JSON or ini - please check content: " + file)
}

// parseINI reads sections as Python's ConfigParser does.
func parseINI(text string) (*value.Dict, bool) {
	sections := value.NewDict()
	var (
		section        *value.Dict
		key            string
		indent, blanks int
	)
	for line := range strings.Lines(text) {
		content := strings.TrimSpace(line)
		depth := len(line) - len(strings.TrimLeft(line, " \t"))
		switch end := strings.LastIndexByte(content, ']'); {
		case content == "":
			blanks++
			continue
		case content[0] == '#' || content[0] == ';':
			continue
		case key != "" && depth > indent:
			section.Set(key, value.Str(section.At(key))+strings.Repeat("\n", blanks+1)+content)
		case content[0] == '[' && end > 1 && !sections.Has(content[1:end]):
			section, key = value.NewDict(), ""
			sections.Set(content[1:end], section)
		default:
			split := strings.IndexAny(content, "=:")
			if section == nil || split < 1 {
				return nil, false
			}
			key, indent = strings.ToLower(strings.TrimSpace(content[:split])), depth
			if section.Has(key) {
				return nil, false
			}
			section.Set(key, strings.TrimSpace(content[split+1:]))
		}
		blanks = 0
	}
	return sections, resolveINI(sections)
}

// resolveINI hands DEFAULT's keys to each section and fills in %(name)s.
func resolveINI(sections *value.Dict) bool {
	removed, _ := sections.Delete("DEFAULT")
	defaults, _ := removed.(*value.Dict)
	for _, name := range sections.Keys() {
		raw, _ := sections.At(name).(*value.Dict)
		for key, text := range defaults.All() {
			if !raw.Has(key) {
				raw.Set(key, text)
			}
		}
		resolved, budget := value.NewDict(), maxReferences
		for key, text := range raw.All() {
			filled, ok := interpolate(value.Str(text), raw, &budget)
			if !ok {
				return false
			}
			resolved.Set(key, filled)
		}
		sections.Set(name, resolved)
	}
	return true
}

// maxReferences, for one section, ends references that go in circles.
const maxReferences = 1000

func interpolate(text string, section *value.Dict, budget *int) (string, bool) {
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(text, "%")
		out.WriteString(before)
		if !found {
			return out.String(), true
		}
		if strings.HasPrefix(rest, "%") {
			out.WriteByte('%')
			text = rest[1:]
			continue
		}
		reference, tail, closed := strings.Cut(rest, ")s")
		name, opened := strings.CutPrefix(reference, "(")
		target, known := section.At(strings.ToLower(name)).(string)
		*budget--
		if !opened || !closed || !known || *budget < 0 {
			return "", false
		}
		filled, ok := interpolate(target, section, budget)
		if !ok {
			return "", false
		}
		out.WriteString(filled)
		text = tail
	}
}
