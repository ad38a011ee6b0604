package access

import (
	"errors"
	"slices"
	"strings"

	"github.com/wasible/wasible/plugins/internal/fileattr"
	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/go/plugin"
)

func acl(t *plugin.Task) error {
	path, state := fileattr.Operand(t.String("path")), t.String("state")
	entry, invalid := aclEntry(t)
	get := slices.Concat([]string{"getfacl", "--omit-header", "--absolute-names"}, aclFlags(t), []string{path})
	set := slices.Concat(aclFlags(t), []string{map[string]string{"present": "-m", "absent": "-x"}[state], entry, path})
	if mask := t.String("recalculate_mask"); mask != "default" {
		set = slices.Insert(set, 0, "--"+strings.ReplaceAll(mask, "_", "-"))
	}
	test := append([]string{"setfacl", "--test"}, set...)
	var batch program.Batch
	file, list, trial := batch.Add(program.Stat(t.String("path"))), batch.Add(program.Query(get...)), &program.Answer{}
	if state != "query" && invalid == nil {
		trial = batch.Add(program.Query(test...))
	}
	batch.Send(t)
	if !file.Info.Exists() {
		return errors.New("Path not found or not accessible.")
	}
	if invalid != nil {
		return invalid
	}
	foreseen, err := aclOutput(t, trial, test)
	if err != nil {
		return err
	}
	// The trial prints *,* for each file that would stay as it is.
	if slices.ContainsFunc(foreseen, func(line string) bool { return !strings.HasSuffix(line, "*,*") }) {
		if err := program.Apply(t, append([]string{"setfacl"}, set...)...); err != nil {
			return err
		}
		list = program.Ask(t, program.Query(get...))
	}
	entries, err := aclOutput(t, list, get)
	if err != nil {
		return err
	}
	t.Set("msg", entry+" is "+state)
	if state == "query" {
		t.Set("msg", "current acl")
	}
	t.Set("acl", entries)
	return nil
}

func aclOutput(t *plugin.Task, answer *program.Answer, argv []string) ([]string, error) {
	out, err := answer.Output()
	if err == nil && out.RC != 0 {
		err = out.Failure(t, argv)
	}
	return aclLines(out.Stdout), err
}

func aclLines(output string) []string {
	var lines []string
	for line := range strings.Lines(strings.TrimSuffix(output, "\n")) {
		if !strings.HasPrefix(line, "#") {
			lines = append(lines, strings.TrimSpace(line))
		}
	}
	return lines
}

func aclFlags(t *plugin.Task) []string {
	var flags []string
	if t.Bool("default") || strings.HasPrefix(t.String("entry"), "d") {
		flags = append(flags, "-d")
	}
	if t.Bool("recursive") {
		flags = append(flags, "--recursive")
	}
	if !t.Bool("follow") {
		flags = append(flags, "--physical")
	}
	return flags
}

func aclEntry(t *plugin.Task) (string, error) {
	state, colons := t.String("state"), strings.Count(t.String("entry"), ":")
	kind, entity, permissions := t.String("etype"), t.String("entity"), t.String("permissions")
	switch hasEntry := t.String("entry") != ""; {
	case state == "query" && t.Bool("recursive"):
		return "", errors.New("'recursive' MUST NOT be set when 'state=query'.")
	case state == "query" && t.String("recalculate_mask") != "default":
		return "", errors.New("'recalculate_mask' MUST NOT be set to 'mask' or 'no_mask' when 'state=query'.")
	case !hasEntry && state == "absent" && permissions != "":
		return "", errors.New("'permissions' MUST NOT be set when 'state=absent'.")
	case !hasEntry && state == "absent" && entity == "":
		return "", errors.New("'entity' MUST be set when 'state=absent'.")
	case !hasEntry && state != "query" && kind == "":
		return "", errors.New("'etype' MUST be set when 'state=" + state + "'.")
	case !hasEntry:
	case kind+entity+permissions != "":
		return "", errors.New("'entry' MUST NOT be set when 'entity', 'etype' or 'permissions' are set.")
	case state == "present" && colons != 2 && colons != 3:
		return "", errors.New("'entry' MUST have 3 or 4 sections divided by ':' when 'state=present'.")
	case state == "absent" && colons != 1 && colons != 2:
		return "", errors.New("'entry' MUST have 2 or 3 sections divided by ':' when 'state=absent'.")
	case state == "query":
		return "", errors.New("'entry' MUST NOT be set when 'state=query'.")
	default:
		parts := append(strings.Split(t.String("entry"), ":"), "", "")
		if strings.HasPrefix(parts[0], "d") {
			parts = parts[1:]
		}
		kind, entity, permissions = parts[0], parts[1], parts[2]
		for _, full := range []string{"user", "group", "mask", "other"} {
			if kind != "" && kind[0] == full[0] {
				kind = full
			}
		}
	}
	if permissions == "" || state == "absent" {
		return kind + ":" + entity, nil
	}
	return kind + ":" + entity + ":" + permissions, nil
}
