package remote

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"path"
	"strconv"
	"strings"

	"github.com/wasible/wasible/internal/shlex"
	"github.com/wasible/wasible/sdk/protocol"
)

func (tr *trip) changeScript(c *call) string {
	file := shellPath(c.Path)
	if file != "/" && !c.is(protocol.OpWrite, protocol.OpAttrs) {
		file = strings.TrimSuffix(file, "/") // or rm would empty the folder that a link leads to
	}
	switch c.Kind() {
	case protocol.OpWrite:
		return tr.writeScript(c, file)
	case protocol.OpMkdir:
		return invoke("_mkdir", file, flag(c.Parents), c.mode(), c.owner())
	case protocol.OpRemove:
		return c.backupScript(file) + invoke("_remove", file, flag(c.Recursive))
	case protocol.OpLink:
		if c.Hard {
			return invoke("_link", file, shellPath(c.From), randomName(), "")
		}
		return invoke("_link", file, c.From, randomName(), "-s")
	case protocol.OpRename:
		return invoke("_rename", shellPath(c.From), file)
	case protocol.OpAttrs:
		return invoke("_attrs", file, flag(c.Follow), c.mode(), c.owner()) +
			timeScript(file, "-a", c.Atime) + timeScript(file, "-m", c.Mtime)
	case protocol.OpTemp:
		return invoke("_temp", randomName()+plainSuffix("-"+c.Name))
	default:
		return tr.execScript(c)
	}
}

// mode has five digits, or GNU chmod would leave a folder's setgid bit alone.
func (c *call) mode() string {
	if c.Mode == nil {
		return ""
	}
	return fmt.Sprintf("%05o", *c.Mode)
}

func (c *call) owner() string { return strings.TrimSuffix(c.Owner+":"+c.Group, ":") }

func timeScript(file, option string, seconds *float64) string {
	if seconds == nil {
		return ""
	}
	return " && " + invoke("_time", file, option, strconv.FormatFloat(*seconds, 'f', -1, 64))
}

// backupScript gives each backup a number where Ansible has its process id:
// a kept shell's would repeat within one second.
func (c *call) backupScript(file string) string {
	if !c.Backup {
		return ""
	}
	return invoke("_backup", file, number(1000+rand.Int64N(4_000_000))) + " && "
}

func (tr *trip) writeScript(c *call, file string) string {
	var script strings.Builder
	folder, _ := splitPath(c.Path)
	if _, swept := tr.target.login.machine.swept.LoadOrStore(folder, true); !swept {
		script.WriteString(invoke("_sweep", folder) + "; ")
	}
	name := randomName()
	if len(c.Validate) > 0 {
		name += plainSuffix(path.Ext(file)) // some validators go by the extension
	}
	var fill string
	switch {
	case c.isBulk():
		script.WriteString("_bye=bye; ")
		fill = invoke("_receive", number(c.size()), flag(tr.prefersSFTP(c)))
	case c.From != "":
		fill = invoke("cat", shellPath(c.From)) + ` >>"$_tmp"`
	default:
		feed, problem := c.inlineFeed()
		if problem != "" {
			return problem
		}
		fill = "{ " + feed + `; } >>"$_tmp"`
	}
	fmt.Fprintf(&script, "%s && %s && %s && ",
		invoke("_stage", file, flag(c.Follow), name, flag(c.InPlace)), fill,
		invoke("_apply_attrs", c.mode(), c.owner(), tr.defaultMode()))
	if len(c.Validate) > 0 {
		script.WriteString(tr.enterScript(c) + " && _validate" + validateWords(c.Validate) + " && ")
	}
	if c.IfDigest != "" {
		script.WriteString(invoke("_unchanged", c.IfDigest) + " && ")
	}
	script.WriteString(c.backupScript(file) + invoke("_commit", flag(c.InPlace), c.mode(), c.owner()))
	return script.String()
}

func (tr *trip) defaultMode() string { return fmt.Sprintf("%o", 0o666&^tr.s.umask) }

// inlineFeed returns commands that print the content, or else one that fails.
func (c *call) inlineFeed() (feed, problem string) {
	if c.Body == nil {
		return printer(c.Data), ""
	}
	var content bytes.Buffer
	if err := c.copyContent(&content); err != nil {
		return "", invoke("_no", protocol.Failed, "cannot read the content: "+err.Error()+".")
	}
	return printer(content.Bytes()), ""
}

func validateWords(argv []string) (words string) {
	for _, arg := range argv {
		parts := strings.Split(arg, "%s")
		for i := range parts {
			parts[i] = shlex.Quote(parts[i])
		}
		words += " " + strings.Join(parts, `"$_tmp"`)
	}
	return words
}

// plainSuffix is text for the end of a file's name, if it is fit for that.
func plainSuffix(text string) string {
	if len(text) < 2 || len(text) > 40 || !userName.MatchString("a"+text) {
		return ""
	}
	return text
}

// subject is the path that a utility's complaint is about.
func (c *call) subject(message []byte) string {
	missing := bytes.HasSuffix(message, []byte("No such file or directory\n"))
	switch {
	case c.is(protocol.OpExec):
		return c.Detach
	case c.is(protocol.OpWrite) && bytes.HasPrefix(message, []byte("cat: ")) && !bytes.HasPrefix(message, []byte("cat: write")),
		c.is(protocol.OpRename) && missing && message[0] == ':':
		return c.From
	}
	return c.Path
}

// callersPath undoes shellPath on a path that was made from given.
func callersPath(made, given string) string {
	if suffix, found := strings.CutPrefix(made, shellPath(given)); found {
		return given + suffix
	}
	if strings.HasPrefix(given, "/") {
		return made
	}
	return strings.TrimPrefix(made, "./")
}
