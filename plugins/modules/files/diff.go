package files

import (
	"bytes"

	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

const (
	maxDiffSize = 104448 // Ansible's default for max_diff_size
	binaryProbe = 8192
)

func looksBinary(data []byte) bool {
	return bytes.IndexByte(data[:min(len(data), binaryProbe)], 0) >= 0
}

type replacement struct {
	*content
	path string
	old  *protocol.FileInfo
}

// contentDiffs shows the replacement of small texts, and says why it shows no others.
func contentDiffs(t *plugin.Task, files []replacement) (*value.List, error) {
	var reads []protocol.Op
	for _, f := range files {
		if is(f.old, protocol.TypeFile) && f.old.Size <= maxDiffSize {
			reads = append(reads, protocol.Op{Op: protocol.OpRead, Path: f.path})
		}
		if f.carry.Handle != 0 && f.size <= maxDiffSize {
			reads = append(reads, protocol.Op{Op: protocol.OpRead, Handle: f.carry.Handle})
		}
	}
	results, err := t.Do(reads...)
	if err != nil && plugin.Code(err) != protocol.Permission {
		return nil, err
	}
	diffs := value.NewList()
	for _, f := range files {
		diff := value.NewDict()
		if !is(f.old, protocol.TypeFile) {
			diff.Set("before", "")
		} else if f.old.Size > maxDiffSize {
			diff.Set("dst_larger", maxDiffSize)
		} else {
			addSide(diff, "before", "dst_binary", f.path, results[0].Data)
			results = results[1:]
		}
		if f.size > maxDiffSize {
			diff.Set("src_larger", maxDiffSize)
		} else if f.carry.Handle == 0 {
			addSide(diff, "after", "src_binary", f.path, f.carry.Data)
		} else {
			addSide(diff, "after", "src_binary", f.origin, results[0].Data)
			results = results[1:]
		}
		diffs.Items = append(diffs.Items, diff)
	}
	return diffs, nil
}

func addSide(diff *value.Dict, side, binary, header string, data []byte) {
	if looksBinary(data) {
		diff.Set(binary, 1)
		return
	}
	diff.Set(side+"_header", header)
	diff.Set(side, string(data))
}
