package sandbox

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/fence"
	"github.com/wasible/wasible/host/internal/needs"
	"github.com/wasible/wasible/host/internal/sandbox/grant"
	"github.com/wasible/wasible/internal/searchpath"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// histories hold old copies of files, compressed, in which no password would be recognised.
var histories = []string{".git", ".hg", ".svn"}

// AddProject notes folders whose files are the project's, for grants that have {_project}.
func (s *Sandbox) AddProject(dirs ...string) { s.project.add(dirs) }

// Project returns what AddProject has been given.
func (s *Sandbox) Project() []string { return s.project.absolute() }

func (g *gate) readsProject() bool {
	return slices.ContainsFunc(g.policy.Needs.Controller.Read, func(pattern string) bool { return strings.Contains(pattern, needs.ProjectOption) })
}

// projectDirs leaves out a folder that is or holds the operator's home, or that everybody shares.
func (g *gate) projectDirs() (dirs []string) {
	all := g.sandbox.project.absolute()
	if g.task.Controller != nil {
		all = append(all, g.task.Controller.SearchPath()...)
	}
	home, _ := os.UserHomeDir()
	for _, dir := range all {
		real := searchpath.Real(dir)
		_, holdsHome := below(real, searchpath.Real(home))
		if !holdsHome && !slices.Contains([]string{"/", "/etc", "/tmp", "/var/tmp", searchpath.Real(os.TempDir())}, real) {
			dirs = append(dirs, dir, real)
		}
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}

// withHostsWords adds to the operator's words those that the host fills in. No option can stand in for them.
func (g *gate) withHostsWords(words *value.Dict, settings []string) *value.Dict {
	words.Delete(needs.ProjectOption)
	words.Set(needs.SettingsOption, value.Strings(settings))
	if n := g.definition.Grant.Controller; len(n.Read)+len(n.Stat) > 0 {
		words.Set(needs.ProjectOption, value.Strings(g.projectDirs()))
	}
	return words
}

func (g *gate) shutInProject() (scopes fence.Scopes) {
	if !g.readsProject() {
		return nil
	}
	for _, dir := range g.projectDirs() {
		for _, name := range histories {
			scopes = append(scopes, fence.Tree(filepath.Join(dir, name)))
		}
	}
	return scopes
}

// whyUnreadable decides on a file that the host reads for a plugin, where no executor follows its links.
func (g *gate) whyUnreadable(path string) *grant.Refusal {
	if !filepath.IsAbs(path) {
		return &grant.Refusal{Reason: "the path must be absolute"}
	}
	read := &protocol.Op{Op: protocol.OpRead, Path: searchpath.Real(path), Controller: true}
	if refusal := g.policy.Review(read).Refusal; refusal != nil {
		return refusal
	}
	if g.readsSecretFile(read) || g.shutInProject().Cover(fence.StepsOf(read.Path), false) {
		return grant.NoPasswords
	}
	return nil
}

// isLent reports whether a source is one that the module's caller has chosen, and not the task.
func (g *gate) isLent(op *protocol.Op) bool {
	return g.lender != nil && op.Op == protocol.OpSource && !g.written.Has(op.Option)
}

// whyNotLent lets a caller name only what it could have read itself.
func (g *gate) whyNotLent(op *protocol.Op, path string) *grant.Refusal {
	if !g.isLent(op) {
		return nil
	}
	return g.lender.whyUnreadable(path)
}

// fileHoldsPassword looks at all of a file on the controller, so that it cannot be had in pieces.
// A grant for a whole project is not meant for its SSH keys, whoever names them.
func (g *gate) fileHoldsPassword(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	data, _ := io.ReadAll(io.LimitReader(file, int64(g.program.limits.Output))) // the read itself will report an error
	text := strings.TrimRight(string(data), "\r\n")
	return g.holdsPassword(text, "") || g.readsProject() && strings.Contains(text, "-----BEGIN OPENSSH PRIVATE KEY-----")
}

// missesNothing reports whether a refused query would have found nothing. Libraries look for
// many optional files and variables, and the operator need not hear of those. The plugin is refused all the same.
func (g *gate) missesNothing(op *protocol.Op, refusal *grant.Refusal) bool {
	if !op.Controller || !g.definition.Interpreted || refusal == grant.NoPasswords {
		return false
	}
	switch op.Op {
	case protocol.OpEnv:
		_, isSet := os.LookupEnv(op.Name)
		return !isSet
	case protocol.OpStat, protocol.OpRead:
		_, err := os.Lstat(op.Path)
		return os.IsNotExist(err)
	}
	return false
}
