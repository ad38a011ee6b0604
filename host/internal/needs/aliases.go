package needs

import (
	"slices"

	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// FreeForm stands among an option's aliases if a task's bare text goes to it.
const FreeForm = "_raw_params"

// fileOptions are those by which a task lets a plugin that writes do more than that.
var fileOptions = []string{"mode", "directory_mode", "owner", "group", "src", "state", "validate", "backup"}

// Aliases returns the other names under which a task can give the options that a grant rests on, or nil.
// The manifest chooses them, so they are part of what the operator approves.
func Aliases(entry *protocol.Entry, grant List) map[string][]string {
	var all map[string][]string
	for _, name := range grant.options() {
		var aliases []string
		if option := entry.Options[name]; option != nil {
			aliases = slices.Clone(option.Aliases)
		}
		if entry.FreeForm == name {
			aliases = append(aliases, FreeForm)
		}
		if len(aliases) == 0 {
			continue
		}
		if all == nil {
			all = map[string][]string{}
		}
		slices.Sort(aliases)
		all[name] = slices.Compact(aliases)
	}
	return all
}

func (l List) options() (names []string) {
	if l.Has("write") {
		names = slices.Clone(fileOptions)
	}
	for _, item := range l {
		if slices.Contains([]string{"source", "render", "save"}, item.Need) {
			names = append(names, value.Str(item.scope))
		}
		for _, match := range anyOption.FindAllStringSubmatch(value.Str(item.scope), -1) {
			names = append(names, match[1])
		}
	}
	return names
}
