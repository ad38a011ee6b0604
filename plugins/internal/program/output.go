package program

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/wasible/wasible/internal/shlex"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/value"
)

// Output is what a command gave.
type Output struct {
	RC             int
	Stdout, Stderr string
}

// Report makes the output the task's stdout and stderr.
func (o Output) Report(t *plugin.Task) {
	t.Set("stdout", o.Stdout)
	t.Set("stderr", o.Stderr)
}

// Fail reports the output and status, and returns message as an error.
func (o Output) Fail(t *plugin.Task, message string) error {
	o.Report(t)
	t.Set("rc", o.RC)
	return errors.New(message)
}

// Failure is Fail in the command's own words, with its command line in the result.
func (o Output) Failure(t *plugin.Task, argv []string) error {
	t.Set("changed", false)
	t.Set("cmd", shlex.Join(argv))
	return o.Fail(t, strings.TrimRight(o.Stderr, " \t\r\n"))
}

// Timing gives the start, end and delta that a command's result has.
func Timing(start, end time.Time) *value.Dict {
	const layout = "2006-01-02 15:04:05.000000"
	d := max(end.Sub(start), 0)
	delta := fmt.Sprintf("%d:%02d:%02d.%06d", int64(d/time.Hour), int64(d/time.Minute%60), int64(d/time.Second%60), d.Microseconds()%1e6)
	return value.NewDict("start", start.UTC().Format(layout), "end", end.UTC().Format(layout), "delta", delta)
}
