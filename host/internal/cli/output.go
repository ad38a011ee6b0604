package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"sync"
	"syscall"

	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/wasible/wasible/host/internal/config"
	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/host/internal/htmlreport"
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

// output is the sink of a run: every format, behind the one that redacts.
type output struct {
	redact.Sink
	wants  event.Wants
	files  []outputFile
	events *eventsFile
	err    error // in the settings

	// The playbook command sets these for announce.
	playbooks []string
	resumed   string

	mu       sync.Mutex // a signal may finish the output in the middle of the run
	finished bool
}

// Emit implements event.Sink.
func (o *output) Emit(e event.Event) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.finished {
		o.Sink.Emit(e)
	}
}

// fileFormat says, when it is closed, whether all could be written.
type fileFormat interface {
	event.Sink
	io.Closer
}

type outputFile struct {
	name    string // of its flag or callback
	closers []io.Closer
	err     error // from closing
}

// eventsFile holds the End event back until the exit status is final: another output may yet turn out incomplete.
type eventsFile struct {
	format *report.Events
	file   io.Closer
	end    event.End
}

func (f *eventsFile) Emit(e event.Event) {
	if end, isEnd := e.(event.End); isEnd {
		f.end = end
	} else {
		f.format.Emit(e)
	}
}

func (f *eventsFile) close(status int) error {
	f.end.Status = status
	f.format.Emit(f.end)
	return errors.Join(f.format.Close(), f.file.Close())
}

// sinks hands each event to several, in order.
type sinks []event.Sink

func (all sinks) Emit(e event.Event) {
	for _, sink := range all {
		sink.Emit(e)
	}
}

// newOutput prints a format on standard output, and once more in the log. Main finishes it.
func (a *app) newOutput(format func(report.Options) event.Sink) *output {
	// As in Ansible, a run outlives the reader of its output. Ignoring the signal would pass on to commands.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	o := &output{Sink: redact.Sink{Secrets: &a.secrets}}
	if isTerminal(a.stdout) && os.Getenv("TERM") != "dumb" {
		a.progress = report.NewProgress(a.stdout, a.columns)
		o.Others = append(o.Others, a.progress)
	}
	options := a.reportOptions()
	o.Screen = format(options)
	if a.log != nil {
		log := report.Stream{Writer: a.log}
		options.Out, options.Err, options.Width = log, log, 0
		o.Others = append(o.Others, format(options))
	}
	a.output = o
	a.watchSignals()
	return o
}

func (o *output) add(name string, format fileFormat, more ...io.Closer) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.Others = append(o.Others, format)
	o.files = append(o.files, outputFile{name: name, closers: append([]io.Closer{format}, more...)})
}

// addForPrograms adds a format that is shown the vaulted values that are no passwords.
func (o *output) addForPrograms(name string, format fileFormat) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.Programs = append(o.Programs, format)
	o.files = append(o.files, outputFile{name: name, closers: []io.Closer{format}})
}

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
		o.Others = append(o.Others, o.events)
		o.mu.Unlock()
	}
	if f.page != "" {
		file, err := createPrivate(config.AbsPath(f.page))
		if err != nil {
			return diag.Optionsf("--report: %w", err)
		}
		o.add("--report", htmlreport.New(file), file)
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

// finish ends every format, closes all files but that of the events, and returns them. The caller holds o.mu.
func (o *output) finish(end event.End) []outputFile {
	if o == nil {
		return nil
	}
	o.finished = true
	o.Sink.Emit(end)
	for i := range o.files {
		file := &o.files[i]
		for _, closer := range file.closers {
			file.err = errors.Join(file.err, closer.Close())
		}
	}
	return o.files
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

// printable makes text fit for w: without secrets and, on a terminal, without control characters.
func (a *app) printable(w io.Writer, text string) string {
	text = a.secrets.Text(text)
	if isTerminal(w) {
		return report.Harmless(text)
	}
	return text
}

// complain prints a line on standard error and in the log.
func (a *app) complain(text string) {
	fmt.Fprintln(a.progress.Above(a.stderr), a.printable(a.stderr, text))
	if a.log != nil {
		fmt.Fprint(a.log, a.secrets.Text(text))
	}
}
