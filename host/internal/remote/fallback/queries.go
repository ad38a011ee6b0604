package fallback

import (
	"errors"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/wasible/wasible/host/internal/operation"
	"github.com/wasible/wasible/sdk/protocol"
)

// userName needs no quotes, which would stop the shell from expanding it.
var userName = regexp.MustCompile(`^[A-Za-z_][\w.@-]*$`)

func (t *Task) script(c *operation.Call) string {
	switch c.Kind() {
	case protocol.OpStat:
		return ":"
	case protocol.OpRead:
		if c.Path == "" {
			return "_present ''"
		}
		return invoke("_readable", shellPath(c.Path))
	case protocol.OpList:
		args := []string{shellPath(c.Path), flag(c.Follow), sumProgram(c.Checksum)}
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
		if path, set := t.env["PATH"]; set {
			folders = invoke("", strings.ReplaceAll(path, "\x00", ""))
		}
		return invoke("_locate", c.Name) + " " + folders + operation.SystemFolders + `; printf %s "$_to"`
	case protocol.OpIdentity:
		return "id"
	case operation.Home:
		if c.Name != "" && !userName.MatchString(c.Name) {
			return ":"
		}
		return "printf %s ~" + c.Name
	case protocol.OpEnv:
		return `(_locate env "$PATH"; _login; exec "$_to" -0)`
	}
	return changeScript(c)
}

func sumProgram(checksum string) string {
	if checksum == "" {
		return ""
	}
	return checksum + "sum"
}

// lookScript ends the script of a call whose result describes its file.
func lookScript(c *operation.Call) string {
	if !c.Describes() || c.Path == "" {
		return ""
	}
	script := " && " + invoke("_look", shellPath(c.Path), flag(c.Follows()), sumProgram(checksumOf(c)))
	if c.Kind() == protocol.OpRead {
		script += " && " + invoke("_read", shellPath(c.Path), number(c.Offset), number(c.Limit))
	}
	return script
}

var idOutput = regexp.MustCompile(`^uid=(\d+)(?:\((.*?)\))? gid=(\d+)`)

// accept takes in what an operation that succeeded has printed.
func (t *Task) accept(c *operation.Call, said string) error {
	if c.Describes() && c.Result.Info == nil {
		c.Result.Info = new(protocol.FileInfo)
	}
	switch c.Kind() {
	case protocol.OpGlob:
		c.Result.Paths = slices.DeleteFunc(strings.Split(said, "\x00"), func(match string) bool {
			return match == "" || dots(match) > dots(c.Path) // in some shells a wildcard matches . and ..
		})
		slices.Sort(c.Result.Paths)
	case protocol.OpResolve, protocol.OpWhich, operation.Home:
		c.Result.Path = said
	case protocol.OpTemp:
		c.Result.Path, t.temps = said, append(t.temps, said)
	case protocol.OpIdentity:
		id := idOutput.FindStringSubmatch(said)
		if id == nil || t.sh == nil {
			return errors.New("cannot understand the output of id: " + operation.LastWords(said))
		}
		uid, _ := strconv.Atoi(id[1])
		gid, _ := strconv.Atoi(id[3])
		c.Result.Identity = &protocol.Identity{User: id[2], UID: uid, GID: gid, Home: t.sh.home, Dir: t.sh.dir, Umask: t.sh.umask}
	case protocol.OpEnv:
		all := operation.ParseVariables(said)
		maps.Copy(all, t.env)
		_, err := c.Out.Write(operation.AppendVariables(nil, all))
		return err
	}
	return nil
}

func dots(path string) (n int) {
	for part := range strings.SplitSeq(path, "/") {
		if part == "." || part == ".." {
			n++
		}
	}
	return n
}
