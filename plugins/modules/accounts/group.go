package accounts

import (
	"cmp"
	"errors"

	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/plugins/internal/survey"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/value"
)

type groupState struct {
	entry   entry
	rival   entry // has the wanted gid; looked up only where the tool would not object
	busyBox bool
}

func readGroup(t *plugin.Task) (groupState, error) {
	var g groupState
	s, name := survey.New(&t.Host), t.String("name")
	err := s.Run(func() {
		g.busyBox = usesBusyBox(s)
		if !t.Bool("local") {
			g.entry = find(lookup(s, "group", name), nameField, name)
		} else {
			g.entry = find(parseEntries(s.File("/etc/group")), nameField, name)
		}
		if !s.Waiting() && t.Has("gid") && g.entry.at(idField) != t.String("gid") && (g.busyBox || t.Bool("local")) {
			g.rival = find(lookup(s, "group", t.String("gid")), idField, t.String("gid"))
		}
	})
	return g, err
}

func group(t *plugin.Task) error {
	name, present := t.String("name"), t.String("state") == "present"
	if t.Bool("force") && t.Bool("local") {
		return errors.New("force is not a valid option for local, force=True and local=True are mutually exclusive")
	}
	g, err := readGroup(t)
	if err := cmp.Or(checkRange(t, "gid"), err); err != nil {
		return err
	}
	if t.Check && present != (g.entry != nil) {
		t.Changed()
		return nil
	}
	if present && g.entry != nil {
		if err := needLibuser(t, g.busyBox); err != nil {
			return err
		}
	}
	t.Set("name", name)
	t.Set("state", t.String("state"))
	switch {
	case !present && g.entry != nil:
		err = removeGroup(t, g)
	case present && (g.entry == nil || t.Has("gid") && g.entry.at(idField) != t.String("gid")):
		if err = setGroup(t, g); err == nil && !t.Check {
			g, err = readGroup(t)
		}
	}
	if err != nil {
		t.Result = value.NewDict("changed", false)
		if errors.As(err, new(*toolError)) {
			t.Set("name", name)
		}
		return err
	}
	if present && g.entry != nil {
		t.Set("system", t.Bool("system"))
		t.Set("gid", number(g.entry.at(idField)))
	}
	return nil
}

func removeGroup(t *plugin.Task, g groupState) error {
	argv := program.Args{localTool(t, "groupdel")}
	argv.When(t.Bool("force"), "-f")
	if g.busyBox {
		argv = program.Args{"delgroup"}
	}
	return change(t, "", append(argv, "--", t.String("name"))...)
}

// setGroup creates the group, or gives it the wanted gid.
func setGroup(t *plugin.Task, g groupState) error {
	name, gid := t.String("name"), t.String("gid")
	switch {
	case g.rival != nil && g.busyBox:
		return errors.New("gid '" + gid + "' in use")
	case g.rival != nil:
		return errors.New("GID '" + gid + "' already exists with group '" + g.rival.at(nameField) + "'")
	case g.busyBox && g.entry != nil:
		return editEntry(t, "/etc/group", name, map[int]string{idField: gid})
	}
	argv, system := program.Args{localTool(t, "groupadd")}, "-r"
	if g.busyBox {
		argv, system = program.Args{"addgroup"}, "-S"
	} else if g.entry != nil {
		argv = program.Args{localTool(t, "groupmod")}
	}
	argv.Option(t, "-g", "gid")
	argv.When(t.Bool("non_unique") && !g.busyBox, "-o")
	argv.When(t.Bool("system") && g.entry == nil, system)
	if g.entry == nil {
		if g.busyBox && (t.Has("gid_min") || t.Has("gid_max")) {
			return errors.New("gid_min and gid_max are not supported by BusyBox's addgroup")
		}
		argv = append(argv, rangeFlags(t, "gid")...)
	}
	return change(t, "", append(argv, "--", name)...)
}
