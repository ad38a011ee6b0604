package fallback

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/wasible/wasible/host/internal/operation"
	"github.com/wasible/wasible/host/internal/remote/shell"
	"github.com/wasible/wasible/sdk/protocol"
)

func changeScript(c *operation.Call) string {
	file := operation.Unslashed(shellPath(c.Path))
	switch c.Kind() {
	case protocol.OpMkdir:
		script := invoke("_mkdir", file, flag(c.Parents), modeOf(c), ownerOf(c))
		if c.Carry == "" {
			return script
		}
		carry := invoke("_carry", shellPath(c.From), file, c.Carry) + " && " + invoke("_set", file, modeOf(c), "")
		return "{ " + invoke("test", "-d", file) + " || { " + script + " && " + carry + "; }; }"
	case protocol.OpWrite:
		return invoke("_touch", file, modeOf(c), ownerOf(c))
	case protocol.OpRemove:
		return backupScript(c, file) + invoke("_remove", file, flag(c.Recursive))
	case protocol.OpLink:
		if c.Hard {
			return invoke("_link", file, shellPath(c.From), operation.RandomName(), "")
		}
		return invoke("_link", file, c.From, operation.RandomName(), "-s")
	case protocol.OpRename:
		return invoke("_rename", shellPath(c.From), file)
	case protocol.OpAttrs:
		file = shellPath(c.Path)
		return invoke("_attrs", file, flag(c.Follow), modeOf(c), ownerOf(c)) + timeScript(file, "-a", c.Atime) + timeScript(file, "-m", c.Mtime)
	default:
		return invoke("_temp", c.NewName())
	}
}

// modeOf has five digits, or GNU chmod would leave a folder's setgid bit alone.
func modeOf(c *operation.Call) string {
	if c.Mode == nil {
		return ""
	}
	return fmt.Sprintf("%05o", *c.Mode)
}

func ownerOf(c *operation.Call) string { return strings.TrimSuffix(c.Owner+":"+c.Group, ":") }

func timeScript(file, option string, seconds *float64) string {
	if seconds == nil {
		return ""
	}
	return " && " + invoke("_time", file, option, strconv.FormatFloat(*seconds, 'f', -1, 64))
}

func backupScript(c *operation.Call, file string) string {
	if !c.Backup {
		return ""
	}
	return invoke("_backup", file, operation.BackupNumber()) + " && "
}

func (t *Task) write(ctx context.Context, c *operation.Call) error {
	if err := t.ready(ctx); err != nil {
		return err
	}
	script := t.stageScript(c)
	if len(c.Validate) > 0 {
		var err error
		if script, err = t.validate(ctx, c, script); err != nil || c.Done {
			return err
		}
	}
	if c.IfDigest != "" {
		// The shell comes first, since those who wait here may be holding all the others.
		done, err := t.host.Edit(ctx)
		if err != nil {
			return err
		}
		defer done()
		script += " && _lock && " + invoke("_unchanged", c.IfDigest)
	}
	script += " && " + backupScript(c, shellPath(c.Path)) + invoke("_commit", flag(c.InPlace), modeOf(c), ownerOf(c))
	said, err := t.ask(ctx, c, script+lookScript(c)+`; _r=$?; exec 9<&-; [ $_r = 0 ]`)
	if err == nil && !c.Done {
		c.Finish(t.accept(c, said))
	}
	return err
}

func (t *Task) stageScript(c *operation.Call) (script string) {
	file := shellPath(c.Path)
	if folder := file[:strings.LastIndexByte(file, '/')]; t.host.IsFirstIn(folder) {
		script = invoke("_sweep", folder) + "; "
	}
	fill := invoke("_receive", number(c.Size)) + ` "$_tmp"`
	if c.From != "" {
		fill = invoke("cat", shellPath(c.From)) + ` >>"$_tmp"`
	}
	if c.Fence != nil && !c.Fence.MayRefillAnything() {
		fill += " && _powerless"
	}
	return script + invoke("_stage", file, flag(c.Follow), c.NewName(), flag(c.InPlace)) + " && " + fill + " && " +
		invoke("_dress", modeOf(c), ownerOf(c), fmt.Sprintf("%o", 0o666&^t.sh.umask), shellPath(c.From), c.Carry)
}

// validate stages the file and runs the command, which may cost the shell. It returns the script that goes on from there.
func (t *Task) validate(ctx context.Context, c *operation.Call, stage string) (resume string, _ error) {
	said, err := t.ask(ctx, c, stage+" && _hold")
	if err != nil || c.Done {
		return "", err
	}
	held := strings.Split(said, "\x00")
	if len(held) != 4 || !strings.Contains(path.Dir(held[0]), "wasible-") {
		return "", shell.ErrGarbled
	}
	t.temps = append(t.temps, path.Dir(held[0]))
	command := &operation.Call{Op: protocol.Op{Op: protocol.OpExec, Argv: slices.Clone(c.Validate), Env: c.Env, Dir: c.Dir}, Out: c.Out, Err: c.Err}
	for i, arg := range command.Argv {
		command.Argv[i] = strings.ReplaceAll(arg, "%s", held[0])
	}
	if err := t.exec(ctx, command); err != nil {
		return "", err
	}
	if c.Result = command.Result; c.Result.Error != nil {
		c.Done = true
	} else if c.Result.RC != 0 {
		c.Finish(operation.Rejected())
	} else {
		t.temps = t.temps[:len(t.temps)-1]
	}
	return invoke("_resume", held[:3]...), t.ready(ctx)
}
