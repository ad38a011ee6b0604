package fileattr

import (
	"strconv"

	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
)

func modeText(bits int) string { return "0" + Octal(bits, 3) }

// State names a file's type as the file module does.
func State(info *protocol.FileInfo) string {
	switch {
	case !info.Exists():
		return "absent"
	case info.Type == protocol.TypeLink, info.Type == protocol.TypeDir:
		return info.Type
	case info.Links > 1:
		return "hard"
	}
	return "file"
}

// Describe adds the return values that every module gives for its file, if it exists.
func Describe(t *plugin.Task, info *protocol.FileInfo) {
	if !info.Exists() {
		return
	}
	t.Set("uid", info.UID)
	t.Set("gid", info.GID)
	t.Set("owner", nameOrNumber(info.Owner, info.UID))
	t.Set("group", nameOrNumber(info.Group, info.GID))
	t.Set("mode", modeText(info.Mode))
	t.Set("state", State(info))
	t.Set("size", info.Size)
}

// DescribePath is Describe for a file that is yet to be looked at. A link that leads nowhere counts as none.
func DescribePath(t *plugin.Task, path string) {
	found, _ := t.Do(protocol.Op{Op: protocol.OpStat, Path: path}, protocol.Op{Op: protocol.OpStat, Path: path, Follow: true})
	if found[1].Info.Exists() {
		Describe(t, found[0].Info)
	}
}

func nameOrNumber(name string, id int) string {
	if name == "" {
		return strconv.Itoa(id)
	}
	return name
}
