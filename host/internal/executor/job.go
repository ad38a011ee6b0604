package executor

import (
	"bytes"
	"errors"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/wasible/wasible/host/internal/operation"
	"github.com/wasible/wasible/sdk/protocol"
)

// superviseArg makes any program that has this package the supervisor of a job, so that tests can be one too.
const superviseArg = "--supervise-wasible-job"

func init() {
	if len(os.Args) == 2 && os.Args[1] == superviseArg {
		os.Exit(supervise())
	}
}

// job is a command that outlives the run. The supervisor reads it from its input, since it may hold secrets.
type job struct {
	Command command
	Files   string // what the names of its files start with
	Limit   time.Duration
}

// encode joins the fields with NULs, which none of them holds.
func (j job) encode() string {
	c := j.Command
	head := []string{j.Files, j.Limit.String(), c.Program, c.Dir, strconv.Itoa(len(c.Argv))}
	return strings.Join(slices.Concat(head, c.Argv, c.Env), "\x00") + jobEnd
}

const jobEnd = "\x00\x00end"

func decodeJob(text string) (j job, isWhole bool) {
	text, isWhole = strings.CutSuffix(text, jobEnd)
	f := strings.Split(text, "\x00")
	if !isWhole || len(f) < 6 {
		return j, false
	}
	limit, limitErr := time.ParseDuration(f[1])
	words, wordsErr := strconv.ParseUint(f[4], 10, 30)
	rest := f[5:]
	if limitErr != nil || wordsErr != nil || int(words) > len(rest) {
		return j, false
	}
	return job{command{Program: f[2], Dir: f[3], Argv: rest[:words], Env: rest[words:]}, f[0], limit}, true
}

// detach returns once the command has started.
func (t *Task) detach(c *operation.Call) error {
	cmd, err := t.prepare(c, c.Argv)
	if err != nil {
		return err
	}
	cmd.SharesTerminal = false
	j := job{cmd, t.locate(c.Detach), c.Patience(0)}
	if err := j.createFiles(c); err != nil {
		return operation.About(c.Detach, err)
	}
	defer os.Remove(j.Files + ".in")
	supervisor, stdin, err := command{Program: ownProgram(t.host.Program), Argv: []string{"wasible", superviseArg}, Env: os.Environ()}.startOnPipes(true)
	if err != nil {
		return err
	}
	defer closeAll(supervisor.outputs...)
	_, _ = stdin.WriteString(j.encode()) // a supervisor that has died does not answer either
	closeAll(stdin)
	switch answer, _ := io.ReadAll(supervisor.outputs[0]); {
	case bytes.Equal(answer, started):
		return nil
	case len(answer) == 0:
		return errors.New("the job's supervisor has not started")
	default:
		return operation.Failf(protocol.Failed, "%s", answer)
	}
}

var started = []byte("started")

func (j job) createFiles(c *operation.Call) error {
	_ = os.Remove(j.Files + ".rc")
	for _, suffix := range []string{".out", ".err", ".in"} {
		_ = os.Remove(j.Files + suffix)
		file, err := create(j.Files + suffix)
		if err == nil && suffix == ".in" {
			err = c.CopyContent(file)
		}
		if err != nil {
			closeAll(file)
			return err
		} else if err := file.Close(); err != nil {
			return err
		}
	}
	return nil
}

func supervise() (status int) {
	text, _ := io.ReadAll(os.Stdin)
	j, isWhole := decodeJob(string(text))
	if !isWhole {
		return 1
	}
	p, err := j.start()
	if err != nil {
		_, _ = os.Stdout.WriteString(err.Error())
		return 1
	}
	_, _ = os.Stdout.Write(started)
	closeAll(os.Stdout)
	var overdue <-chan time.Time
	if j.Limit > 0 {
		overdue = time.After(j.Limit)
	}
	outcome := "timeout"
	select {
	case <-p.exited:
		outcome = strconv.Itoa(p.status)
	case <-overdue:
		p.stop()
	}
	if os.WriteFile(j.Files+".late", []byte(outcome+"\n"), 0o600) != nil || os.Rename(j.Files+".late", j.Files+".rc") != nil {
		return 1
	}
	return 0
}

func (j job) start() (*process, error) {
	stdin, inErr := os.Open(j.Files + ".in")
	stdout, outErr := os.OpenFile(j.Files+".out", os.O_WRONLY|os.O_APPEND, 0)
	stderr, errErr := os.OpenFile(j.Files+".err", os.O_WRONLY|os.O_APPEND, 0)
	defer closeAll(stdin, stdout, stderr)
	if err := errors.Join(inErr, outErr, errErr); err != nil {
		return nil, err
	}
	return j.Command.start(stdin, stdout, stderr)
}
