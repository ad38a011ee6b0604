package commands

import (
	"bytes"
	"cmp"
	"errors"
	"strings"
	"time"

	"github.com/wasible/wasible/internal/shlex"
	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/plugins/internal/survey"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// runCommand is both command and shell.
func runCommand(t *plugin.Task, viaShell bool) error {
	t.Result.Update(value.NewDict("changed", false, "stdout", "", "stderr", "", "rc", nil, "cmd", nil,
		"start", nil, "end", nil, "delta", nil, "msg", ""))
	op, err := prepare(t, viaShell)
	if t.Async > 0 {
		return startJob(t, op, err)
	}
	if op == nil {
		return err
	}
	start := time.Now()
	results, _ := t.Do(program.ZoneQuery(), *op)
	zone, done := program.ZoneOffset(results[0]), results[1]
	if done.Error != nil {
		return explainLaunch(t, op, done.Error)
	}
	return finish(t, done, t.Bool("strip_empty_ends"), start.Add(zone), time.Now().Add(zone))
}

// prepare returns the command to run, or nil if the task's result is already settled.
func prepare(t *plugin.Task, viaShell bool) (*protocol.Op, error) {
	argv, err := commandLine(t, viaShell)
	if err != nil {
		return nil, err
	}
	if wanted, err := checkGuards(t); err != nil || !wanted {
		return nil, err
	}
	if t.Check {
		t.Set("rc", 0)
		t.Set("msg", wouldHaveRun)
		if !t.Has("creates") && !t.Has("removes") {
			t.Set("skipped", true)
		} else {
			t.Changed()
		}
		return nil, nil
	}
	if !viaShell && t.Bool("expand_argument_vars") {
		if argv, err = expandWords(t, argv); err != nil {
			return nil, err
		}
	}
	stdin := t.String("stdin")
	if stdin != "" && t.Bool("stdin_add_newline") {
		stdin += "\n"
	}
	return new(program.WithInput(program.InFolder(t.String("chdir"), program.Verbatim(argv...)), stdin)), nil
}

func commandLine(t *plugin.Task, viaShell bool) ([]string, error) {
	text, words, executable := t.String("cmd"), t.Strings("argv"), t.String("executable")
	if executable != "" && !viaShell {
		t.Warn("As of Ansible 2.4, the parameter 'executable' is no longer supported with the 'command' module. Not using '" + executable + "'.")
	}
	switch {
	case viaShell && t.Given("expand_argument_vars"):
		t.Result = value.NewDict("changed", false)
		return nil, errors.New("Unsupported parameters for (shell) module: expand_argument_vars")
	case strings.TrimSpace(text) == "" && len(words) == 0:
		t.Set("rc", 256)
		return nil, errors.New("no command given")
	case text != "" && len(words) > 0:
		t.Set("rc", 256)
		return nil, errors.New("only command or argv can be given, not both")
	}
	if viaShell {
		t.Set("cmd", text)
		if len(words) > 0 {
			t.Set("cmd", words)
			text = shlex.Join(words)
		}
		return []string{cmp.Or(executable, defaultShell), "-c", text}, nil
	}
	if text != "" {
		var err error
		if words, err = shlex.Split(text); err != nil {
			return nil, errors.New("the command cannot be split into words: " + err.Error())
		}
	}
	t.Set("cmd", words)
	return words, nil
}

// checkGuards reports whether creates and removes let the command run.
func checkGuards(t *plugin.Task) (bool, error) {
	dir, creates, removes := t.String("chdir"), t.String("creates"), t.String("removes")
	var ops []protocol.Op
	for _, pattern := range []string{creates, removes} {
		if pattern == "" {
			continue
		}
		if dir != "" && !strings.HasPrefix(pattern, "/") {
			pattern = survey.Literal(dir) + "/" + pattern
		}
		ops = append(ops, protocol.Op{Op: protocol.OpGlob, Path: pattern})
	}
	guards := len(ops)
	if dir != "" && (guards > 0 || t.Check) {
		ops = append(ops, protocol.Op{Op: protocol.OpStat, Path: dir, Follow: true})
	}
	if len(ops) == 0 {
		return true, nil
	}
	results, err := t.Do(ops...)
	if len(ops) > guards {
		err = cmp.Or(folderError(dir, results[guards]), err)
	}
	switch {
	case err != nil:
		return false, err
	case creates != "" && len(results[0].Paths) > 0:
		notRun(t, creates, "exists")
	case removes != "" && len(results[guards-1].Paths) == 0:
		notRun(t, removes, "does not exist")
	default:
		return true, nil
	}
	return false, nil
}

func notRun(t *plugin.Task, pattern, finding string) {
	verb := "Did"
	if t.Check {
		verb = "Would"
	}
	t.Set("msg", verb+" not run command since '"+pattern+"' "+finding)
	t.Set("stdout", "skipped, since "+pattern+" "+finding)
	t.Set("rc", 0)
}

const (
	noSuchFile       = "[Errno 2] No such file or directory: "
	notAProgram      = "[Errno 8] Exec format error: "
	permissionDenied = "[Errno 13] Permission denied: "
)

// folderError says why a command cannot start in dir, given its stat.
func folderError(dir string, stat protocol.Result) error {
	var cause string
	switch {
	case stat.Error != nil && stat.Error.Code == protocol.Permission:
		cause = permissionDenied
	case stat.Error != nil:
		return stat.Error
	case !stat.Info.Exists():
		cause = noSuchFile
	case stat.Info.Type != protocol.TypeDir:
		cause = "[Errno 20] Not a directory: "
	case !stat.Info.Executable:
		cause = permissionDenied
	default:
		return nil
	}
	return errors.New("Unable to change directory before execution: " + cause + value.Repr(value.Bytes(dir)))
}

// explainLaunch words the failure of a command that never started.
func explainLaunch(t *plugin.Task, op *protocol.Op, err error) error {
	if op.Dir != "" {
		stat, _ := t.One(protocol.Op{Op: protocol.OpStat, Path: op.Dir, Follow: true})
		if err := folderError(op.Dir, stat); err != nil {
			return err
		}
	}
	rc, cause := 2, noSuchFile
	if code := plugin.Code(err); code == protocol.Permission {
		rc, cause = 13, permissionDenied
	} else if strings.HasPrefix(err.Error(), notAProgram) { // the protocol has no code for it
		rc, cause = 8, notAProgram
	} else if code != protocol.NotFound {
		return err
	}
	t.Result = value.NewDict("changed", false, "rc", rc, "stdout", "", "stderr", "", "cmd", shlex.Join(op.Argv))
	return errors.New(cause + value.Repr(value.Bytes(op.Argv[0])))
}

func finish(t *plugin.Task, done protocol.Result, strip bool, start, end time.Time) error {
	t.Result.Update(program.Timing(start, end))
	if strip {
		done.Stdout, done.Stderr = bytes.TrimRight(done.Stdout, "\r\n"), bytes.TrimRight(done.Stderr, "\r\n")
	}
	return report(t, done)
}
