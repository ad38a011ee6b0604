package files

import (
	"bytes"
	"cmp"

	"github.com/wasible/wasible/plugins/internal/program"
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

// contentDiff shows the replacement of a small text, and says why it shows no other.
func (d *delivery) contentDiff() (*value.Dict, error) {
	var batch program.Batch
	before, after := &program.Answer{}, &program.Answer{}
	if is(d.target, protocol.TypeFile) && d.target.Size <= maxDiffSize {
		before = batch.Add(protocol.Op{Op: protocol.OpRead, Path: d.dest})
	}
	if d.carry.Handle != 0 && d.size <= maxDiffSize {
		after = batch.Add(protocol.Op{Op: protocol.OpRead, Handle: d.carry.Handle})
	}
	batch.Send(d.Task)
	if err := cmp.Or(after.Error, before.Error); err != nil && err.Code != protocol.Permission {
		return nil, err
	}
	diff := value.NewDict()
	switch {
	case !is(d.target, protocol.TypeFile):
		diff.Set("before", "")
	case d.target.Size > maxDiffSize:
		diff.Set("dst_larger", maxDiffSize)
	default:
		addSide(diff, "before", "dst_binary", d.dest, before.Data)
	}
	switch {
	case d.size > maxDiffSize:
		diff.Set("src_larger", maxDiffSize)
	case d.carry.Handle == 0:
		addSide(diff, "after", "src_binary", d.dest, d.carry.Data)
	default:
		addSide(diff, "after", "src_binary", d.origin, after.Data)
	}
	return diff, nil
}

func addSide(diff *value.Dict, side, binary, header string, data []byte) {
	if looksBinary(data) {
		diff.Set(binary, 1)
		return
	}
	diff.Set(side+"_header", header)
	diff.Set(side, string(data))
}
