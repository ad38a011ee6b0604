package remote

import (
	"context"
	"crypto/sha1"
	"encoding/hex"
	"io"
	"maps"
	"math"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

func (tr *trip) queryScript(c *call) string {
	switch c.Kind() {
	case protocol.OpRead:
		if c.Path == "" {
			return "_present ''"
		}
		return invoke("_read", shellPath(c.Path), number(c.Offset), number(c.Limit))
	case protocol.OpList:
		args := []string{shellPath(c.Path), flag(c.Follow), ""}
		if c.Checksum != "" {
			args[2] = c.Checksum + "sum"
		}
		if c.Depth > 0 {
			args = append(args, "-maxdepth", strconv.Itoa(c.Depth))
		}
		return invoke("_list", args...)
	case protocol.OpGlob:
		return "_glob " + globWord(c.Path)
	case protocol.OpResolve:
		return invoke("_resolve", c.Path) + ` && printf %s "$_to"`
	case protocol.OpWhich:
		folders := `"$_login_path"`
		if path, set := tr.target.env["PATH"]; set {
			folders = invoke("", strings.ReplaceAll(path, "\x00", ""))
		}
		return invoke("_locate", c.Name) + " " + folders + `:/sbin:/usr/sbin:/usr/local/sbin; printf %s "$_to"`
	case protocol.OpIdentity:
		return `{ [ -n "$_id" ] || _id=$(id); } && printf %s "$_id"`
	case opHome:
		return "printf %s ~" + c.Name
	default:
		return `(_locate env "$PATH"; _login; exec "$_to" -0)`
	}
}

// receiveData reads the section that holds a file's content or a tree's records.
func (tr *trip) receiveData(ctx context.Context, c *call) error {
	if c.is(protocol.OpList) {
		body, _, err := tr.s.section(ctx, nil)
		if err != nil {
			return err
		}
		return c.setEntries(string(body))
	}
	hash := sha1.New()
	seen := &counter{Writer: hash}
	var sink io.Writer
	if c.Sink != nil {
		sink = io.MultiWriter(c.Sink, seen)
	}
	body, _, err := tr.s.section(ctx, sink)
	if c.Sink == nil {
		c.result.Data = body
		_, _ = seen.Write(body)
	}
	c.partial = c.Offset > 0 || c.Limit > 0 && seen.n >= c.Limit
	if !c.partial {
		c.result.Digest = hex.EncodeToString(hash.Sum(nil))
	}
	return err
}

type counter struct {
	io.Writer
	n int64
}

func (c *counter) Write(p []byte) (int, error) {
	c.n += int64(len(p))
	return c.Writer.Write(p)
}

// completeReads hashes on the target the files that were not read whole, and describes
// those that appeared just in time to be read. One that has changed since the read gets no digest.
func (t *Target) completeReads(ctx context.Context, calls []*call) error {
	var ops []Op
	calls = slices.DeleteFunc(calls, func(c *call) bool {
		return !c.is(protocol.OpRead) || c.result.Error != nil || !c.partial && c.result.Info.Exists()
	})
	for _, c := range calls {
		ops = append(ops, Op{Op: protocol.Op{Op: protocol.OpStat, Path: c.Path, Follow: true, Checksum: "sha1"}})
	}
	if len(ops) == 0 {
		return nil
	}
	results, err := t.Do(ctx, ops)
	for i, r := range results {
		was, is := calls[i].result.Info, r.Info
		if !was.Exists() && is.Exists() {
			calls[i].result.Info = is
		} else if was.Exists() && is.Exists() && was.Inode == is.Inode && was.Size == is.Size && math.Abs(was.Ctime-is.Ctime) < 1e-6 {
			calls[i].result.Digest = is.Checksum
		}
	}
	return err
}

func (c *call) setEntries(text string) error {
	records, err := parseRecords(text)
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(records)) {
		r := records[name]
		if r.own == nil {
			continue // removed while the tree was being listed
		}
		entry := r.info(c.Follow && r.followed != nil, c.Checksum)
		entry.Path = strings.TrimPrefix(name, "./")
		if entry.Path != path.Clean("/" + entry.Path)[1:] {
			return errGarbled // it would lead out of the folder
		}
		c.result.Entries = append(c.result.Entries, entry)
	}
	return nil
}

var idOutput = regexp.MustCompile(`^uid=(\d+)(?:\((.*?)\))? gid=(\d+)`)

// accept takes in what an operation that succeeded has printed.
func (tr *trip) accept(c *call, body []byte) {
	text := string(body)
	switch c.Kind() {
	case protocol.OpGlob:
		c.result.Paths = slices.DeleteFunc(strings.Split(text, "\x00"), func(match string) bool {
			return match == "" || matchesDots(c.Path, match)
		})
		slices.Sort(c.result.Paths)
	case protocol.OpResolve, protocol.OpWhich, opHome:
		c.result.Path = text
	case protocol.OpTemp:
		c.result.Path = text
		tr.target.temps = append(tr.target.temps, text)
	case protocol.OpIdentity:
		id := idOutput.FindStringSubmatch(text)
		if id == nil {
			c.fail(protocol.Failed, "cannot understand the output of id: "+lastWords(text))
			return
		}
		uid, _ := strconv.Atoi(id[1])
		gid, _ := strconv.Atoi(id[3])
		c.result.Identity = &protocol.Identity{User: id[2], UID: uid, GID: gid, Home: tr.s.home, Dir: tr.s.dir, Umask: tr.s.umask}
	case protocol.OpEnv:
		c.result.Value = tr.target.environment(text, c.Name)
	}
}

// matchesDots reports whether a wildcard has matched . or .., as it does in some shells.
func matchesDots(pattern, match string) bool {
	dots := func(path string) (n int) {
		for part := range strings.SplitSeq(path, "/") {
			if part == "." || part == ".." {
				n++
			}
		}
		return n
	}
	return dots(match) > dots(pattern)
}

// environment is the task's variables whose names match. login is the output of env -0.
func (t *Target) environment(login, pattern string) *value.Dict {
	all := map[string]string{}
	for entry := range strings.SplitSeq(login, "\x00") {
		if name, content, found := strings.Cut(entry, "="); found {
			all[name] = content
		}
	}
	maps.Copy(all, t.env)
	matching := value.NewDict()
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if matches, _ := path.Match(pattern, name); matches || pattern == "" {
			matching.Set(name, all[name])
		}
	}
	return matching
}
