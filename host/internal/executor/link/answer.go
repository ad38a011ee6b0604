package link

import (
	"bytes"
	"errors"
	"slices"

	"github.com/wasible/wasible/host/internal/executor/wire"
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
				err = b.take(c, kind, body)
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

func (b *batch) take(c *operation.Call, kind byte, body []byte) (err error) {
	switch {
	case kind == kindEnded:
		return errEnded
	case kind == kindOut:
		_, err = c.Out.Write(body)
		return err
	case kind == kindErr:
		_, err = c.Err.Write(body)
		return err
	case b.spent > operation.MaxOutput:
		return operation.ErrTooLarge
	case kind == kindPath && c.Kind() == protocol.OpGlob:
		b.spent += 32 + int64(len(body))
		c.Result.Paths = append(c.Result.Paths, string(body))
		return nil
	case kind == kindEntry && c.Kind() == protocol.OpList:
		return b.takeEntry(c, body)
	case kind == kindResult && len(body) > 0:
		b.spent += 2 * int64(len(body))
		c.InDoubt = body[0]&flagInDoubt != 0
		return takeResult(c, body[1:])
	}
	return wire.ErrGarbled
}

func (b *batch) takeEntry(c *operation.Call, body []byte) error {
	var entry protocol.FileInfo
	if protocol.ParseStrict(bytes.Clone(body), &entry) != nil || !operation.IsBelow(entry.Path) || entry.Handle != 0 {
		return wire.ErrGarbled
	}
	b.spent += 256 + int64(len(entry.Path)+len(entry.Type)+len(entry.Owner)+len(entry.Group)+len(entry.LinkTarget)+len(entry.Checksum))
	c.Result.Entries = append(c.Result.Entries, entry)
	return nil
}

// codes are the failures that a host can have. Others would speak for the gate or the connection.
var codes = []string{
	protocol.Failed, protocol.Invalid, protocol.NotFound, protocol.Permission, protocol.Conflict, protocol.Rejected, protocol.Timeout,
}

// takeResult copies only the fields that a host has a say in. A handle, above all, names content on the controller.
func takeResult(c *operation.Call, body []byte) error {
	var r protocol.Result
	if protocol.ParseStrict(bytes.Clone(body), &r) != nil || r.Info != nil && r.Info.Handle != 0 ||
		r.Error != nil && !slices.Contains(codes, r.Error.Code) || r.Error == nil && !isComplete(c, &r) {
		return wire.ErrGarbled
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
