// Package confine runs a command that the kernel holds to a fence. It needs no privilege.
//
// Landlock lets the command read and run the system's programs, and write nothing. A seccomp filter
// lets through only the system calls that are known to be harmless. Those that name a file to open or
// change go to a broker in this process, which carries them out if the fence allows. Landlock alone
// could not do that: it knows no patterns, no files that are yet to be made, and no modes or owners.
//
//   - confine.go: the terms, and what a command was denied.
//   - start.go: the process that confines itself, and then becomes the command.
//   - landlock.go, filter.go, calls*.go: what the kernel enforces.
//   - broker.go, opening.go, changing.go, reaching.go: what is decided here.
package confine

import (
	"github.com/wasible/wasible/host/internal/executor/place"
	"github.com/wasible/wasible/host/internal/fence"
	"github.com/wasible/wasible/host/internal/fields"
)

// Terms are what a command is held to.
type Terms struct {
	Guard *place.Guard
	How   fence.Confinement
	// The numbers of the fence's owners and groups.
	UIDs, GIDs []int
	// Umask is this process's.
	Umask int
	// Self is the file of a program that has this package.
	Self string
}

// Fields is for a job that outlives the executor.
func (t *Terms) Fields(c *fields.Codec) {
	fields.Optional(c, &t.Guard, (*place.Guard).Fields)
	fields.Number(c, &t.How)
	fields.List(c, &t.UIDs, fields.Number)
	fields.List(c, &t.GIDs, fields.Number)
	fields.Number(c, &t.Umask)
	fields.Text(c, &t.Self)
}

// UnableError says why this host cannot confine a command, which has not been started.
type UnableError string

func (e UnableError) Error() string { return string(e) }

// A Denial is something that a command has tried in vain.
type Denial struct {
	fence.Breach
	// CutsOff says that it was a socket. A program that then fails has not given its true answer.
	CutsOff bool
}
