package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/wasible/wasible/host/internal/config"
	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/host/internal/htmlreport"
	"github.com/wasible/wasible/host/internal/python/callbacks"
	"github.com/wasible/wasible/host/internal/redact"
	"github.com/wasible/wasible/host/internal/report"
	"github.com/wasible/wasible/internal/diag"
)

// outputFlags ask for output beside Ansible's.
type outputFlags struct {
	live         bool
	events, page string
}

func (f *outputFlags) addTo(flags *pflag.FlagSet) {
	flags.BoolVar(&f.live, "live", false, "show what commands print while they run")
	flags.StringVar(&f.events, "events", "", "write a JSON line to `FILE` for each event")
	flags.StringVar(&f.page, "report", "", "write the run to `FILE` as one HTML page")
	yieldPrefixes(flags, "live", "events", "report")
}

// output is the sink of a run. It masks each event, and puts it in a queue for each format,
// so that a reader who has stalled holds up neither the run nor the other formats.
type output struct {
	redact.Sink
	wants    event.Wants
	stopping context.Context // ends with the first signal
	// screen is the queue for standard output and standard error together, which keeps them in order.
	screen *event.Queue
	log    *event.Queue // nil without a log
	files  []outputFile
	events *eventsFile
	err    error // in the settings

	named  callbacks.Names
	python atomic.Pointer[callbacks.Running] // once the plays have started, if there are any

	// The playbook command sets these for announce.
	playbooks []string
	resumed   string

	mu       sync.Mutex // a signal may finish the output in the middle of the run
	finished bool
	status   int // once it is finished
}

// Emit implements event.Sink.
func (o *output) Emit(e event.Event) {
	o.mu.Lock()
	if !o.finished {
		o.Sink.Emit(e)
	}
	o.mu.Unlock()
	if _, starts := e.(event.PlayStart); starts && o.python.Load() != nil {
		o.catchUp()
	}
}

// fileFormat says, when it is closed, whether all could be written.
type fileFormat interface {
	event.Format
	io.Closer
}

type outputFile struct {
	name    string // of its flag or callback
	closers []io.Closer
}

// eventsFile holds the End event back until the exit status is final: another output may yet turn out incomplete.
type eventsFile struct {
	queue   *event.Queue
	format  *report.Events
	file    io.Closer
	end     event.End
	endedAt time.Time
}

func (f *eventsFile) Show(e event.Event, at time.Time) {
	if end, isEnd := e.(event.End); isEnd {
		f.end, f.endedAt = end, at
	} else {
		f.format.Show(e, at)
	}
}

func (f *eventsFile) close(status int) error {
	err := f.queue.Close()
	f.end.Status = status
	f.format.Show(f.end, f.endedAt)
	return errors.Join(err, f.format.Close(), f.file.Close())
}

// newOutput prints a format on standard output, and once more in the log. Main finishes it.
func (a *app) newOutput(format func(report.Options) event.Format) *output {
	// As in Ansible, a run outlives the reader of its output. Ignoring the signal would pass on to commands.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	var screen event.Formats
	if isTerminal(a.stdout) && os.Getenv("TERM") != "dumb" {
		a.progress = report.NewProgress(a.stdout, a.columns)
		screen = append(screen, a.progress)
	}
	options := a.reportOptions()
	stopping, stop := context.WithCancel(context.Background())
	o := &output{stopping: stopping}
	o.screen = event.NewQueue(stopping, replaceable{append(screen, format(options)), o})
	o.Secrets, o.Screen = &a.secrets, o.screen
	if a.log != nil {
		o.log = event.NewQueue(stopping, a.log.Format(func(log report.Stream) event.Format {
			options.Out, options.Err, options.Width = log, log, 0
			return format(options)
		}))
		o.Others = append(o.Others, o.log)
	}
	a.output = o
	a.watchSignals(stop)
	return o
}

// add gives a format its queue among some readers: o.Others, or o.Programs. It is closed before the closers in more.
func (o *output) add(readers *[]event.Sink, name string, format fileFormat, more ...io.Closer) {
	o.mu.Lock()
	defer o.mu.Unlock()
	queue := event.NewQueue(o.stopping, format)
	*readers = append(*readers, queue)
	o.files = append(o.files, outputFile{name, append([]io.Closer{queue, format}, more...)})
}

// addForPrograms adds a format that is shown the vaulted values that are no passwords.
func (o *output) addForPrograms(name string, format fileFormat) { o.add(&o.Programs, name, format) }

// open adds the formats that the flags ask for, so that a bad path fails before anything runs.
func (o *output) open(f outputFlags, verbosity int) error {
	o.wants.Output = f.live
	if o.err != nil {
		return o.err
	}
	if f.events != "" && config.AbsPath(f.events) == config.AbsPath(f.page) {
		return usagef("--events and --report name the same file")
	}
	if f.events != "" {
		file, err := createPrivate(config.AbsPath(f.events))
		if err != nil {
			return diag.Optionsf("--events: %w", err)
		}
		o.mu.Lock()
		o.events = &eventsFile{format: report.NewEvents(file, verbosity), file: file}
		o.events.queue = event.NewQueue(o.stopping, o.events)
		o.Others = append(o.Others, o.events.queue)
		o.mu.Unlock()
	}
	if f.page != "" {
		file, err := createPrivate(config.AbsPath(f.page))
		if err != nil {
			return diag.Optionsf("--report: %w", err)
		}
		o.add(&o.Others, "--report", htmlreport.New(file), file)
	}
	return nil
}

// createPrivate empties a file and closes it to other users. A pipe or a device is only opened.
func createPrivate(path string) (*os.File, error) {
	if slices.Contains([]string{".yml", ".yaml"}, filepath.Ext(path)) { // the flag's value was forgotten
		return nil, fmt.Errorf("%s looks like a playbook, which would be overwritten", path)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return nil, err
	}
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() && info.Mode().Perm()&0o077 != 0 {
		_ = file.Chmod(0o600) // not every file system has modes
	}
	return file, nil
}

// columns is the width of the terminal on standard output. A pipe, or a terminal that does not say, has 80.
func (a *app) columns() int {
	if out, ok := a.stdout.(*os.File); ok {
		if width, _, _ := term.GetSize(int(out.Fd())); width > 0 {
			return width
		}
	}
	return 80
}

// printable returns text without secrets and control characters.
func (a *app) printable(text string) string { return report.Harmless(a.secrets.Text(text)) }

// queuedStderr is standard error for whole lines. They come after the events so far, and the writer does not wait for them.
func (a *app) queuedStderr() io.Writer {
	stderr := a.progress.Above(a.stderr)
	if a.output == nil {
		return stderr
	}
	return a.output.screen.Writer(stderr)
}

// takeScreen prints what is queued, and keeps later events and the progress line away until release is called.
func (a *app) takeScreen() (release func()) {
	if a.output == nil {
		return func() {}
	}
	releaseQueue := a.output.screen.Hold()
	resumeProgress := a.progress.Suspend()
	return func() {
		resumeProgress()
		releaseQueue()
	}
}

// complain prints a line on standard error and in the log.
func (a *app) complain(text string) {
	fmt.Fprintln(a.queuedStderr(), a.printable(text))
	a.writeLog(text)
}

func (a *app) writeLog(text string) {
	if a.log == nil {
		return
	}
	var log io.Writer = a.log
	if a.output != nil {
		log = a.output.log.Writer(log)
	}
	_, _ = log.Write(a.log.Entry(a.printable(text), time.Now())) // Close reports a failure
}
