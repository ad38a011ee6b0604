package operation

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"fmt"
	"hash"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/wasible/wasible/sdk/protocol"
)

// Hashes are the kinds of checksum.
var Hashes = map[string]func() hash.Hash{
	"md5": md5.New, "sha1": sha1.New, "sha224": sha256.New224, "sha256": sha256.New, "sha384": sha512.New384, "sha512": sha512.New,
}

// Check says what is wrong with a call, if anything. env is the task's environment keyword.
func (c *Call) Check(env map[string]string) error {
	if problem := c.problem(env); problem != "" {
		return Failf(protocol.Invalid, "%s", problem)
	}
	return nil
}

func (c *Call) problem(env map[string]string) string {
	texts := slices.Concat([]string{c.Path, c.From, c.Name, c.Owner, c.Group, c.Dir, c.Detach, c.IfDigest}, c.Argv, c.Validate)
	if len(c.Argv)+len(c.Validate) > 0 {
		for _, env := range []map[string]string{env, c.Env} {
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
	case c.Checksum != "" && Hashes[c.Checksum] == nil:
		return fmt.Sprintf("unknown checksum %q", c.Checksum)
	case c.Carry != "" && (c.From == "" || c.Carry != protocol.CarryAttributes && c.Carry != protocol.CarryAll):
		return `carry needs from, and is "attributes" or "all"`
	case c.Offset < 0 || c.Limit < 0 || c.Depth < 0 || c.Size < 0:
		return "an offset, limit, depth or size is negative"
	case c.Mode != nil && (*c.Mode < 0 || *c.Mode > 0o7777):
		return fmt.Sprintf("%#o is not a file mode", *c.Mode)
	case strings.Contains(c.Owner+c.Group, ":"):
		return "the name of an owner or group cannot have a colon"
	case c.Kind() == protocol.OpRemove && c.Recursive && slices.Contains([]string{"/", ".", ".."}, path.Base(c.Path)) && c.Path != "":
		return fmt.Sprintf("refusing to remove '%s'", c.Path)
	}
	return c.missingField()
}

func (c *Call) missingField() string {
	need := func(field string, present bool) string {
		if present {
			return ""
		}
		return c.Kind() + " needs " + field
	}
	switch c.Kind() {
	case protocol.OpStat, protocol.OpRead, protocol.OpGlob, protocol.OpResolve, protocol.OpWhich, protocol.OpIdentity,
		protocol.OpEnv, protocol.OpTemp, protocol.OpReconnect, Home:
		return ""
	case protocol.OpList, protocol.OpWrite, protocol.OpMkdir, protocol.OpRemove, protocol.OpAttrs:
		return need("a path", c.Path != "")
	case protocol.OpLink, protocol.OpRename:
		return need("two paths", c.Path != "" && c.From != "")
	case protocol.OpExec:
		return need("a command", len(c.Argv) > 0)
	case protocol.OpHTTP:
		return need("a request", c.HTTP != nil)
	case protocol.OpConnect:
		return need("an address", c.Address != "")
	case protocol.OpStreamOpen:
		return need("an address and a stream's number, from 1", c.Address != "" && c.Stream > 0)
	case protocol.OpStreamSend, protocol.OpStreamReceive, protocol.OpStreamTLS, protocol.OpStreamClose:
		return need("a stream's number, from 1", c.Stream > 0)
	}
	return fmt.Sprintf("%q is not an operation on a target", c.Kind())
}

// isName reports whether a shell can have a variable of this name.
func isName(name string) bool {
	return name != "" && (name[0] < '0' || name[0] > '9') && !strings.ContainsFunc(name, func(r rune) bool { return !isWordRune(r) })
}

func isWordRune(r rune) bool {
	return r == '_' || r >= '0' && r <= '9' || r|0x20 >= 'a' && r|0x20 <= 'z'
}
