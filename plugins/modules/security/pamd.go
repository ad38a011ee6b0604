package security

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/wasible/wasible/plugins/internal/fileattr"
	"github.com/wasible/wasible/sdk/go/plugin"
)

type pamRule struct {
	kind, control, module string
	arguments             []string
}

// pamWords splits at spaces, but keeps [a b] whole.
func pamWords(text string) []string {
	var words []string
	for text = strings.TrimSpace(text); text != ""; {
		end := strings.IndexAny(text, " \t")
		if closing := strings.IndexByte(text, ']'); text[0] == '[' && closing > 0 {
			end = closing + 1
		} else if end < 0 {
			end = len(text)
		}
		words, text = append(words, text[:end]), strings.TrimSpace(text[end:])
	}
	return words
}

func tightEquals(text string) string {
	sides := strings.Split(text, "=")
	for i, side := range sides {
		sides[i] = strings.TrimSpace(side)
	}
	return strings.Join(sides, "=")
}

func normalControl(control string) string {
	if inner, bracketed := strings.CutPrefix(control, "["); bracketed {
		return "[" + strings.Join(strings.Fields(tightEquals(strings.TrimSuffix(inner, "]"))), " ") + "]"
	}
	return control
}

// parsePamRule gives nil for a comment, an include or an empty line.
func parsePamRule(line string) *pamRule {
	words := pamWords(line)
	if len(words) < 3 || strings.ContainsAny(words[0][:1], "#@") {
		return nil
	}
	return &pamRule{words[0], normalControl(words[1]), words[2], words[3:]}
}

func (r pamRule) String() string {
	return fmt.Sprintf("%-11s%s", r.kind, strings.Join(append([]string{r.control, r.module}, r.arguments...), " "))
}

func (r pamRule) sameAs(other *pamRule) bool {
	return other != nil && r.kind == other.kind && r.control == other.control && r.module == other.module
}

func (r pamRule) check() error {
	inner, bracketed := strings.CutPrefix(r.control, "[")
	valid := slices.Contains(strings.Fields("required requisite sufficient optional include substack definitive"), r.control)
	if bracketed {
		valid = !slices.ContainsFunc(strings.Fields(strings.TrimSuffix(inner, "]")), func(pair string) bool {
			_, action, _ := strings.Cut(pair, "=")
			_, notAJump := strconv.ParseUint(action, 10, 32)
			return notAJump != nil && !slices.Contains(strings.Fields("ignore bad die ok done reset"), action)
		})
	}
	if !valid {
		return errors.New("Rule control, " + r.control + ", is not valid in rule " + r.String())
	}
	return nil
}

// pamEdit is what a task does to each rule that matches.
type pamEdit struct {
	state        string
	match, other pamRule // other has the new_ options and the arguments
	hasArguments bool
}

func pamd(t *plugin.Task) error {
	e := pamEdit{state: t.String("state"), hasArguments: t.Has("module_arguments"),
		match: pamRule{kind: t.String("type"), control: normalControl(t.String("control")), module: t.String("module_path")},
		other: pamRule{kind: t.String("new_type"), control: normalControl(t.String("new_control")), module: t.String("new_module_path")}}
	for _, text := range t.Strings("module_arguments") {
		if e.state == "args_present" && strings.HasPrefix(text, "[") {
			return errors.New("Unable to process bracketed '[' complex arguments with 'args_present'. Please use 'updated'.")
		}
		e.other.arguments = append(e.other.arguments, pamWords(tightEquals(text))...)
	}
	file, count := path.Join(t.String("path"), t.String("name")), 0
	edited, err := fileattr.New(t).Edit(fileattr.Edit{Path: file, Change: func(old string, exists bool) (text string, err error) {
		if !exists {
			return "", errors.New("Unable to open/read PAM module file " + file + " with error [Errno 2] No such file or directory: '" + file + "'.")
		}
		text, count, err = e.apply(old)
		return text, err
	}})
	if err != nil {
		return err
	}
	t.Set("change_count", count)
	t.Set("backupdest", edited.Backup)
	return nil
}

func (e pamEdit) apply(text string) (changed string, count int, err error) {
	lines := slices.Collect(strings.Lines(text))
	for i := len(lines) - 1; i >= 0; i-- {
		rule := parsePamRule(lines[i])
		if !e.match.sameAs(rule) {
			continue
		}
		written := e.other
		switch e.state {
		case "absent":
			lines, count = slices.Delete(lines, i, i+1), count+1
			continue
		case "before":
			if e.other.sameAs(neighbour(lines, i, -1)) {
				continue
			}
			lines[i] = written.String() + "\n" + lines[i]
		case "after":
			if e.other.sameAs(neighbour(lines, i, 1)) {
				continue
			}
			lines[i] = appendLine(lines[i], written.String()+"\n")
		default:
			written = e.revise(*rule)
			if written.String() == rule.String() {
				continue
			}
			lines[i] = written.String() + "\n"
		}
		if err := written.check(); err != nil {
			return "", 0, err
		}
		count++
	}
	return strings.Join(lines, ""), count, nil
}

// neighbour is the nearest rule above or below line i, past comments and empty lines.
func neighbour(lines []string, i, step int) *pamRule {
	for i += step; i >= 0 && i < len(lines); i += step {
		if line := strings.TrimSpace(lines[i]); line != "" && line[0] != '#' {
			return parsePamRule(line)
		}
	}
	return nil
}

func (e pamEdit) revise(rule pamRule) pamRule {
	rule.arguments = slices.Clone(rule.arguments)
	switch e.state {
	case "args_absent":
		rule.arguments = slices.DeleteFunc(rule.arguments, func(a string) bool { return slices.Contains(e.other.arguments, a) })
	case "args_present":
		for _, wanted := range e.other.arguments {
			key, _, hasValue := strings.Cut(wanted, "=")
			if i := slices.IndexFunc(rule.arguments, func(a string) bool { return a == wanted || hasValue && strings.HasPrefix(a, key+"=") }); i >= 0 {
				rule.arguments[i] = wanted
			} else {
				rule.arguments = append(rule.arguments, wanted)
			}
		}
	default:
		rule.kind, rule.control, rule.module = cmp.Or(e.other.kind, rule.kind), cmp.Or(e.other.control, rule.control), cmp.Or(e.other.module, rule.module)
		if e.hasArguments {
			rule.arguments = e.other.arguments
		}
	}
	return rule
}
