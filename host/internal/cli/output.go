package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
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
	wants event.Wants
	files []outputFile
	err   error // in the settings

	// The playbook command sets these for announce.
	playbooks []string
	resumed   string
}

// Wants tells the engine what the formats need.
func (o *output) Wants() event.Wants { return o.wants }

// fileFormat says, when it is closed, whether all could be written.
type fileFormat interface {
	event.Sink
	io.Closer
}

type outputFile struct {
	name    string // of its flag or callback
	closers []io.Closer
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
	return o
}

func (o *output) add(name string, format fileFormat, more ...io.Closer) {
	o.Others = append(o.Others, format)
	o.files = append(o.files, outputFile{name, append([]io.Closer{format}, more...)})
}

// open adds the formats that the flags ask for, so that a bad path fails before anything runs.
func (o *output) open(f outputFlags, verbosity int) error {
	if o.wants.Output = f.live; o.err != nil {
		return o.err
	}
	if f.events != "" && config.AbsPath(f.events) == config.AbsPath(f.page) {
		return usagef("--events and --report name the same file")
	}
	for _, wanted := range []struct {
		flag, path string
		format     func(io.Writer) fileFormat
	}{
		{"--events", f.events, func(w io.Writer) fileFormat { return report.NewEvents(w, verbosity) }},
		{"--report", f.page, func(w io.Writer) fileFormat { return htmlreport.New(w) }},
	} {
		if wanted.path == "" {
			continue
		}
		file, err := createPrivate(config.AbsPath(wanted.path))
		if err != nil {
			return diag.Optionsf("%s: %w", wanted.flag, err)
		}
		o.add(wanted.flag, wanted.format(file), file)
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

// finish ends every format, however the run has ended, and returns what could not be written.
func (o *output) finish(end event.End) (failures []error) {
	if o == nil {
		return nil
	}
	o.Emit(end)
	for _, file := range o.files {
		var err error
		for _, closer := range file.closers {
			err = errors.Join(err, closer.Close())
		}
		if err != nil {
			failures = append(failures, fmt.Errorf("the output of %s is incomplete: %w", file.name, err))
		}
	}
	return failures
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
	if text = a.secrets.Text(text); isTerminal(w) {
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
