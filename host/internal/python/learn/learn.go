// Package learn proposes a narrow grant for each Python plugin, from what it has done in a run.
//
//   - learn.go: a Learner, and which need each operation takes.
//   - patterns.go: putting paths, commands and addresses in terms of the task's options.
package learn

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/fence"
	"github.com/wasible/wasible/host/internal/lock"
	"github.com/wasible/wasible/host/internal/needs"
	"github.com/wasible/wasible/host/internal/sandbox"
	"github.com/wasible/wasible/sdk/protocol"
)

// Learner watches a run. It is safe for concurrent use.
type Learner struct {
	mu     sync.Mutex
	grants map[*catalog.Definition]*protocol.Needs
	temps  []string
}

// Watch is sandbox.Options.Watch.
func (l *Learner) Watch(seen sandbox.Seen) {
	if failure := seen.Result.Error; !seen.Definition.Interpreted || failure != nil && (failure.Code == protocol.Refused || failure.Code == protocol.Skipped) {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.grants == nil {
		l.grants = map[*catalog.Definition]*protocol.Needs{}
	}
	if l.grants[seen.Definition] == nil {
		l.grants[seen.Definition] = &protocol.Needs{}
		if seen.Definition.Kind == protocol.KindModule { // whether it looks up a user depends on the environment and on a file's owner
			l.grants[seen.Definition].Read = []string{"/etc/group", "/etc/passwd"}
		}
	}
	if seen.Op.Op == protocol.OpTemp && seen.Result.Path != "" {
		l.temps = append(l.temps, seen.Result.Path)
	}
	lesson := lesson{seen, termsOf(seen.Words, seen.Redact), l.grants[seen.Definition], l.temps}
	lesson.files()
	lesson.play()
	lesson.machine()
}

// A lesson adds what one operation needs to a grant.
type lesson struct {
	sandbox.Seen
	terms
	grant *protocol.Needs
	temps []string
}

func add(list *[]string, items ...string) {
	for _, item := range items {
		if item != "" && !slices.Contains(*list, item) {
			*list = append(*list, item)
		}
	}
}

func pick[T any](onController bool, controllers, targets *T) *T {
	if onController {
		return controllers
	}
	return targets
}

func (l lesson) isTemporary(path string) bool {
	return slices.ContainsFunc(l.temps, func(temp string) bool { return strings.Contains(path, temp) })
}

var onlyOptions = regexp.MustCompile(`^(\{\w+\}|[/*:])+$`)

// discreet widens a no_log task's pattern that has text of its own, which may be a secret.
func (l lesson) discreet(pattern, wide string) string {
	if l.NoLog && !onlyOptions.MatchString(pattern) {
		return wide
	}
	return pattern
}

func (l lesson) files() {
	op, n := l.Op, l.grant
	touches := append(fence.FileTouches(op), fence.SideTouches(op)...)
	if op.Op == protocol.OpLoad {
		touches = []fence.Touch{{Path: op.Path}}
	}
	if op.Dir != "" {
		touches = append(touches, fence.Touch{Path: op.Dir})
	}
	for _, touch := range touches {
		onController := op.Controller || op.Op == protocol.OpLoad
		switch pattern := l.path(touch.Path, touch.Use.Has(fence.WholeTree)); {
		case l.isTemporary(touch.Path):
		case touch.Use.Has(fence.OrParent) && l.leadsToOption(touch.Path):
		case touch.Use.Has(fence.Writing):
			add(pick(onController, &n.Controller.Write, &n.Write), l.discreet(pattern, "/**"))
		default:
			add(pick(onController, &n.Controller.Read, &n.Read), l.discreet(pattern, "/**"))
		}
	}
	const special = 0o6000
	n.Links = n.Links || op.Op == protocol.OpLink
	n.Setuid = n.Setuid || op.Mode != nil && *op.Mode&special != 0 && l.Words.At("mode") == nil
	n.Owners = n.Owners || op.Owner != "" && l.word(op.Owner) != "{owner}" || op.Group != "" && l.word(op.Group) != "{group}"
}

func (l lesson) play() {
	switch op, n := l.Op, l.grant; op.Op {
	case protocol.OpVar:
		add(pick(op.Host != "", &n.Hostvars, &n.Vars), l.name(op.Name))
	case protocol.OpVars, protocol.OpLoad: // a shorter list would silently change what it does
		add(pick(op.Host != "", &n.Hostvars, &n.Vars), "*")
	case protocol.OpSetting:
		add(&n.Controller.Settings, map[bool]string{true: op.Name, false: protocol.CoreSettings}[strings.Contains(op.Name, ".")])
	case protocol.OpShow:
		n.Controller.Show = true
	case protocol.OpFilter, protocol.OpTest:
		add(&n.Filters, "*")
	case protocol.OpLookup:
		add(&n.Lookups, op.Name)
	case protocol.OpModule:
		add(&n.Handover, op.Name)
	case sandbox.OpFact:
		add(&n.Facts, l.name(op.Name))
	}
}

func (l lesson) machine() {
	switch op, n := l.Op, l.grant; op.Op {
	case protocol.OpTemp:
		n.Controller.Temp = n.Controller.Temp || op.Controller
	case protocol.OpEnv:
		if op.Controller { // it was granted by name
			n.Controller.Env = l.Definition.Grant.Controller.Env
		}
	case protocol.OpStreamOpen, protocol.OpConnect:
		add(pick(op.Controller, &n.Controller.Connect, &n.Connect), l.discreet(l.address(op.Address), "*"))
	case protocol.OpExec:
		l.command()
	}
}

func (l lesson) command() {
	op, n := l.Op, l.grant
	command := protocol.Command{Argv: l.argv(op.Argv, l.NoLog, l.isTemporary)}
	commands := pick(op.Controller, &n.Controller.Exec, &n.Exec)
	if !slices.ContainsFunc(*commands, func(known protocol.Command) bool { return slices.Equal(known.Argv, command.Argv) }) {
		*commands = append(*commands, command)
	}
	for _, name := range slices.Sorted(maps.Keys(op.Env)) {
		if name != "LANG" && name != "LANGUAGE" && !strings.HasPrefix(name, "LC_") {
			add(pick(op.Controller, &n.Controller.Env, &n.Env), name)
		}
	}
	// What a command touches is not seen, so it is given the paths that the task has named for it.
	for _, word := range append(slices.Clone(op.Argv[min(1, len(op.Argv)):]), op.Dir) {
		if option := l.optionAt(word); option != "" && !op.Controller {
			add(&n.Write, option+"/**")
			if command.Argv[0] == "git" {
				add(&n.Write, option+".lock")
			}
		}
	}
}

// Proposal returns the grants as the lock has them. keyOf gives a definition's key there.
func (l *Learner) Proposal(keyOf func(*catalog.Definition) lock.Entry) (string, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	joined := map[string]needs.List{} // the filters of one file have one grant
	for _, d := range slices.SortedFunc(maps.Keys(l.grants), func(a, b *catalog.Definition) int { return cmp.Compare(a.FullName, b.FullName) }) {
		key := keyOf(d).String()
		joined[key] = append(joined[key], needs.Split(*l.grants[d]).Without(joined[key])...)
	}
	if len(joined) == 0 {
		return "No Python plugin asked for anything, so there is no grant to propose.", nil
	}
	lines := []string{"These grants cover what the Python plugins did in this run. To use one, put it in place of that plugin's grant in " + lock.Name + ".",
		"Other tasks, and hosts in another state, may need more. What a command itself reads and writes is not seen.", "", "python:"}
	for _, key := range slices.Sorted(maps.Keys(joined)) {
		grant, err := joined[key].Join()
		if err != nil {
			return "", err
		}
		tidy(&grant)
		text, err := lock.FormatPythonGrant(grant)
		if err != nil {
			return "", err
		}
		lines = append(append(lines, fmt.Sprintf("  %q: # %s", key, needs.Split(grant).Level())), strings.Split(strings.TrimSuffix(text, "\n"), "\n")...)
	}
	return needs.PrintableLines(lines), nil
}
