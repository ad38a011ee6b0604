// Package archives holds the modules that pack, unpack and mirror whole trees.
package archives

import (
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
)

// Register makes the family's modules callable.
func Register() {
	plugin.Module("unarchive", unarchive)
	plugin.Module("archive", archive)
	plugin.Module("synchronize", synchronize)
}

func statOp(path string) protocol.Op {
	return protocol.Op{Op: protocol.OpStat, Path: path, Follow: true}
}

// command runs a program in English, with file names in UTF-8.
func command(query bool, argv ...string) protocol.Op {
	return protocol.Op{Op: protocol.OpExec, Argv: argv, Query: query, Env: map[string]string{"LC_ALL": "C.UTF-8", "LANGUAGE": "C"}}
}
