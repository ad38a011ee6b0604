package access

import (
	"errors"
	"slices"
	"strings"

	"github.com/wasible/wasible/plugins/internal/fileattr"
	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
)

func acl(t *plugin.Task) error {
	path, state := fileattr.Operand(t.String("path")), t.String("state")
	entry, err := aclEntry(t)
	if err != nil {
		return err
	}
	get := program.Query(slices.Concat([]string{"getfacl", "--omit-header", "--absolute-names"}, aclFlags(t), []string{path})...)
	set := slices.Concat(aclFlags(t), []string{map[string]string{"present": "-m", "absent": "-x"}[state], entry, path})
	if mask := t.String("recalculate_mask"); mask != "default" {
		set = slices.Insert(set, 0, "--"+strings.ReplaceAll(mask, "_", "-"))
	}
	ops := []protocol.Op{{Op: protocol.OpStat, Path: t.String("path"), Follow: true}, get}
	if state != "query" {
		ops = append(ops, program.Query(append([]string{"setfacl", "--test"}, set...)...))
	}
	results, err := t.Do(ops...)
	if results[0].Error == nil && !results[0].Info.Exists() {
		return errors.New("Path not found or not accessible.")
	}
	if err = commandError(results, err); err != nil {
		return err
	}
	// The trial prints *,* for each file that would stay as it is.
	if state != "query" && slices.ContainsFunc(aclLines(results[2].Stdout), func(line string) bool { return !strings.HasSuffix(line, "*,*") }) {
		if !t.Check {
			if results, err = t.Do(program.Change(append([]string{"setfacl"}, set...)...), get); commandError(results, err) != nil {
				return commandError(results, err)
			}
		}
		t.Changed()
	}
	if t.Set("msg", entry+" is "+state); state == "query" {
		t.Set("msg", "current acl")
	}
	t.Set("acl", aclLines(results[1].Stdout))
	return nil
}

func commandError(results []protocol.Result, err error) error {
	for _, result := range results {
		if err == nil && result.RC != 0 {
			return errors.New(strings.TrimSpace(string(result.Stderr)))
		}
	}
	return err
}

func aclLines(output []byte) []string {
	var lines []string
	for line := range strings.Lines(strings.TrimSuffix(string(output), "\n")) {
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
