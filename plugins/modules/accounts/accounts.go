// Package accounts holds the modules for users, groups and the host's name.
package accounts

import (
	"errors"
	"slices"
	"strings"

	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/plugins/internal/survey"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
)

// Register adds the family's modules.
func Register() {
	plugin.Module("user", user)
	plugin.Module("group", group)
	plugin.Module("getent", getent)
	plugin.Module("hostname", hostname)
}

// entry is a line of passwd, group or shadow.
type entry []string

// Fields of an entry.
const (
	nameField, passwordField, idField                         = 0, 1, 2
	gidField, commentField, homeField, shellField             = 3, 4, 5, 6    // passwd
	membersField                                              = 3             // group
	minField, maxField, warnField, inactiveField, expiryField = 3, 4, 5, 6, 7 // shadow
)

func (e entry) at(field int) string {
	if field < len(e) {
		return e[field]
	}
	return ""
}

func parseEntries(text string) []entry {
	var entries []entry
	for line := range strings.SplitSeq(text, "\n") {
		if strings.Contains(line, ":") {
			entries = append(entries, strings.Split(line, ":"))
		}
	}
	return entries
}

func find(entries []entry, field int, text string) entry {
	if i := slices.IndexFunc(entries, func(e entry) bool { return e.at(field) == text }); i >= 0 {
		return entries[i]
	}
	return nil
}

// lookup asks the name service for keys, or for everything. A host without getent has only the file.
func lookup(s *survey.Survey, database string, keys ...string) []entry {
	result := s.Ask(program.Query(append([]string{"getent", database, "--"}, keys...)...))
	if result.Error != nil && result.Error.Code == protocol.NotFound {
		return parseEntries(s.File("/etc/" + database))
	}
	return parseEntries(string(result.Stdout))
}

// usesBusyBox reports whether accounts are made with adduser and addgroup.
func usesBusyBox(s *survey.Survey) bool {
	alpine, shadowTool := s.Exists("/etc/alpine-release"), s.Which("useradd")
	return alpine || shadowTool == ""
}

// change runs a tool that alters accounts, and adds what it prints to the result.
func change(t *plugin.Task, stdin string, argv ...string) error {
	t.Changed()
	if t.Check {
		return nil
	}
	done, err := program.Run(t, program.WithInput(program.Change(argv...), stdin))
	if err != nil {
		return err
	}
	if done.RC != 0 {
		return &toolError{done.RC, done.Stderr}
	}
	for stream, text := range map[string]string{"stdout": done.Stdout, "stderr": done.Stderr} {
		if earlier, _ := t.Result.At(stream).(string); len(text) > 0 {
			t.Set(stream, earlier+text)
		}
	}
	return nil
}

type toolError struct {
	rc     int
	stderr string
}

func (e *toolError) Error() string { return e.stderr }

// editEntry sets fields of a line in an account file, for hosts that have no tool for it.
func editEntry(t *plugin.Task, file, name string, fields map[int]string) error {
	if len(fields) == 0 {
		return nil
	}
	t.Changed()
	if t.Check {
		return nil
	}
	old, err := t.One(protocol.Op{Op: protocol.OpRead, Path: file})
	if err != nil {
		return err
	}
	text, err := withFields(string(old.Data), name, fields)
	if err != nil {
		return errors.New(file + ": " + err.Error())
	}
	_, err = t.One(protocol.Op{Op: protocol.OpWrite, Path: file, Data: []byte(text), IfDigest: old.Digest})
	return err
}

func withFields(text, name string, fields map[int]string) (string, error) {
	lines := strings.Split(text, "\n")
	i := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, name+":") })
	if i < 0 {
		return "", errors.New("there is no entry for " + name)
	}
	e := strings.Split(lines[i], ":")
	for field, content := range fields {
		if field >= len(e) {
			return "", errors.New("the entry for " + name + " lacks fields")
		}
		if strings.ContainsAny(content, ":\n") {
			return "", errors.New("a field cannot hold a colon or a newline")
		}
		e[field] = content
	}
	lines[i] = strings.Join(e, ":")
	return strings.Join(lines, "\n"), nil
}

// localTool is libuser's twin of a shadow tool, if the task asks for it.
func localTool(t *plugin.Task, name string) string {
	if t.Bool("local") {
		return "l" + name
	}
	return name
}

// needLibuser fails a local task on a host without libuser, even if there is nothing to change.
func needLibuser(t *plugin.Task, busyBox bool) error {
	if t.Bool("local") && !busyBox && program.Ask(t, program.Which("lgroupmod")).Path == "" {
		return program.Missing("lgroupmod")
	}
	return nil
}

// checkRange refuses uid_min and its kin where libuser, which has no such settings, would choose the number.
func checkRange(t *plugin.Task, id string) error {
	for _, option := range []string{id + "_min", id + "_max"} {
		if t.Has(option) && t.Bool("local") {
			return errors.New("'" + option + "' can not be used with 'local'")
		}
	}
	return nil
}

// rangeFlags override login.defs.
func rangeFlags(t *plugin.Task, id string) (argv program.Args) {
	for _, option := range []string{id + "_min", id + "_max"} {
		argv.When(t.Has(option), "-K", strings.ToUpper(option)+"="+t.String(option))
	}
	return argv
}
