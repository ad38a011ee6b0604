package python

import (
	"slices"

	"github.com/wasible/wasible/host/internal/needs"
	"github.com/wasible/wasible/host/internal/python/interpreter"
	"github.com/wasible/wasible/internal/fqcn"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// DefaultGrant is what a plugin is given for its kind, since Python declares no needs.
func (p *Plugin) DefaultGrant(description *interpreter.Description) protocol.Needs {
	var n protocol.Needs
	all, kind := []string{"*"}, p.Key.Kind
	if kind == protocol.KindModule || kind == protocol.KindAction {
		n = protocol.Needs{
			Write: []string{"/**"}, Links: true, Setuid: true, Owners: true, Shell: "Python declares no needs",
			Env: all, Connect: []string{"*", "/**"}, Facts: all,
		}
	}
	if kind == protocol.KindModule {
		n.Filters = []string{"password_hash"} // the stand-in for bcrypt
		return n
	}
	n.Filters = all
	n.Controller = protocol.ControllerNeeds{Read: []string{"{" + needs.ProjectOption + "}/**"}, Settings: []string{protocol.CoreSettings}, Show: true}
	declare(&n.Controller, description.Documentation)
	switch kind {
	case protocol.KindAction:
		n.Handover, n.Controller.Temp = all, true
	case protocol.KindCallback:
		n.Controller.Write = []string{"{" + needs.SettingsOption + "}/**"}
		return n
	}
	if !isFunction(kind) || p.takesContext(description) {
		n.Hostvars = all
	}
	return n
}

// takesContext is for a whole file of a project's, which has one entry in the lock.
func (p *Plugin) takesContext(description *interpreter.Description) bool {
	for name, takes := range description.Functions {
		if takes && (p.Key.Name != p.Definition.FullName || name == fqcn.Base(p.Key.Name)) {
			return true
		}
	}
	return description.Failure != "" && !description.HasSyntaxError()
}

// declare adds the environment variables and settings from which the documented options come.
func declare(n *protocol.ControllerNeeds, documentation *value.Dict) {
	options, _ := documentation.At("options").(*value.Dict)
	for _, v := range options.All() {
		option, _ := v.(*value.Dict)
		for _, source := range dicts(option.At("env")) {
			n.Env = appendName(n.Env, value.Str(source.At("name")))
		}
		for _, source := range dicts(option.At("ini")) {
			n.Settings = appendName(n.Settings, value.Str(source.At("section"))+"."+value.Str(source.At("key")))
		}
	}
}

// appendName takes no pattern, which would be more than a declaration.
func appendName(names []string, name string) []string {
	if slices.Contains(names, name) || slices.ContainsFunc([]rune(name), func(r rune) bool { return r == '*' || r == '{' }) {
		return names
	}
	return append(names, name)
}

func dicts(list value.Value) (all []*value.Dict) {
	items, _ := value.AsSlice(list)
	for _, item := range items {
		if dict, is := item.(*value.Dict); is {
			all = append(all, dict)
		}
	}
	return all
}
