package grant

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/fence"
	"github.com/wasible/wasible/host/internal/needs"
	"github.com/wasible/wasible/internal/shlex"
	"github.com/wasible/wasible/sdk/protocol"
)

func (r *Review) runsAnything() bool { return r.policy.Needs.Shell != "" && !r.controller }

func (r *Review) exec(op *protocol.Op) {
	p := r.policy
	r.command(op, op.Argv, false)
	if op.Detach != "" && p.Check {
		r.refuse(p.heldBack(""))
	}
	if !r.runsAnything() {
		r.touch(fence.JobTouches(op)...)
	}
	if op.Raw && p.Trust.MayEvadeGrant() && (!r.runsAnything() || p.Check) {
		r.refuse(&Refusal{Reason: "a raw command goes to the login shell, so it takes the need shell, and cannot run in check mode"})
	}
}

// validate allows the task's own validate command, or one that the grant has.
func (r *Review) validate(op *protocol.Op) {
	if len(op.Validate) == 0 {
		return
	}
	text, isGiven := r.policy.Given.At("validate").(string)
	words, err := shlex.Split(text)
	r.command(op, op.Validate, isGiven && (r.policy.Trust.IsBelieved() || err == nil && slices.Equal(words, op.Validate)))
}

// surroundings reviews the environment and folder of a command.
func (r *Review) surroundings(op *protocol.Op, asQuery bool) {
	// What the operator has accepted as a query, the plugin must not turn into another command.
	if r.runsAnything() && !asQuery {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(op.Env)) {
		r.require(r.setsEnv(name, op.Env[name]), "env", name)
	}
	if op.Dir != "" && r.policy.Trust.MayEvadeGrant() {
		r.touch(fence.Touch{Path: op.Dir})
	}
}

// setsEnv takes no wildcards from an outside plugin: LD_PRELOAD or PATH would turn any command into any other.
func (r *Review) setsEnv(name, text string) bool {
	if isLocale := name == "LANG" || name == "LANGUAGE" || strings.HasPrefix(name, "LC_"); isLocale && isOptionName(name) {
		return !strings.Contains(text, "/")
	}
	granted := r.policy.Needs.Env
	if r.controller {
		granted = r.policy.Needs.Controller.Env
	}
	return !r.policy.Trust.MayEvadeGrant() || isOptionName(name) && slices.Contains(granted, name)
}

func (r *Review) command(op *protocol.Op, argv []string, isTasksOwn bool) {
	p := r.policy
	commands := p.Needs.Exec
	if r.controller {
		commands = p.Needs.Controller.Exec
	}
	allowed, isQuery, asks := r.runsAnything() || isTasksOwn, false, fence.Confinement(0)
	for _, command := range commands {
		if p.matchArgv(command.Argv, argv) {
			allowed, isQuery = true, isQuery || command.Query
			if command.Query {
				asks |= mayAsk(command.Argv)
			}
		}
	}
	switch {
	case slices.ContainsFunc(argv, func(word string) bool { return strings.Contains(word, fence.Wild) }):
		r.refuse(&Refusal{Reason: "a command cannot hold a NUL byte"})
	case !allowed:
		r.refuse(&Refusal{"that is outside its grant", r.qualified("exec: [{argv: " + quoteAll(argv) + "}]")})
	}
	r.surroundings(op, false)
	if p.Trust.IsBelieved() {
		if p.Check && !isQuery && (op.Op != protocol.OpExec || !op.Query) {
			r.refuse(p.heldBack(", and the grant does not mark that command as a query"))
		}
		return
	}
	plain := &Review{policy: p, controller: r.controller}
	plain.surroundings(op, true)
	isQuery = isQuery && plain.Refusal == nil && !p.mentionsTemp(op.Dir) && !slices.ContainsFunc(argv, p.mentionsTemp)
	if !isQuery || len(op.Data) > 0 || op.Handle != 0 {
		asks = 0
	}
	// Such a plugin may open any stream itself, so its commands gain nothing by their sockets.
	if connect := cmp.Or(p.unlent, p.Needs).Connect; !r.controller && slices.Contains(connect, "*") && slices.Contains(connect, "/**") {
		asks |= fence.AsksDaemons
	}
	r.Confinement = p.confinement(isQuery, asks)
	if r.runsAnything() {
		r.Confinement |= fence.GoesAnywhere
	}
}

// confinement is that of an outside plugin's command that its grant allows.
func (p *Policy) confinement(isQuery bool, asks fence.Confinement) fence.Confinement {
	isTop, how := p.isTop(), fence.Confined
	if isTop && (!p.Check || p.ReadOnly && isQuery) {
		return 0
	}
	if (isTop || p.Unconfined) && (!p.Check || isQuery) {
		how |= fence.OrFree
	}
	if isTop {
		how |= fence.ReadsAll | asks
	}
	return how
}

// mayAsk returns what a query keeps because its pattern says what it will do: by a subcommand, or by leaving the plugin no choice.
func mayAsk(pattern []string) fence.Confinement {
	switch free := slices.IndexFunc(pattern, func(word string) bool { return word == "..." || strings.Contains(word, "*") }); {
	case free < 0:
		return fence.AsksDaemons | fence.AsksKernel
	case free > 1 && !strings.HasPrefix(pattern[1], "-"):
		return fence.AsksDaemons
	}
	return 0
}

// mentionsTemp reports whether a word may lead a program to what the plugin has written, even in check mode.
func (p *Policy) mentionsTemp(word string) bool {
	return slices.ContainsFunc(slices.Concat(p.temps, p.controllerTemps), func(temp fence.Scope) bool { return strings.Contains(word, temp.Root[len(temp.Root)-1]) })
}

func quoteAll(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = fmt.Sprintf("%q", word)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

func (p *Policy) matchArgv(pattern, argv []string) bool {
	if last := len(pattern) - 1; last > 0 && pattern[last] == "..." && len(argv) >= last {
		pattern, argv = pattern[:last], argv[:last]
	}
	if len(argv) == 0 || len(pattern) != len(argv) {
		return false
	}
	folder, program := path.Split(argv[0])
	goesByName := slices.Contains(needs.SystemFolders, folder) || slices.Contains(p.programs, argv[0])
	for i, word := range pattern {
		mayBeFlag := !p.Trust.MayEvadeGrant() || slices.Contains(pattern[:i], "--")
		if !p.matchWord(word, argv[i], mayBeFlag) && (i > 0 || !goesByName || !p.matchWord(word, program, false)) {
			return false
		}
	}
	return true
}

func (p *Policy) matchWord(pattern, word string, mayBeFlag bool) bool {
	if !mayBeFlag && strings.HasPrefix(pattern, "*") && strings.HasPrefix(word, "-") {
		return false
	}
	return slices.ContainsFunc(bind(pattern, p.Given), func(bound string) bool {
		if strings.Contains(bound, fence.Wild) && strings.Contains(bound, "/") && p.Trust.MayEvadeGrant() {
			return fence.NewScope(bound).Covers(fence.StepsOf(word), false) &&
				(fence.Match(bound, word) || fence.Match(fence.StepsOf(bound).String(), word))
		}
		return fence.Match(bound, word)
	})
}
