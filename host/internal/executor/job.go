package executor

import (
	"cmp"
	"errors"
	"io"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/wasible/wasible/host/internal/executor/confine"
	"github.com/wasible/wasible/host/internal/executor/place"
	"github.com/wasible/wasible/host/internal/fence"
	"github.com/wasible/wasible/host/internal/fields"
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
	command command
	files   string // what the names of its files start with
	isHeld  bool   // no link may lead to them
	limit   time.Duration
}

func (j *job) fields(c *fields.Codec) {
	for _, text := range []*string{&j.files, &j.command.Program, &j.command.Dir} {
		fields.Text(c, text)
	}
	fields.Flag(c, &j.isHeld)
	fields.Number(c, &j.limit)
	fields.List(c, &j.command.Argv, fields.Text)
	fields.List(c, &j.command.Env, fields.Text)
	fields.Optional(c, &j.command.Terms, (*confine.Terms).Fields)
}

// jobFiles are those beside one place.
type jobFiles struct{ place.Place }

func (j *job) open() (f jobFiles, err error) {
	if f.Place = place.Named(j.files); j.isHeld {
		f.Place, err = place.Hold(j.files)
	}
	return f, err
}

func (f jobFiles) at(suffix string) place.Place { return f.Beside(f.Base() + suffix) }

// write makes a file anew, so that it is no link to another.
func (f jobFiles) write(suffix string, fill func(io.Writer) error) error {
	_ = f.at(suffix).Unlink()
	file, err := f.at(suffix).Create()
	if err != nil {
		return err
	}
	return errors.Join(fill(file), file.Close())
}

// detach returns once the command has started.
func (t *Task) detach(c *operation.Call, cmd command) error {
	j := job{command: cmd, files: t.locate(c.Detach), limit: c.Patience(0)}
	if t.guard != nil && !c.Confinement.Has(fence.GoesAnywhere) {
		p, err := t.find(c.Detach, fence.Writing)
		if p.Close(); err != nil {
			return operation.About(c.Detach, err)
		}
		j.files, j.isHeld = p.Path, p.IsHeld()
		// The files beside it have names of our choosing.
		if how := fence.Writing | fence.WholeTree; j.isHeld && !t.guard.Allows(place.FolderOf(j.files), how) {
			return cmp.Or(t.guard.WhyShut(place.FolderOf(j.files), how), fence.Outside(place.FolderOf(j.files), how))
		}
	}
	files, err := j.open()
	if err != nil {
		return operation.About(c.Detach, err)
	}
	defer files.Close()
	_ = files.at(".rc").Unlink()
	empty := func(io.Writer) error { return nil }
	defer func() { _ = files.at(".in").Unlink() }()
	if err := errors.Join(files.write(".out", empty), files.write(".err", empty), files.write(".in", c.CopyContent)); err != nil {
		return operation.About(c.Detach, err)
	}
	return j.handTo(ownProgram(t.host.Program))
}

// starting is what a supervisor says first. A failure's code and message may follow. If nothing
// does, the command may have run, even if the supervisor has been killed.
const starting = "starting "

func (j *job) handTo(program string) error {
	supervisor, stdin, err := command{Program: program, Argv: []string{"wasible", superviseArg}, Env: os.Environ()}.startOnPipes(true)
	if err != nil {
		return err
	}
	defer closeAll(supervisor.outputs...)
	_, _ = stdin.Write(fields.Write(j.fields)) // a supervisor that has died does not answer either
	closeAll(stdin)
	answer, _ := io.ReadAll(supervisor.outputs[0])
	failure, hasBegun := strings.CutPrefix(string(answer), starting)
	if !hasBegun {
		return errors.New("the job's supervisor has not started")
	} else if code, message, hasFailed := strings.Cut(failure, " "); hasFailed {
		return &protocol.Error{Code: code, Message: message}
	}
	return nil
}

func supervise() (status int) {
	var j job
	if text, _ := io.ReadAll(os.Stdin); !fields.Read(text, j.fields) {
		return 1
	}
	_, _ = os.Stdout.WriteString(starting)
	var p *process
	var printed *output
	files, err := j.open()
	if err == nil {
		p, printed, err = j.start(files)
	}
	if err != nil {
		failure := operation.Worded(err)
		_, _ = os.Stdout.WriteString(failure.Code + " " + failure.Message)
		return 1
	}
	closeAll(os.Stdout)
	var overdue <-chan time.Time
	if j.limit > 0 {
		overdue = time.After(j.limit)
	}
	outcome := "timeout"
	select {
	case <-printed.ended:
		outcome = strconv.Itoa(p.status)
	case <-overdue:
		if !p.stop() {
			defer func() { <-printed.ended }() // it would die of a pipe that no one reads
		} else {
			printed.end()
		}
	}
	p.release()
	err = files.write(".late", func(w io.Writer) error {
		_, err := io.WriteString(w, outcome+"\n")
		return err
	})
	if err != nil || files.at(".late").Rename(files.at(".rc")) != nil {
		return 1
	}
	return 0
}

// start gives the command pipes, since it could truncate a file by opening /dev/stdout.
func (j *job) start(files jobFiles) (*process, *output, error) {
	input, inErr := files.at(".in").Open(unix.O_RDONLY, 0)
	stdout, outErr := files.at(".out").Open(unix.O_WRONLY|unix.O_APPEND, 0)
	stderr, errErr := files.at(".err").Open(unix.O_WRONLY|unix.O_APPEND, 0)
	if err := errors.Join(inErr, outErr, errErr); err != nil {
		return nil, nil, err
	}
	p, stdin, err := j.command.startOnPipes(true)
	if err != nil {
		return nil, nil, err
	}
	go func() { _ = feed(stdin, func() (io.ReadCloser, error) { return input, nil }) }()
	return p, follow(p, func(error) { closeAll(p.outputs...) }, stdout, stderr), nil // a full disk breaks its pipes
}
