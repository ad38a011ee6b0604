package security

import (
	"cmp"
	"strings"

	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/value"
)

// fileKinds are semanage's words for the letters of ftype.
var fileKinds = map[string]string{
	"a": "all files", "b": "block device", "c": "character device", "d": "directory",
	"f": "regular file", "l": "symbolic link", "p": "named pipe", "s": "socket",
}

const noContext = "<<none>>"

type fileContext struct{ user, setype, level string }

func sefcontext(t *plugin.Task) error {
	if err := cmp.Or(program.Operands(t.String("target")), needSELinux(t)); err != nil {
		return err
	}
	for _, option := range []string{"target", "ftype", "setype", "substitute", "state"} {
		t.Set(option, t.Options.At(option))
	}
	var err error
	if !t.Has("substitute") {
		err = labelPath(t)
	}
	if err == nil && !t.Has("setype") {
		err = equatePath(t)
	}
	return err
}

func labelPath(t *plugin.Task) error {
	listing, err := program.Must(t, program.Query("semanage", "fcontext", "-l", "-n"))
	if err != nil {
		return err
	}
	ftype := t.String("ftype")
	old, exists := findContext(listing, t.String("target"), fileKinds[ftype])
	if t.String("state") == "absent" {
		if !exists {
			return nil
		}
		return changeContexts(t, old.String(), "", "-d", "-f", ftype)
	}
	wanted := fileContext{cmp.Or(t.String("seuser"), old.user, "system_u"), t.String("setype"), cmp.Or(t.String("selevel"), old.level, "s0")}
	t.Result.Update(value.NewDict("seuser", wanted.user, "serange", wanted.level))
	if wanted.String() == old.String() {
		return nil
	}
	return changeContexts(t, old.String(), wanted.String(), addOrModify(exists), "-f", ftype, "-t", wanted.setype, "-s", wanted.user, "-r", wanted.level)
}

func equatePath(t *plugin.Task) error {
	listing, err := program.Must(t, program.Query("semanage", "fcontext", "-l", "-n", "-C"))
	if err != nil {
		return err
	}
	old, wanted := "", t.String("substitute")
	for line := range strings.Lines(listing) {
		if other, found := strings.CutPrefix(line, t.String("target")+" = "); found {
			old = strings.TrimSpace(other)
		}
	}
	switch present := t.String("state") == "present"; {
	case present && old != wanted:
		return changeContexts(t, old, wanted, addOrModify(old != ""), "-e", wanted)
	case !present && old != "" && cmp.Or(wanted, old) == old:
		return changeContexts(t, old, "", "-d", "-e", old)
	}
	return nil
}

func addOrModify(exists bool) string {
	if exists {
		return "-m"
	}
	return "-a"
}

func changeContexts(t *plugin.Task, before, after string, words ...string) error {
	line := func(mapping string) string {
		if mapping == "" {
			return ""
		}
		return t.String("target") + " " + mapping + "\n"
	}
	t.AddDiff("SELinux file contexts", line(before), line(after))
	argv := append(program.Args{"semanage", "fcontext"}, words...)
	argv.When(!t.Bool("reload"), "-N")
	return program.Apply(t, append(argv, t.String("target"))...)
}

func (c fileContext) String() string {
	if c.setype == "" || c.setype == noContext {
		return c.setype
	}
	return c.user + ":object_r:" + c.setype + ":" + c.level
}

// findContext reads lines such as "/srv(/.*)?   all files   system_u:object_r:var_t:s0".
func findContext(listing, target, kind string) (context fileContext, exists bool) {
	for line := range strings.Lines(listing) {
		rest, isTarget := strings.CutPrefix(line, target+" ")
		label, isKind := strings.CutPrefix(strings.TrimSpace(rest), kind+" ")
		if !isTarget || !isKind {
			continue
		}
		context, exists = fileContext{setype: noContext}, true
		if parts := strings.SplitN(strings.TrimSpace(label)+":", ":", 4); len(parts) == 4 {
			context = fileContext{parts[0], parts[2], strings.TrimSuffix(parts[3], ":")}
		}
	}
	return context, exists
}
