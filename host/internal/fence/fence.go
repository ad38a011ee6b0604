// Package fence is the part of an outside plugin's grant that goes along with its operations,
// since only the host can tell where a path leads and what a command does. It does no I/O.
//
//   - fence.go: a Fence, and the ways to breach it.
//   - scope.go: patterns for paths.
//   - touch.go: the paths in an operation.
package fence

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/fields"
)

// Fence is a grant, filled in for one task. The host adds the task's temporary folders.
type Fence struct {
	// What may be described, read and changed. Each allows those before it.
	Look, Read, Write Scopes
	// Shut are paths that may only be described, whatever the others say: on the controller, the run's own.
	Shut Scopes
	// Known are the places that grants start with, and follow. Only the task can have a link made there.
	Known Scopes
	// Links allows links that lead to what may be read. Sources and HardSources are those that the task asks for.
	Links                bool
	Sources, HardSources []string
	// Setuid lets a file have setuid, setgid or capabilities that the gate has not seen the task ask for.
	Setuid bool
	// The owners and groups that a command may give a file.
	AnyOwner       bool
	Owners, Groups []string
}

// Fields is for sending it to an executor.
func (f *Fence) Fields(c *fields.Codec) {
	for _, scopes := range []*Scopes{&f.Look, &f.Read, &f.Write, &f.Shut, &f.Known} {
		scopes.Fields(c)
	}
	for _, texts := range []*[]string{&f.Sources, &f.HardSources, &f.Owners, &f.Groups} {
		fields.List(c, texts, fields.Text)
	}
	fields.Flag(c, &f.Links)
	fields.Flag(c, &f.AnyOwner)
	fields.Flag(c, &f.Setuid)
}

// MayRefillAnything reports whether a file's setuid, setgid or capabilities may pass to new content.
func (f *Fence) MayRefillAnything() bool { return f.Setuid || f.Write.AreEverything() }

// Scopes returns what the fence has for a use.
func (f *Fence) Scopes(how Use) Scopes {
	switch {
	case how.Has(Writing):
		return f.Write
	case how.Has(Looking):
		return slices.Concat(f.Write, f.Read, f.Look)
	}
	return slices.Concat(f.Write, f.Read)
}

// Confinement says how an operation is held to a fence.
type Confinement uint8

// The flags can be combined.
const (
	Confined     Confinement = 1 << iota
	OrFree                   // it runs all the same where the host cannot confine it
	ReadsAll                 // though confined
	AsksDaemons              // it keeps its sockets, though confined
	AsksKernel               // and its capabilities
	FoldersOnly              // not for a command: a mode with setuid or setgid is refused for anything else
	NoParents                // not for a command: its mode is refused for a folder that is only on the way
	GoesAnywhere             // its folder, and a job's files, need not be in the fence
)

// Has reports whether a flag is set.
func (c Confinement) Has(flag Confinement) bool { return c&flag != 0 }

// Code is that of a failure that is a Breach. No plugin sees it.
const Code = "fenced"

// A Breach is why a host has refused something.
type Breach struct {
	Reason string
	Grant  string // what would allow it, as written in a lock, or "" if nothing would
}

// Error has both parts on a line each.
func (b *Breach) Error() string { return b.Reason + "\n" + b.Grant }

// ParseBreach reads what Error has written.
func ParseBreach(text string) *Breach {
	reason, grant, _ := strings.Cut(text, "\n")
	return &Breach{reason, grant}
}

// Outside is the breach of a path that no scope covers.
func Outside(path string, how Use) *Breach {
	need := "read"
	if how.Has(Writing) {
		need = "write"
	}
	if how.Has(WholeTree) {
		path = strings.TrimSuffix(path, "/") + "/**"
	}
	return &Breach{"that is outside its grant", fmt.Sprintf("%s: [%q]", need, path)}
}

// The breaches that are always the same.
var (
	NoLinks     = &Breach{"the task does not ask for that link", "links: true"}
	NoSetuid    = &Breach{"the task does not ask for a setuid or setgid mode", "setuid: true"}
	IsShut      = &Breach{Reason: "the run itself keeps a key, a password or its audit log there"}
	IsExecutors = &Breach{Reason: "the executor's own folder can never be written"}
	OpenParent  = &Breach{Reason: "a folder on the way to its grant cannot be writable by others, unless the task's mode asks"}
	HasPowers   = &Breach{"the file is setuid or setgid, or has capabilities", "setuid: true"}
	NoOwner     = &Breach{"the task does not ask for that owner or group", "owners: true"}
)

// CannotConfine is the breach of a command on a host that cannot hold it.
func CannotConfine(why string) *Breach {
	return &Breach{"the host cannot confine a command, since " + why, Unconfined}
}

// Free is a need that ends the confinement of commands, outside check mode.
const Free = "shell: REASON"

// Unconfined is the line of a lock that lets commands run on such a host.
const Unconfined = "unconfined: true"
