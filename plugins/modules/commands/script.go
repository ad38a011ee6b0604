package commands

import (
	"errors"
	"path"
	"strings"

	"github.com/wasible/wasible/internal/shlex"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
)

func script(t *plugin.Task) error {
	if err := refuseAsync(t); err != nil {
		return err
	}
	name, arguments, err := cutFirstWord(t.String("cmd"))
	if err != nil {
		return err
	}
	if wanted, err := scriptWanted(t); err != nil || !wanted {
		return err
	}
	dir := t.String("chdir")
	if dir != "" && !strings.HasPrefix(dir, "/") {
		return errors.New("chdir " + dir + " must be an absolute path for a Unix-aware remote node")
	}
	source, err := t.One(protocol.Op{Op: protocol.OpSource, Option: "cmd", FirstWord: true, Name: "files", Raw: !t.Bool("decrypt")})
	switch {
	case err != nil:
		return err
	case source.Handle == 0:
		return errors.New("the script " + name + " is not a file")
	case t.Check && t.String("creates") == "" && t.String("removes") == "":
		skip(t, "Check mode is not supported for this task.")
		return nil
	case t.Check:
		t.Changed()
		return nil
	}
	folder, err := t.One(protocol.Op{Op: protocol.OpTemp, Name: "script"})
	if err != nil {
		return err
	}
	staged := folder.Path + "/" + path.Base(name)
	// The arguments are shell text, as in Ansible: they may hold variables and redirections.
	line := t.String("executable") + " " + shlex.Quote(staged) + arguments
	if dir != "" {
		line = "cd " + shlex.Quote(dir) + " && " + line
	}
	results, err := t.Do(
		protocol.Op{Op: protocol.OpWrite, Path: staged, Handle: source.Handle, Mode: new(0o700)},
		terminalCommand(t, []string{defaultShell}, line))
	if err != nil {
		return err
	}
	return reportTerminal(t, results[1])
}

// cutFirstWord returns the first shell word of line, and the rest as it was written.
func cutFirstWord(line string) (word, rest string, err error) {
	line = strings.TrimSpace(line)
	words, err := shlex.Split(line)
	if err != nil {
		return "", "", errors.New("the command cannot be split into words: " + err.Error())
	}
	if len(words) == 0 {
		return "", "", errors.New("one of the following is required: _raw_params, cmd")
	}
	for i, r := range line {
		if !strings.ContainsRune(" \t\r\n", r) {
			continue
		}
		if _, err := shlex.Split(line[:i]); err == nil {
			return words[0], line[i:], nil
		}
	}
	return words[0], "", nil
}

// scriptWanted reports whether creates and removes let the script run. They are plain paths: no pattern, ~ or variable is expanded.
func scriptWanted(t *plugin.Task) (bool, error) {
	for _, guard := range []struct {
		option, finding string
		skipIfThere     bool
	}{{"creates", "exists", true}, {"removes", "does not exist", false}} {
		file := t.String(guard.option)
		if file == "" {
			continue
		}
		stat, err := t.One(protocol.Op{Op: protocol.OpStat, Path: file, Follow: true})
		if err != nil && plugin.Code(err) != protocol.Permission {
			return false, err
		}
		if stat.Info.Exists() == guard.skipIfThere {
			skip(t, file+" "+guard.finding+", matching "+guard.option+" option")
			return false, nil
		}
	}
	return true, nil
}
