package approval

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/lock"
	"github.com/wasible/wasible/host/internal/needs"
	"github.com/wasible/wasible/host/internal/python/packages"
	"github.com/wasible/wasible/internal/fqcn"
	"github.com/wasible/wasible/sdk/protocol"
)

// Lines say in plain words what the operator is asked to approve. They hold plugins' own words, and must be made Printable.
func (p *Plan) Lines() []string {
	var added []*entry
	var changed, troubles []string
	known := 0
	for _, e := range p.entries {
		if e.old == nil {
			added = append(added, e)
		} else if e.changes() {
			changed = append(changed, p.changeLines(e)...)
		}
		if e.noAddress != "" && len(e.next.Grant.Controller.Connect) == 0 {
			troubles = append(troubles, "  "+e.Title()+" may connect nowhere, since the address of its server was not found",
				"    To give it one, "+e.noAddress+", and run this again")
		}
		if e.Obstacle != None && !e.changes() && !p.isNamed {
			known++
		} else if e.Obstacle != None {
			troubles = append(troubles, fmt.Sprintf("  %s %.600s", e.Title(), e.Problem))
			if e.Advice != "" {
				troubles = append(troubles, "    "+e.Advice)
			}
		}
	}
	lines := p.groupLines(added)
	lines = appendSection(lines, "Changed grants:", changed)
	lines = appendSection(lines, "Packages, each pinned by its digest:", p.pinLines())
	lines = appendSection(lines, "These may fail when they are used:", troubles)
	if known > 0 {
		lines = append(lines, fmt.Sprintf(`Of the plugins that were approved before, %d may fail when used; "wasible check" says why.`, known))
	}
	lines = append(lines, slices.Compact(p.clashes)...)
	if slices.ContainsFunc(added, func(e *entry) bool { return e.hasTarget() && !e.next.Local }) {
		lines = append(lines, "Modules and actions run for managed hosts only. For tasks that run on this machine, add --local.")
	}
	return lines
}

func appendSection(lines []string, title string, body []string) []string {
	if len(body) == 0 {
		return lines
	}
	return slices.Concat(lines, []string{title}, body, []string{""})
}

// groupLines says once what holds for several plugins.
func (p *Plan) groupLines(added []*entry) (lines []string) {
	var order []string
	members := map[string][]string{}
	for _, e := range added {
		common, own := GrantLines(e.Key.Kind, &e.next)
		group := strings.Join(append([]string{e.Key.Kind}, common...), "\x00")
		if members[group] == nil {
			order = append(order, group)
		}
		members[group] = append(members[group], "  "+e.title())
		for _, line := range slices.Concat(own, p.shadowLines(e)) {
			members[group] = append(members[group], "      "+line)
		}
	}
	for _, group := range order {
		common := strings.Split(group, "\x00")
		lines = append(append(lines, "Python "+noun(common[0])+"s:"), members[group]...)
		if len(common) == 1 {
			lines = append(lines, "  Each is granted nothing more.")
		} else {
			lines = append(lines, "  Each may:")
		}
		for _, line := range common[1:] {
			lines = append(lines, "  - "+line)
		}
		lines = append(lines, "")
	}
	return lines
}

func noun(kind string) string {
	if kind == protocol.KindInventory || kind == protocol.KindVars {
		return kind + " plugin"
	}
	return kind
}

func (e *entry) title() string {
	names := slices.Compact(slices.Sorted(slices.Values(e.names)))
	if len(e.Description.Functions) == 0 || e.Package().Kind != packages.Folder {
		return e.Key.Name
	}
	return e.Key.Name + " (" + strings.Join(names, ", ") + ")"
}

// phrases are shorter than the words for each need, which would fill a screen with what every plugin on the controller gets.
var phrases = []struct {
	needs protocol.Needs
	words string
}{
	{
		protocol.Needs{Filters: []string{"*"}, Controller: protocol.ControllerNeeds{
			Read: []string{"{" + needs.ProjectOption + "}/**"}, Settings: []string{protocol.CoreSettings}, Show: true,
		}},
		"read the project's files and Ansible's own settings, call filters, and print",
	},
	{protocol.Needs{Hostvars: []string{"*"}}, "read every host's variables, but for its connection and become passwords  [!] vaulted secrets may be among them"},
	{protocol.Needs{Handover: []string{"*"}}, "run any approved or built-in module or action on the task's host"},
	{protocol.Needs{Facts: []string{"*"}}, "set any fact of that host"},
}

// wholeHost are the needs that add nothing to a shell.
var wholeHost = strings.Fields("read write links setuid owners exec shell env connect")

// GrantLines words a grant: what plugins of a kind mostly have in common, and what is this one's own.
func GrantLines(kind string, approved *lock.Python) (common, own []string) {
	grant := needs.Split(approved.Grant)
	rest := grant
	if grant.Has("shell") {
		common = append(common, "do all that the task's user can on the task's host: any file, command or address  [!] with become, that is root")
		for _, need := range wholeHost {
			rest = rest.Drop(need)
		}
	}
	for _, phrase := range phrases {
		if items := needs.Split(phrase.needs); len(items.Without(rest)) == 0 && (grant.Has("shell") || items.Level() != needs.Top || items.Has("hostvars")) {
			common, rest = append(common, phrase.words), rest.Without(items)
		}
	}
	settings := slices.DeleteFunc(slices.Clone(approved.Grant.Controller.Settings), func(name string) bool { return name == protocol.CoreSettings })
	declared := needs.Split(protocol.Needs{Controller: protocol.ControllerNeeds{Env: approved.Grant.Controller.Env, Settings: settings}})
	for _, item := range rest.Without(declared) {
		common = append(common, needs.Printable(grant.Line(item)))
	}
	if kind == protocol.KindInventory || kind == protocol.KindVars {
		common = append(common, "set any variable of any host  [!] so it can steer connections: where they go, as whom, and which program makes them")
	}
	if approved.Local {
		common = append(common, "do so on this machine too, for a task that runs here (--local)  [!] amounts to your own account")
	}
	if approved.Unconfined {
		common = append(common, "run its commands on hosts that cannot confine them  [!] with all that the task's user has")
	}
	own = appendNames(own, "reads the environment variables ", approved.Grant.Controller.Env, declared.Only("controller.env"))
	own = appendNames(own, "reads the settings ", settings, declared.Only("controller.settings"))
	var withheld []string
	for _, item := range needs.Split(approved.Asked).Without(grant) {
		withheld = append(withheld, item.Need)
	}
	return common, appendNames(own, "is not granted its default for: ", slices.Compact(withheld), nil)
}

func appendNames(lines []string, start string, names []string, items needs.List) []string {
	if len(names) == 0 {
		return lines
	}
	line := start + strings.Join(names, ", ")
	if items.Level() == needs.Top {
		line += "  [!] passwords or tokens may be among them"
	}
	return append(lines, line)
}

func (p *Plan) shadowLines(e *entry) (lines []string) {
	kind, names := e.Definition.Kind, e.names
	if len(e.Description.Functions) > 0 {
		names = slices.Sorted(maps.Keys(e.Description.Functions))
	}
	if e.Package().Kind != packages.Folder {
		if names = nil; e.next.Shadows {
			names = []string{e.Key.Name}
		}
	}
	for _, name := range slices.Compact(names) {
		if d := p.catalog.Find(kind, name); d != nil && d.File == "" || p.catalog.IsNative(kind, fqcn.Short(name)) {
			lines = append(lines, "[!] takes the place of the built-in "+kind+" "+name+" in every playbook and role")
		}
	}
	return lines
}

func (p *Plan) changeLines(e *entry) []string {
	lines, granted := []string{"  " + e.Key.String()}, needs.Split(e.old.Grant)
	for _, item := range e.grant.Without(granted) {
		lines = append(lines, "    + may now "+e.grant.Line(item))
	}
	for _, item := range granted.Without(e.grant) {
		lines = append(lines, "    - may no longer "+item.String())
	}
	for _, item := range e.asked.Without(needs.Split(e.old.Asked)).Without(e.grant) {
		lines = append(lines, fmt.Sprintf("    not granted, as you have narrowed that need: %s (plugin add --allow %s)", item, item.Need))
	}
	for _, flag := range []struct {
		was, is bool
		phrase  string
	}{
		{e.old.Local, e.next.Local, "use its grant on this machine too (--local)"},
		{e.old.Unconfined, e.next.Unconfined, "run its commands on hosts that cannot confine them (--unconfined)"},
		{e.old.Shadows, e.next.Shadows, "take the place of the built-in of its name (--installed)"},
	} {
		if flag.is && !flag.was {
			lines = append(lines, "    + [!] may now "+flag.phrase)
		} else if flag.was && !flag.is {
			lines = append(lines, "    - may no longer "+flag.phrase)
		}
	}
	if len(lines) == 1 {
		lines = append(lines, "    its default has changed, and its grant stays as it is")
	}
	return lines
}

func (p *Plan) pinLines() (lines []string) {
	for _, name := range slices.Sorted(maps.Keys(p.pins)) {
		pin := p.pins[name]
		switch {
		case !pin.changes():
			continue
		case pin.old == nil:
			lines = append(lines, fmt.Sprintf("  %s %s, in %s", name, Release(&pin.next), pin.code.Dir))
		default:
			lines = append(lines, fmt.Sprintf("  %s has changed from %s to %s, in %s", name, Release(pin.old), Release(&pin.next), pin.code.Dir))
		}
		if pin.next.Distribution != "" && strings.HasPrefix(pin.code.Dir, "/usr/lib") {
			lines = append(lines, "    This is the system's copy, which an index may not restore. To pin a wheel: wasible plugin add "+pin.next.Distribution+"=="+pin.next.Version)
		}
	}
	return lines
}

// Release describes a pin.
func Release(pinned *lock.Package) string {
	if pinned.Own {
		return "(the project's own: not pinned, so it may change freely)"
	}
	return packages.Release(pinned.Version, pinned.Digest)
}
