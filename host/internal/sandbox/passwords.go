package sandbox

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/config"
	"github.com/wasible/wasible/host/internal/connvars"
	"github.com/wasible/wasible/host/internal/fence"
	"github.com/wasible/wasible/host/internal/sandbox/grant"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// A shorter password turns up by chance within other text, so it counts only as a whole value.
const shortestInText = 4

// isSecretEnv reports whether an environment variable is one of those that log in, become or open a vault.
func isSecretEnv(name string) bool {
	name = strings.ToLower(name)
	return connvars.IsSecret(strings.TrimSuffix(name, "_file")) && !strings.Contains(name, "_ask_") || name == "sshpass"
}

// holdsPassword reports whether a value that an outside plugin is about to get has a connection's, become's or
// vault's password in it, under whatever name. Host is the one whose value it is, if not the task's.
func (g *gate) holdsPassword(v value.Value, host string) bool {
	if !g.policy.Trust.MayEvadeGrant() {
		return false
	}
	passwords := slices.Concat(g.passwordsOf(""), g.passwordsOf(cmp.Or(host, g.task.Delegate)))
	isPassword := func(v value.Value) bool {
		text := value.Str(v)
		return slices.ContainsFunc(passwords, func(password string) bool {
			return text == password || len(password) >= shortestInText && strings.Contains(text, password)
		})
	}
	return !walk(v, func(key, item value.Value) bool {
		if name, isName := key.(string); isName && (connvars.IsSecret(name) || isSecretEnv(name) || isPassword(name)) {
			return false
		}
		return isCollection(item) || item == nil || !isPassword(item)
	})
}

func (g *gate) passwordsOf(host string) []string {
	if known, ok := g.passwords[host]; ok {
		return known
	}
	var all []string
	if g.task.Controller != nil {
		all = g.task.Controller.Passwords(host)
	}
	for _, pair := range os.Environ() {
		if name, text, _ := strings.Cut(pair, "="); isSecretEnv(name) && !strings.HasSuffix(name, "_FILE") {
			all = append(all, text)
		}
	}
	if host == "" {
		all = append(all, g.keyTexts()...)
	}
	if g.passwords == nil {
		g.passwords = map[string][]string{}
	}
	g.passwords[host] = slices.DeleteFunc(all, func(password string) bool { return password == "" })
	return g.passwords[host]
}

// keyTexts returns the keys in the withheld files, which a variable may have read.
func (g *gate) keyTexts() (keys []string) {
	const largestKey = 64 << 10
	g.noteLoginFiles()
	for _, file := range g.sandbox.withheld.absolute() {
		key, known := g.sandbox.keys.Load(file)
		if !known {
			text := textOf(file, largestKey)
			if key = ""; privateKey.MatchString(text) {
				key = strings.TrimSpace(text)
			}
			if text != "" { // a play may yet make it
				g.sandbox.keys.Store(file, key)
			}
		}
		keys = append(keys, key.(string))
	}
	return keys
}

// whyWithheld refuses an outside plugin the content of some files on this machine, whatever its grant.
func (g *gate) whyWithheld(op *protocol.Op) *grant.Refusal {
	var file string
	switch op.Op {
	case protocol.OpRead, protocol.OpSave:
		file = op.Path
	case protocol.OpStat:
		if op.Checksum != "" {
			file = op.Path
		}
	case protocol.OpWrite, protocol.OpHTTP:
		file = op.From
	}
	if file == "" || !op.Controller && !g.task.Local || !g.policy.Trust.MayEvadeGrant() {
		return nil
	}
	if !op.Controller && !filepath.IsAbs(file) {
		file = filepath.Join(g.task.Dir, file)
	}
	g.noteLoginFiles()
	if g.sandbox.withheld.holding(file) != "" {
		return grant.NoPasswords
	} else if op.Controller {
		return g.whyPrivate(file)
	}
	return nil
}

// noteLoginFiles withholds the keys of the task's host and its delegate, the files that their SSH options name, and those of its passwords.
func (g *gate) noteLoginFiles() {
	if g.knowsLoginFiles {
		return
	}
	if g.knowsLoginFiles = true; g.task.Controller != nil {
		g.sandbox.Withhold(g.task.Controller.PasswordFiles()...)
	}
	// One that cannot be rendered opens nothing.
	texts := func(name string) (all []string) {
		if g.task.TargetVar != nil {
			text, _ := g.task.TargetVar(name)
			all = append(all, text)
		}
		if g.task.Controller != nil {
			v, _, _ := g.task.Controller.Var("", name)
			text, _ := value.AsString(v)
			all = append(all, text)
		}
		return slices.DeleteFunc(all, func(text string) bool { return text == "" })
	}
	for _, name := range connvars.Spellings("ansible_private_key_file") {
		for _, key := range texts(name) {
			g.sandbox.Withhold(config.AbsPath(key))
		}
	}
	for _, name := range []string{"ansible_ssh_args", "ansible_ssh_common_args", "ansible_ssh_extra_args"} {
		for _, options := range texts(name) {
			g.sandbox.WithholdSSHFiles(options)
		}
	}
}

// shut is what a fence keeps from a plugin on this machine.
func (g *gate) shut(controller bool) (scopes fence.Scopes) {
	if !controller && !g.task.Local {
		return nil
	}
	g.noteLoginFiles()
	for _, file := range g.sandbox.withheld.absolute() {
		scopes = append(scopes, fence.Tree(file))
	}
	return scopes
}
