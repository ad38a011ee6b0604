package grant

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/wasible/wasible/sdk/protocol"
)

var systemFolders = []string{"/bin/", "/sbin/", "/usr/bin/", "/usr/sbin/", "/usr/local/bin/", "/usr/local/sbin/"}

func (r *Review) runsAnything() bool { return r.policy.Needs.Shell != "" && !r.controller }

func (r *Review) exec(op *protocol.Op) {
	r.command(op.Argv, op.Query)
	if op.Detach != "" && r.policy.Check {
		r.refuse(r.policy.heldBack(""))
	}
	r.surroundings(op)
	if op.Detach != "" && !r.runsAnything() {
		// The files beside it have names of the target's choosing.
		r.access(path.Dir(op.Detach), writing|following|wholeTree)
		r.access(op.Detach, writing)
	}
}

// surroundings reviews the environment and folder of a command, be it an exec or a write's validate.
func (r *Review) surroundings(op *protocol.Op) {
	// In check mode an outside plugin's shell grant is void, so it cannot widen a query either.
	if r.runsAnything() && (r.policy.Trust.IsBelieved() || !r.policy.Check) {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(op.Env)) {
		r.require(r.setsEnv(name, op.Env[name]), "env", name)
	}
	if op.Dir != "" && r.policy.Trust.MayEvadeGrant() {
		r.access(op.Dir, reading|following)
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

func (r *Review) command(argv []string, claimsQuery bool) {
	p := r.policy
	commands := p.Needs.Exec
	if r.controller {
		commands = p.Needs.Controller.Exec
	}
	allowed, isQuery := r.runsAnything(), p.Trust.IsBelieved() && claimsQuery
	for _, command := range commands {
		if p.matchArgv(command.Argv, argv) {
			allowed, isQuery = true, isQuery || command.Query
		}
	}
	switch {
	case slices.ContainsFunc(argv, func(word string) bool { return strings.Contains(word, wild) }):
		r.refuse(&Refusal{Reason: "a command cannot hold a NUL byte"})
	case !allowed:
		r.refuse(&Refusal{"that is outside its grant", r.qualified("exec: [{argv: " + quoteAll(argv) + "}]")})
	case p.Check && !isQuery:
		r.refuse(p.heldBack(", and the grant does not mark that command as a query"))
	}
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
	goesByName := slices.Contains(systemFolders, folder) || slices.Contains(p.programs, argv[0])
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
		if strings.Contains(bound, wild) && strings.Contains(bound, "/") && p.Trust.MayEvadeGrant() {
			return newScope(bound).covers(steps(word), false) && matchGlob(bound, word)
		}
		return matchGlob(bound, word)
	})
}
