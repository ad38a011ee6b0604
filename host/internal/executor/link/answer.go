package link

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/executor/wire"
	"github.com/wasible/wasible/host/internal/fence"
	"github.com/wasible/wasible/host/internal/operation"
	"github.com/wasible/wasible/sdk/protocol"
)

var errEnded = errors.New("the executor has given up the task")

// receive reads the calls' results, until a change has failed.
func (b *batch) receive() error {
	for i, c := range b.calls {
		for !c.Done {
			kind, body, err := b.lane.in.next()
			if err == nil && kind == kindStale && i == 0 {
				err = ErrStale
			}
			if err == nil {
				err = take(c, kind, body)
			}
			if err != nil {
				return err
			}
		}
		b.answered.Store(int64(i + 1))
		if c.StopsBatch() {
			break
		}
	}
	return nil
}

func take(c *operation.Call, kind byte, body []byte) (err error) {
	switch {
	case kind == kindEnded:
		return errEnded
	case kind == kindOut:
		_, err = c.Out.Write(body)
		return err
	case kind == kindErr:
		_, err = c.Err.Write(body)
		return err
	case kind == kindPath && (c.Kind() == protocol.OpGlob || c.Confinement.Has(fence.Confined)):
		c.Result.Paths = append(c.Result.Paths, string(body))
		return c.Spend(32 + len(body))
	case kind == kindEntry && c.Kind() == protocol.OpList:
		return takeEntry(c, body)
	case kind == kindResult && len(body) > 0:
		c.InDoubt = body[0]&flagInDoubt != 0
		return takeResult(c, body[1:])
	}
	return wire.ErrGarbled
}

func takeEntry(c *operation.Call, body []byte) error {
	var entry protocol.FileInfo
	if protocol.ParseStrict(body, &entry) != nil || !operation.IsBelow(entry.Path) || entry.Handle != 0 {
		return wire.ErrGarbled
	}
	// They point into the record.
	for _, text := range []*string{&entry.Path, &entry.Type, &entry.Owner, &entry.Group, &entry.LinkTarget, &entry.Checksum} {
		*text = strings.Clone(*text)
	}
	return c.AddEntry(entry)
}

// maxObjects is far more than the headers of any answer. Three bytes can ask for an object that takes hundreds.
const maxObjects = 10_000

func isCrowded(body []byte) bool { return bytes.Count(body, []byte("{")) > maxObjects }

// codes are the failures that a host can have. Others would speak for the gate or the connection.
var codes = []string{
	protocol.Failed, protocol.Invalid, protocol.NotFound, protocol.Permission, protocol.Conflict, protocol.Rejected, protocol.Timeout,
}

func isHostsOwn(c *operation.Call, code string) bool {
	return slices.Contains(codes, code) || code == fence.Code && c.Fence != nil
}

// takeResult copies only the fields that a host has a say in. A handle, above all, names content on the controller.
func takeResult(c *operation.Call, body []byte) error {
	var r protocol.Result
	if isCrowded(body) || protocol.ParseStrict(bytes.Clone(body), &r) != nil || r.Info != nil && r.Info.Handle != 0 ||
		r.Error != nil && !isHostsOwn(c, r.Error.Code) || r.Error == nil && !isComplete(c, &r) {
		return wire.ErrGarbled
	}
	size := len(body)
	if r.HTTP != nil {
		size += 32 * cap(r.HTTP.Headers)
	}
	if err := c.Spend(size); err != nil {
		return err
	}
	c.Result = protocol.Result{
		Entries: c.Result.Entries, Paths: c.Result.Paths,
		Info: r.Info, Digest: r.Digest, Path: r.Path, Backup: r.Backup, RC: r.RC, HTTP: r.HTTP, Identity: r.Identity,
	}
	if r.Error != nil {
		c.Result.Error = &protocol.Error{Code: r.Error.Code, Message: r.Error.Message}
	}
	c.Done = true
	return nil
}

// isComplete reports whether a result has what its readers count on.
func isComplete(c *operation.Call, r *protocol.Result) bool {
	switch c.Kind() {
	case protocol.OpIdentity:
		return r.Identity != nil
	case protocol.OpHTTP:
		return r.HTTP != nil
	}
	return r.Info != nil || !c.Describes()
}
