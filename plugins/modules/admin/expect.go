package admin

import (
	"cmp"
	"errors"
	"math"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/wasible/wasible/internal/pyre"
	"github.com/wasible/wasible/internal/shlex"
	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/plugins/internal/survey"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

const (
	expectPoll  = 0.03 // seconds
	hangupGrace = 500 * time.Millisecond
	signalled   = 128 // a shell reports death by a signal as a status above this
)

// terminalScript gives "$2" a terminal, through script(1), whose input is a pipe in the folder "$1".
// A detached job inherits ignored signals, which no shell can restore, but GNU env can.
const terminalScript = `restore='env --default-signal'; $restore true 2>/dev/null || restore=
mkfifo "$1/in" && echo $$ >"$1/pid" && SHELL=/bin/sh exec $restore script -qfc "$2" /dev/null 0<>"$1/in"`

// commandScript runs its arguments, and notes their process in the folder "$0".
const commandScript = `echo $$ >"$0/command" && exec "$@"`

type prompt struct {
	source  string
	pattern *pyre.Regexp
	answers []value.Value
	repeats bool
}

// dialogue is a command that runs detached, with its files in dir.
type dialogue struct {
	*plugin.Task
	dir      string
	prompts  []*prompt
	output   string
	answered int // how much of output has been matched
}

var errPromptTimeout = errors.New("command exceeded timeout")

func expect(t *plugin.Task) error {
	argv, err := shlex.Split(t.String("command"))
	if err != nil {
		return errors.New("the command cannot be split into words: " + err.Error())
	} else if len(argv) == 0 {
		t.Set("rc", 256)
		return errors.New("no command given")
	}
	d := &dialogue{Task: t}
	if d.prompts, err = parsePrompts(t.Options.At("responses")); err != nil {
		return err
	}
	patience := math.Inf(1)
	if t.Has("timeout") || !t.Given("timeout") {
		if patience, err = strconv.ParseFloat(cmp.Or(t.String("timeout"), "30"), 64); err != nil {
			return errors.New("argument 'timeout' must be a number of seconds, or null")
		}
	}
	if wanted, err := expectWanted(t); err != nil || !wanted {
		return err
	}
	zone := program.ZoneOffset(program.Ask(t, program.ZoneQuery()).Result)
	start := time.Now()
	if err := d.start(argv); err != nil {
		return err
	}
	rc, err := d.converse(patience)
	if err != nil {
		rc = d.hangUp()
		if !errors.Is(err, errPromptTimeout) {
			return err
		}
		if rc != nil { // as in Ansible, a command that exits on the hangup is judged by its status
			err = nil
		}
	}
	t.Result.Update(program.Timing(start.Add(zone), time.Now().Add(zone)))
	t.Result.Update(value.NewDict("changed", true, "cmd", t.String("command"), "rc", rc, "stdout", strings.TrimRight(d.output, "\r\n")))
	if err == nil && rc != int64(0) {
		err = errors.New("non-zero return code")
	}
	return err
}

func parsePrompts(responses value.Value) ([]*prompt, error) {
	var prompts []*prompt
	dict, _ := responses.(*value.Dict)
	for source, answer := range dict.All() {
		pattern, err := pyre.Compile(value.Str(source), pyre.DotAll)
		if err != nil {
			return nil, errors.New("responses: " + value.Repr(source) + ": " + err.Error())
		}
		answers, isList := value.AsSlice(answer)
		if !isList {
			answers = []value.Value{answer}
		}
		prompts = append(prompts, &prompt{value.Str(source), pattern, answers, !isList})
	}
	return prompts, nil
}

func expectWanted(t *plugin.Task) (bool, error) {
	for _, option := range []string{"creates", "removes"} {
		file := t.String(option)
		if file == "" {
			continue
		}
		full := file
		if !path.IsAbs(file) {
			full = path.Join(t.String("chdir"), file)
		}
		stat, err := t.One(protocol.Op{Op: protocol.OpStat, Path: full, Follow: true})
		if err != nil {
			return false, err
		}
		if stat.Info.Exists() == (option == "creates") {
			t.Set("stdout", "skipped, since "+file+map[string]string{"creates": " exists", "removes": " does not exist"}[option])
			t.Set("cmd", t.String("command"))
			t.Set("rc", 0)
			return false, nil
		}
	}
	return true, nil
}

func (d *dialogue) start(argv []string) error {
	results, err := d.Do(protocol.Op{Op: protocol.OpTemp, Name: "expect"}, protocol.Op{Op: protocol.OpWhich, Name: "script"},
		program.InFolder(d.String("chdir"), program.Verbatim("/bin/sh", "-c", `command -v "$1"`, "sh", argv[0])))
	switch {
	case err != nil:
		return err
	case results[1].Path == "":
		return program.Missing("script")
	case results[2].RC != 0:
		return errors.New("The command was not found or was not executable: " + argv[0] + ".")
	}
	d.dir = results[0].Path
	echo := "-echo"
	if d.Bool("echo") {
		echo = "echo"
	}
	command := shlex.Join(append([]string{"/bin/sh", "-c", commandScript, d.dir}, argv...))
	// The trap lets the shell write the status when an answer holds Ctrl-C.
	line := "trap : INT QUIT; stty rows 24 cols 80 " + echo + "; " + command + "; echo $? >" + shlex.Quote(d.dir+"/status")
	const aYear = 365 * 24 * 3600
	job := program.InFolder(d.String("chdir"), program.Verbatim("/bin/sh", "-c", terminalScript, "sh", d.dir, line))
	job.Detach, job.Timeout = d.dir+"/job", aYear
	_, err = d.One(job)
	return err
}

// converse answers prompts until the command ends, or asks nothing for patience seconds.
func (d *dialogue) converse(patience float64) (rc value.Value, err error) {
	for lastPrompt := time.Now(); time.Since(lastPrompt).Seconds() < patience; {
		results, _ := d.Do(protocol.Op{Op: protocol.OpGlob, Path: survey.Literal(d.dir + "/job.rc")},
			protocol.Op{Op: protocol.OpRead, Path: d.dir + "/job.out", Offset: int64(len(d.output))})
		if results[0].Error != nil {
			return nil, results[0].Error
		}
		d.output += string(results[1].Data)
		if len(results[0].Paths) > 0 {
			return d.status()
		}
		answer, asked, err := d.nextAnswer()
		if err != nil {
			return nil, err
		}
		if asked {
			lastPrompt = time.Now()
			// Opened for reading too, so that it cannot block once the command has gone.
			_, err = d.One(program.WithInput(program.Verbatim("/bin/sh", "-c", `cat 1<>"$1/in"`, "sh", d.dir), answer))
		} else {
			err = sleep(d.Task, expectPoll)
		}
		if err != nil {
			return nil, err
		}
	}
	return nil, errPromptTimeout
}

// hangUp ends the command, and returns its status if it exits of its own accord.
func (d *dialogue) hangUp() value.Value {
	// The terminal closes last, or the command would take the end of its input for an answer.
	defer d.signal("KILL", "pid")
	d.signal("HUP", "command")
	for start := time.Now(); time.Since(start) < hangupGrace; {
		_ = sleep(d.Task, expectPoll)
		rc, _ := d.status()
		if code, ended := rc.(int64); ended {
			if code > signalled {
				return nil
			}
			return code
		}
	}
	d.signal("KILL", "command")
	return nil
}

// signal reaches the process that a file names, unless the job has ended and its number may be another's.
func (d *dialogue) signal(name, file string) {
	const script = `[ ! -e "$1/job.rc" ] && read -r pid <"$1/$2" && kill -s "$3" "$pid"`
	_, _ = d.Run("/bin/sh", "-c", script, "sh", d.dir, file, name) // an earlier error is the one to report
}

func (d *dialogue) status() (value.Value, error) {
	text, _ := d.ReadFile(d.dir + "/status")
	rc, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64)
	if err != nil {
		complaint, _ := d.ReadFile(d.dir + "/job.err")
		return nil, errors.New("the command's terminal closed early: " + string(complaint))
	}
	return rc, nil
}

// nextAnswer answers the prompt that comes first in the output since the last one.
func (d *dialogue) nextAnswer() (answer string, asked bool, err error) {
	var (
		first      *prompt
		start, end int
	)
	fresh := d.output[d.answered:]
	for _, p := range d.prompts {
		match, err := p.pattern.Search(fresh)
		if err != nil {
			return "", false, err
		}
		if match != nil && fresh != "" && (first == nil || match.Start() < start) {
			first, start, end = p, match.Start(), match.End()
		}
	}
	if first == nil {
		return "", false, nil
	}
	if len(first.answers) == 0 {
		return "", false, errors.New("No remaining responses for '" + first.source + "', output was '" + value.Repr(value.Bytes(fresh[:end])) + "'")
	}
	d.answered += max(end, 1)
	answer = strings.TrimRight(value.Str(first.answers[0]), "\n") + "\n"
	if !first.repeats {
		first.answers = first.answers[1:]
	}
	return answer, true, nil
}
