package playbook

import "github.com/wasible/wasible/sdk/value"

// RawName is the task's name as it is written, or "".
func (t *Task) RawName() string {
	if name := t.Own("name"); name != nil {
		return value.Str(name)
	}
	return ""
}

// Title is what a banner calls the task if its own name, rendered, is name.
func (t *Task) Title(name string) string {
	switch {
	case t.IncludesRole() && name == "":
		return t.Action + " : " + t.IncludedName(t.Args)
	case t.IncludesRole():
		return name
	case name == "":
		name = t.Action
	}
	if t.Role != nil {
		return t.Role.FullName() + " : " + name
	}
	return name
}

// IncludedName is the role or the path that an include with these arguments brings in.
func (t *Task) IncludedName(args *value.Dict) string {
	if !t.IncludesRole() {
		return t.IncludedFile(args)
	}
	if name := args.At("name"); name != nil {
		return value.Str(name)
	}
	return value.Str(args.At("role"))
}

// IncludesRole reports whether the task is an include_role.
func (t *Task) IncludesRole() bool { return t.ShortAction == "include_role" }

// IsMeta reports whether the task is a meta statement.
func (t *Task) IsMeta() bool { return t.ShortAction == "meta" }
