package fence

import (
	"path"
	"strings"

	"github.com/wasible/wasible/sdk/protocol"
)

// A Use is how an operation touches a path.
type Use uint8

// The uses can be combined.
const (
	Reading   Use = 0
	Writing   Use = 1 << iota
	Looking       // at its description only
	Following     // through a link in its last name
	WholeTree     // and at all below it
	OrParent      // it may also be a folder on the way to a granted path
)

// If is the use on a condition.
func (u Use) If(condition bool) Use {
	if condition {
		return u
	}
	return 0
}

// Has reports whether another use is part of this one.
func (u Use) Has(part Use) bool { return u&part != 0 }

// ListUse is how a list touches its folder.
func ListUse(op *protocol.Op) Use {
	return Following | Looking.If(op.Checksum == "") | WholeTree.If(op.Depth != 1 || op.Checksum != "")
}

// A Touch is a path, as an operation has it.
type Touch struct {
	Path string
	Use  Use
}

// FileTouches returns the files that an operation is about.
func FileTouches(op *protocol.Op) (all []Touch) {
	touch := func(name string, how Use) { all = append(all, Touch{name, how}) }
	optional := func(name string, how Use) {
		if name != "" {
			touch(name, how)
		}
	}
	switch op.Op {
	case protocol.OpStat:
		touch(op.Path, (Looking | OrParent).If(op.Checksum == ""))
	case protocol.OpResolve:
		touch(op.Path, Looking|OrParent)
	case protocol.OpRead:
		touch(op.Path, Reading)
	case protocol.OpGlob:
		touch(op.Path, Looking)
	case protocol.OpList:
		touch(op.Path, ListUse(op))
	case protocol.OpWrite:
		touch(op.Path, Writing)
		optional(op.From, Reading)
	case protocol.OpMkdir:
		touch(op.Path, Writing|OrParent)
		optional(op.From, Reading)
	case protocol.OpAttrs, protocol.OpLink:
		touch(op.Path, Writing)
	case protocol.OpRemove:
		touch(op.Path, Writing|WholeTree.If(op.Recursive))
	case protocol.OpRename:
		touch(op.From, Writing)
		touch(op.Path, Writing)
	case protocol.OpHTTP:
		optional(op.From, Reading)
		optional(op.Path, Writing)
	}
	return all
}

// SideTouches returns those that it uses on the way. A built-in's are the task's own.
func SideTouches(op *protocol.Op) (all []Touch) {
	var files []string
	if r := op.HTTP; r != nil {
		files = append(files, r.CAFile, r.ClientCert, r.ClientKey)
	}
	if tls := op.TLS; tls != nil {
		files = append(files, tls.CAFile, tls.ClientCert, tls.ClientKey)
	}
	if op.Op == protocol.OpWhich && strings.Contains(op.Name, "/") {
		files = append(files, op.Name)
	}
	for _, file := range files {
		if file != "" {
			all = append(all, Touch{file, Reading})
		}
	}
	return all
}

// JobTouches returns what a detached command needs. The files beside its own have names of the host's choosing.
func JobTouches(op *protocol.Op) []Touch {
	if op.Op != protocol.OpExec || op.Detach == "" {
		return nil
	}
	return []Touch{{path.Dir(op.Detach), Writing | WholeTree}, {op.Detach, Writing}}
}
