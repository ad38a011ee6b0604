package target

import (
	"io"

	"github.com/wasible/wasible/host/internal/fence"
	"github.com/wasible/wasible/sdk/protocol"
)

// Op is an operation, with streams in place of the handles that a plugin holds.
type Op struct {
	protocol.Op
	// Body opens the content of a write, a command's input or a request's body,
	// in place of Data. It may be called more than once. Size is its length.
	Body func() (io.ReadCloser, error)
	Size int64
	// Sink takes the bytes of a read, in place of the result's Data.
	Sink io.Writer
	// Live is given a command's output as it comes. The result still has all of it.
	Live func(stderr bool, text string)
	// Subject is a file that a command only describes. If it does not exist, the command is not started, and fails as not found.
	Subject string
	// For a raw command: whether it gets a terminal, and whether it must stay out of what the become program logs.
	Terminal, Secret bool
	// Budget is the most bytes of output and data that the whole batch may bring, or 0 for any. The first operation's
	// counts, and one that passes it is stopped and fails as OverBudget. What goes to Sink does not count.
	Budget int64
	// Fence, if set, is enforced by the host, and Confinement says how it holds a command. What would pass it fails
	// with fence.Code. The result of a confined command has in Paths the breaches that it has tried.
	Fence       *fence.Fence
	Confinement fence.Confinement
}

// OverBudget is an error's code. No plugin sees it.
const OverBudget = "over_budget"

// Kind returns the operation's name, such as protocol.OpStat.
func (op *Op) Kind() string { return op.Op.Op }

type class int

const (
	change    class = iota // also whatever the table lacks
	fileQuery              // reads files or their names
	hostQuery              // reads something else of the host
	harmless               // changes nothing on the host, but is no mere question to it
)

var classes = map[string]class{
	protocol.OpStat: fileQuery, protocol.OpRead: fileQuery, protocol.OpList: fileQuery,
	protocol.OpGlob: fileQuery, protocol.OpResolve: fileQuery, protocol.OpWhich: fileQuery,

	protocol.OpIdentity: hostQuery, protocol.OpEnv: hostQuery,

	protocol.OpConnect: harmless, protocol.OpSource: harmless, protocol.OpRender: harmless, protocol.OpVar: harmless,
	protocol.OpFilter: harmless, protocol.OpLog: harmless, protocol.OpSleep: harmless, protocol.OpVars: harmless, protocol.OpLoad: harmless,
	protocol.OpSetting: harmless, protocol.OpShow: harmless, protocol.OpSecret: harmless, protocol.OpTest: harmless, protocol.OpLookup: harmless,
}

// IsChange reports whether an operation may change something. A command does unless it is marked as a query.
func IsChange(op *protocol.Op) bool {
	if op.Op == protocol.OpExec {
		return !op.Query
	}
	return classes[op.Op] == change
}

// IsQuery reports whether an operation only reads the host's state and runs no program, so that it can be sent twice.
func IsQuery(op *protocol.Op) bool { return IsFileQuery(op) || classes[op.Op] == hostQuery }

// IsFileQuery reports whether an operation only reads files or their names.
func IsFileQuery(op *protocol.Op) bool { return classes[op.Op] == fileQuery }
