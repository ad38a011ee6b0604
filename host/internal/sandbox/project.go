package sandbox

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/connvars"
	"github.com/wasible/wasible/host/internal/needs"
	"github.com/wasible/wasible/host/internal/sandbox/grant"
	"github.com/wasible/wasible/internal/searchpath"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// A grant for a whole project is not meant for these. A history has old copies of files, in which no password would be recognised.
var (
	privateNames = strings.Fields(".git .hg .svn .bzr .jj .git-credentials .netrc .ssh .gnupg")
	privateKey   = regexp.MustCompile(`(?m)^(-----BEGIN [A-Z ]*PRIVATE KEY( BLOCK)?-----|PuTTY-User-Key-File)|BEGIN OPENSSH PRIVATE KEY`)
)

// AddProject notes folders whose files are the project's, for grants that have {_project}.
func (s *Sandbox) AddProject(dirs ...string) { s.project.add(dirs) }

// Project returns what AddProject has been given.
func (s *Sandbox) Project() []string { return s.project.absolute() }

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

// whyUnreadable decides on a file that the host reads for a plugin, where no executor follows its links.
func (g *gate) whyUnreadable(path string) *grant.Refusal {
	if !filepath.IsAbs(path) {
		return &grant.Refusal{Reason: "the path must be absolute"}
	}
	read := &protocol.Op{Op: protocol.OpRead, Path: searchpath.Real(path), Controller: true}
	if refusal := g.policy.Review(read).Refusal; refusal != nil {
		return refusal
	}
	return g.whyWithheld(read)
}

// whyPrivate looks at all of a file on the controller, so that it cannot be had in pieces.
func (g *gate) whyPrivate(path string) *grant.Refusal {
	return g.whyTextPrivate(path, textOf(path, g.program.limits.Output))
}

// textOf returns the start of a regular file, or nothing.
func textOf(path string, limit int) string {
	var data []byte
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		if file, err := os.Open(path); err == nil { // the read itself will report an error
			data, _ = io.ReadAll(io.LimitReader(file, int64(limit)))
			_ = file.Close()
		}
	}
	return string(data)
}

// withoutPrivateChecksums keeps a listing from giving what would let a password be guessed.
func (g *gate) withoutPrivateChecksums(list *protocol.Op, entries []protocol.FileInfo) {
	for i, entry := range entries {
		if entry.Checksum != "" && g.whyWithheld(&protocol.Op{Op: protocol.OpRead, Controller: list.Controller, Path: filepath.Join(list.Path, entry.Path)}) != nil {
			entries[i].Checksum = ""
		}
	}
}

// whyTextPrivate takes what a file holds, which for a vault is the plain text.
func (g *gate) whyTextPrivate(path, text string) *grant.Refusal {
	if g.holdsPassword(strings.TrimRight(text, "\r\n"), "") || setsPassword(text) {
		return grant.NoPasswords
	}
	path = searchpath.Real(path)
	isPrivate := privateKey.MatchString(text) || slices.ContainsFunc(strings.Split(path, "/"), func(name string) bool { return slices.Contains(privateNames, name) })
	if isPrivate && !g.readsApartFromProject(path) {
		return &grant.Refusal{Reason: "the project's files leave out private keys, credentials and histories", Grant: fmt.Sprintf("controller: read: [%q]", path)}
	}
	return nil
}

// assignment is a variable that is given a value that is no template, in YAML, JSON or INI.
var assignment = regexp.MustCompile(`\b(ansible_\w+)["']?[ \t]*[:=][ \t]*["']?[^\s"'{!]`)

// setsPassword finds those that the run has yet to meet, as in another play, and those that are written with escapes.
func setsPassword(text string) bool {
	return slices.ContainsFunc(assignment.FindAllStringSubmatch(text, -1), func(match []string) bool { return connvars.IsSecret(match[1]) })
}

func (g *gate) readsApartFromProject(path string) bool {
	n := *g.policy.Needs
	n.Controller.Read = slices.DeleteFunc(slices.Clone(n.Controller.Read), func(pattern string) bool { return strings.Contains(pattern, needs.ProjectOption) })
	without := g.policy.Regranted(&n)
	return without.Review(&protocol.Op{Op: protocol.OpRead, Path: path, Controller: true}).Refusal == nil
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

// missesNothing reports whether a refused query would have found no file, or no variable with a password's name. Python looks for
// many optional ones, and the operator need not hear of those. The plugin is refused all the same.
func (g *gate) missesNothing(op *protocol.Op) bool {
	if op.Op == protocol.OpVar && op.Host == "" && g.definition.Interpreted && connvars.IsSecret(op.Name) && g.task.Controller != nil {
		_, found, err := g.task.Controller.Var("", op.Name)
		return !found && err == nil
	}
	if !op.Controller || !g.definition.Interpreted || !slices.Contains([]string{protocol.OpStat, protocol.OpRead, protocol.OpResolve}, op.Op) {
		return false
	}
	_, err := os.Lstat(op.Path)
	return os.IsNotExist(err)
}

// asksForUnset reports whether Python asks for a variable that the controller does not have. It is told so,
// whatever its grant, since only then can it tell a true default from one that would stand in for the operator's value.
func (g *gate) asksForUnset(op *protocol.Op) bool {
	_, isSet := os.LookupEnv(op.Name)
	return op.Op == protocol.OpEnv && op.Controller && g.definition.Interpreted && !isSet && !strings.ContainsAny(op.Name, `*?[\`)
}
