package fileattr

import (
	"errors"
	"slices"
	"strings"

	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// selinuxSwitch exists only where SELinux is enabled.
const selinuxSwitch = "/sys/fs/selinux/enforce"

// labels are what stat does not tell of a file: chattr's flags and the SELinux context.
type labels struct {
	flags   *string
	context []string // user, role, type and level, or nil

	seenPath string
	seen     []protocol.Result
}

func labelsFromTask(t *plugin.Task) *labels {
	l := &labels{}
	if t.Has("attributes") {
		l.flags = new(t.String("attributes"))
	}
	context := []string{t.String("seuser"), t.String("serole"), t.String("setype"), t.String("selevel")}
	if strings.Join(context, "") != "" {
		l.context = context
	}
	return l
}

// Operand keeps a program from taking a relative path for a flag.
func Operand(path string) string {
	if strings.HasPrefix(path, "-") {
		return "./" + path
	}
	return path
}

func (l *labels) queries(path string) []protocol.Op {
	var ops []protocol.Op
	if l.context != nil {
		ops = append(ops, protocol.Op{Op: protocol.OpStat, Path: selinuxSwitch}, program.Query("stat", "-c", "%C", Operand(path)))
	}
	if l.flags != nil {
		ops = append(ops, program.Query("lsattr", "-d", Operand(path)))
	}
	return ops
}

func (l *labels) remember(path string, results []protocol.Result) { l.seenPath, l.seen = path, results }

func (l *labels) apply(t *plugin.Task, files []protocol.FileInfo, changes []*Change) error {
	each := len(l.queries(""))
	if each == 0 || len(files) == 0 {
		return nil
	}
	results := l.seen
	if len(files) != 1 || files[0].Path != l.seenPath {
		var queries []protocol.Op
		for _, file := range files {
			queries = append(queries, l.queries(file.Path)...)
		}
		results, _ = t.Do(queries...)
	}
	l.remember("", nil)
	var commands []protocol.Op
	setsFlags := l.flags != nil && hasChattr(t, results[each-1])
	for i, file := range files {
		seen := results[i*each:][:each]
		if l.context != nil && seen[0].Info.Exists() {
			argv, err := l.planContext(t, file.Path, seen[1], changes[i])
			if err != nil {
				return err
			}
			commands = appendCommand(commands, argv)
		}
		if setsFlags && file.Type != protocol.TypeLink {
			path, listed := behindLink(t, file.Path, seen[each-1])
			commands = appendCommand(commands, l.planFlags(path, listed, changes[i]))
		}
	}
	if t.Check || len(commands) == 0 {
		return nil
	}
	results, err := t.Do(commands...)
	for i, result := range results {
		if err == nil && (result.RC != 0 || len(result.Stderr) > 0) {
			details := string(result.Stderr)
			if commands[i].Argv[0] == "chattr" {
				details = "Error while setting attributes: " + program.Ask(t, program.Which("chattr")).Path + strings.TrimPrefix(details, "chattr")
			}
			t.Set("details", details)
			path := commands[i].Argv[len(commands[i].Argv)-1]
			t.Set("path", path)
			DescribePath(t, path)
			return errors.New(commands[i].Argv[0] + " failed")
		}
	}
	return err
}

// hasChattr warns if there is none, as on macOS. Ansible then leaves the flags alone too.
func hasChattr(t *plugin.Task, listed protocol.Result) bool {
	if listed.Error == nil || listed.Error.Code != protocol.NotFound || program.Ask(t, program.Which("chattr")).Path != "" {
		return true
	}
	t.Warn("attributes has no effect, since the host has no chattr")
	return false
}

// behindLink asks again about the file that path leads to if lsattr has failed, since it follows no link.
func behindLink(t *plugin.Task, path string, listed protocol.Result) (string, protocol.Result) {
	if listed.RC == 0 {
		return path, listed
	}
	resolved, err := t.One(protocol.Op{Op: protocol.OpResolve, Path: path})
	if err != nil {
		return path, listed
	}
	listed, _ = t.One(program.Query("lsattr", "-d", resolved.Path)) // chattr reports what is wrong
	return resolved.Path, listed
}

func appendCommand(ops []protocol.Op, argv []string) []protocol.Op {
	if argv == nil {
		return ops
	}
	return append(ops, program.Change(argv...))
}

func (l *labels) planContext(t *plugin.Task, path string, seen protocol.Result, change *Change) ([]string, error) {
	old := strings.SplitN(strings.TrimSpace(string(seen.Stdout)), ":", 4)
	if len(old) < 3 {
		return nil, errors.New("failed to retrieve selinux context")
	}
	policy := old
	if slices.Contains(l.context, "_default") {
		result, err := program.Run(t, program.Query("matchpathcon", "-n", Operand(path)))
		if err != nil {
			return nil, err
		}
		if parts := strings.SplitN(strings.TrimSpace(result.Stdout), ":", 4); len(parts) == len(old) {
			policy = parts
		}
	}
	want := slices.Clone(old)
	for i := range want {
		if l.context[i] == "_default" {
			want[i] = policy[i]
		} else if l.context[i] != "" {
			want[i] = l.context[i]
		}
	}
	t.Set("secontext", strings.Join(want, ":"))
	if slices.Equal(old, want) {
		return nil, nil
	}
	change.note("secontext", value.Strings(old), value.Strings(want))
	return []string{"chcon", "-h", strings.Join(want, ":"), Operand(path)}, nil
}

func (l *labels) planFlags(path string, seen protocol.Result, change *Change) []string {
	old, _, _ := strings.Cut(string(seen.Stdout), " ")
	old = strings.ReplaceAll(old, "-", "")
	operator, letters := "=", *l.flags
	if letters != "" && strings.Contains("+-=", letters[:1]) {
		operator, letters = letters[:1], letters[1:]
	}
	if flagsHold(old, operator, letters) {
		return nil
	}
	change.note("attributes", old, operator+letters)
	return []string{"chattr", operator + letters, Operand(path)}
}

func flagsHold(old, operator, letters string) bool {
	hasAll := strings.Trim(letters, old) == ""
	switch operator {
	case "+":
		return hasAll
	case "-":
		return !strings.ContainsAny(old, letters)
	}
	// The file system sets e (extents) and I (indexed) by itself.
	return hasAll && strings.Trim(old, letters+"eI") == ""
}

// AsksForLabels reports whether s asks for flags or a context, which a stamp cannot give.
func (s *Spec) AsksForLabels() bool { return s.labels.flags != nil || s.labels.context != nil }

// Label gives folders the flags and the context that s asks for.
func (s *Spec) Label(folders []string) error {
	files, changes := make([]protocol.FileInfo, len(folders)), make([]*Change, len(folders))
	for i, folder := range folders {
		files[i] = protocol.FileInfo{Path: folder, Type: protocol.TypeDir}
		changes[i] = newChange(&files[i])
	}
	return s.labels.apply(s.task, files, changes)
}
