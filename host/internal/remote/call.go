package remote

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/wasible/wasible/host/internal/target"
	"github.com/wasible/wasible/sdk/protocol"
)

// inlineLimit is the size up to which content travels inside the script.
// Anything larger costs a round trip of its own, but is streamed.
const inlineLimit = 256 << 10

// call is an operation on its way to a result.
type call struct {
	*Op
	result  *protocol.Result
	partial bool // a read that may not have seen the whole file
	cutOff  bool // it was sent, and nothing has told how it ended
}

func (c *call) fail(code, message string) {
	c.result.Error = &protocol.Error{Code: code, Message: message}
}

func (c *call) is(kinds ...string) bool { return slices.Contains(kinds, c.Kind()) }

func (c *call) isQuery() bool { return c.is(opHome) || target.IsQuery(&c.Op.Op) }

func (c *call) isChange() bool { return !c.is(opHome) && target.IsChange(&c.Op.Op) }

func (c *call) stopsBatch() bool { return c.result.Error != nil && c.isChange() }

func (c *call) unrepeatable() bool { return !c.isQuery() || c.Sink != nil }

func (c *call) size() int64 {
	if c.Body != nil {
		return c.Size
	}
	return int64(len(c.Data))
}

func (c *call) isBulk() bool {
	return c.is(protocol.OpWrite, protocol.OpExec) && c.size() > inlineLimit
}

func (c *call) isTimed() bool { return c.is(protocol.OpExec) && c.Timeout > 0 && c.Detach == "" }

// endsTrip reports whether nothing may be queued in the shell behind the call.
func (c *call) endsTrip() bool { return c.isBulk() || c.isTimed() }

func (c *call) timeout(fallback time.Duration) time.Duration {
	if c.Timeout <= 0 {
		return fallback
	}
	return time.Duration(min(c.Timeout, 1e9) * float64(time.Second))
}

func (c *call) open() (io.ReadCloser, error) {
	if c.Body != nil {
		return c.Body()
	}
	return io.NopCloser(bytes.NewReader(c.Data)), nil
}

// copyContent writes the call's content, and fails unless it has the stated size.
func (c *call) copyContent(w io.Writer) error {
	body, err := c.open()
	if err != nil {
		return err
	}
	defer func() { _ = body.Close() }()
	// The last byte is held back until the content is known to end there.
	if _, err := io.CopyN(w, body, max(0, c.size()-1)); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	last, err := io.ReadAll(io.LimitReader(body, 2))
	if err != nil {
		return err
	}
	if int64(len(last)) != min(1, c.size()) {
		return fmt.Errorf("the content no longer has its size of %d bytes", c.size())
	}
	_, err = w.Write(last)
	return err
}

// check says what is wrong with an operation, if anything.
func (t *Target) check(op *Op) string {
	texts := slices.Concat([]string{op.Path, op.From, op.Name, op.Owner, op.Group, op.Dir, op.Detach, op.IfDigest}, op.Argv, op.Validate)
	if len(op.Argv)+len(op.Validate) > 0 {
		for _, env := range []map[string]string{t.env, op.Env} {
			for name := range env {
				if !isName(name) {
					return fmt.Sprintf("%q cannot be the name of an environment variable", name)
				}
			}
			texts = slices.AppendSeq(texts, maps.Values(env))
		}
	}
	switch {
	case slices.ContainsFunc(texts, func(s string) bool { return strings.IndexByte(s, 0) >= 0 }):
		return "embedded null byte"
	case op.Checksum != "" && hashes[op.Checksum] == nil:
		return fmt.Sprintf("unknown checksum %q", op.Checksum)
	case op.Offset < 0 || op.Limit < 0 || op.Depth < 0 || op.Size < 0:
		return "an offset, limit, depth or size is negative"
	case op.Mode != nil && (*op.Mode < 0 || *op.Mode > 0o7777):
		return fmt.Sprintf("%#o is not a file mode", *op.Mode)
	case strings.Contains(op.Owner+op.Group, ":"):
		return "the name of an owner or group cannot have a colon"
	}
	return missingField(op)
}

func missingField(op *Op) string {
	need := func(field string, present bool) string {
		if present {
			return ""
		}
		return op.Kind() + " needs " + field
	}
	switch op.Kind() {
	case protocol.OpStat, protocol.OpRead, protocol.OpGlob, protocol.OpResolve, protocol.OpWhich, protocol.OpIdentity,
		protocol.OpEnv, protocol.OpTemp, protocol.OpReconnect, opHome:
		return ""
	case protocol.OpList, protocol.OpWrite, protocol.OpMkdir, protocol.OpRemove, protocol.OpAttrs:
		return need("a path", op.Path != "")
	case protocol.OpLink, protocol.OpRename:
		return need("two paths", op.Path != "" && op.From != "")
	case protocol.OpExec:
		return need("a command", len(op.Argv) > 0)
	case protocol.OpHTTP:
		return need("a request", op.HTTP != nil)
	case protocol.OpConnect:
		return need("an address", op.Address != "")
	}
	return fmt.Sprintf("%q is not an operation on a target", op.Kind())
}

// errnos are the system's complaints, as the utilities print them.
var errnos = []struct {
	text   string
	number int
	code   string
}{
	{"Permission denied", 13, protocol.Permission},
	{"Operation not permitted", 1, protocol.Permission},
	{"No such file or directory", 2, protocol.NotFound},
	{"File exists", 17, protocol.Failed},
	{"Not a directory", 20, protocol.Failed},
	{"Is a directory", 21, protocol.Failed},
	{"No space left on device", 28, protocol.Failed},
	{"Read-only file system", 30, protocol.Failed},
	{"Directory not empty", 39, protocol.Failed},
	{"Too many levels of symbolic links", 40, protocol.Failed},
	{"Device or resource busy", 16, protocol.Failed},
	{"Invalid cross-device link", 18, protocol.Failed},
}

// complaint turns a utility's message about path into an error as Python words it.
func complaint(message, path string) *protocol.Error {
	message = strings.TrimSpace(message)
	for _, shellWords := range []string{"Directory nonexistent", "nonexistent directory", "No such file"} {
		if strings.HasSuffix(message, ": "+shellWords) {
			message = ": No such file or directory"
		}
	}
	if strings.HasSuffix(message, "printf: I/O error") {
		return &protocol.Error{Code: protocol.Failed, Message: fmt.Sprintf("cannot write '%s': is the disk full?", path)}
	}
	for _, e := range errnos {
		if strings.HasSuffix(message, ": "+e.text) {
			return &protocol.Error{Code: e.code, Message: fmt.Sprintf("[Errno %d] %s: '%s'", e.number, e.text, path)}
		}
	}
	return &protocol.Error{Code: protocol.Failed, Message: lastWords(message)}
}
