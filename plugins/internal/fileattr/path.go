package fileattr

import (
	"cmp"
	"strings"

	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
)

// Join puts name below dir without tidying either: a/../b is not b if a is a link.
func Join(dir, name string) string {
	if dir == "" || strings.HasPrefix(name, "/") {
		return name
	}
	return strings.TrimSuffix(dir, "/") + "/" + name
}

// Dir is the folder that holds path, untidied as in Join. It is "." for a bare name.
func Dir(path string) string {
	end := strings.LastIndexByte(path, '/')
	if end < 0 {
		return "."
	}
	return cmp.Or(strings.TrimRight(path[:end], "/"), "/")
}

// Base is what follows the last slash, which may be nothing.
func Base(path string) string { return path[strings.LastIndexByte(path, '/')+1:] }

// MissingFolders returns path and those above it that do not exist, deepest first,
// and describes the nearest one that does.
func MissingFolders(t *plugin.Task, path string) (missing []string, nearest *protocol.FileInfo) {
	stats := statsUpward(path)
	results, _ := t.Do(stats...) // what cannot be seen counts as missing
	for i, result := range results {
		if result.Info.Exists() {
			return missing, result.Info
		}
		missing = append(missing, stats[i].Path)
	}
	return missing, &protocol.FileInfo{}
}

// statsUpward looks at path and at each folder above it.
func statsUpward(path string) (stats []protocol.Op) {
	for ; ; path = Dir(path) {
		if Base(path) != "" || path == "/" {
			stats = append(stats, protocol.Op{Op: protocol.OpStat, Path: path, Follow: true})
		}
		if Dir(path) == path {
			return stats
		}
	}
}
