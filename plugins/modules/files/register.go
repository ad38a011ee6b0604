// Package files holds the modules that look at, make and copy whole files.
package files

import (
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// Register makes the family's modules callable.
func Register() {
	plugin.Module("stat", stat)
	plugin.Module("file", file)
	plugin.Module("copy", copyModule)
	plugin.Module("template", template)
	plugin.Module("slurp", slurp)
	plugin.Module("find", find)
	plugin.Module("tempfile", tempfile)
	plugin.Module("assemble", assemble)
	plugin.Module("fetch", fetch)
}

func lstatOp(path string) protocol.Op { return protocol.Op{Op: protocol.OpStat, Path: path} }

func statOp(path string) protocol.Op {
	return protocol.Op{Op: protocol.OpStat, Path: path, Follow: true}
}

func checksumOp(path string) protocol.Op {
	return protocol.Op{Op: protocol.OpStat, Path: path, Follow: true, Checksum: "sha1"}
}

func md5Op(path string) protocol.Op {
	return protocol.Op{Op: protocol.OpStat, Path: path, Follow: true, Checksum: "md5"}
}

// md5Of reads the answer to md5Op. It gives nil for a host that has no MD5.
func md5Of(answer protocol.Result) value.Value {
	if !answer.Info.Exists() || answer.Info.Checksum == "" {
		return nil
	}
	return answer.Info.Checksum
}

func is(info *protocol.FileInfo, fileType string) bool { return info != nil && info.Type == fileType }

func isLink(info *protocol.FileInfo) bool { return info != nil && info.LinkTarget != "" }
