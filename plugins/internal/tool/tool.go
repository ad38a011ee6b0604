// Package tool runs the programs that a module drives, and words their failures as Ansible does.
package tool

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/wasible/wasible/internal/shlex"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// Missing is the error for a program that a module cannot do without.
func Missing(program string) error {
	return errors.New(`Failed to find required executable "` + program + `" in paths: PATH and the sbin folders`)
}

// Exec runs op. A program that is not on PATH is looked for in the sbin
// folders too. A status other than 0 is no error.
func Exec(t *plugin.Task, op protocol.Op) (protocol.Result, error) {
	op.Op = protocol.OpExec
	done, err := t.One(op)
	if plugin.Code(err) != protocol.NotFound || strings.Contains(op.Argv[0], "/") {
		return done, err
	}
	found, err := t.One(protocol.Op{Op: protocol.OpWhich, Name: op.Argv[0]})
	if err != nil {
		return done, err
	}
	if found.Path == "" {
		return done, Missing(op.Argv[0])
	}
	op.Argv = append([]string{found.Path}, op.Argv[1:]...)
	return t.One(op)
}

// Must is Exec for a command that has to succeed. It returns the standard output.
func Must(t *plugin.Task, op protocol.Op) (string, error) {
	done, err := Exec(t, op)
	if err == nil && done.RC != 0 {
		err = Failure(t, op.Argv, done)
	}
	return string(done.Stdout), err
}

// Failure puts a failed command in the task's result, and returns its complaint.
func Failure(t *plugin.Task, argv []string, done protocol.Result) error {
	t.Set("changed", false)
	t.Set("cmd", shlex.Join(argv))
	t.Set("rc", done.RC)
	t.Set("stdout", string(done.Stdout))
	t.Set("stderr", string(done.Stderr))
	return errors.New(strings.TrimRight(string(done.Stderr), " \t\r\n"))
}

// Query is Must for a command that changes nothing.
func Query(t *plugin.Task, argv ...string) (string, error) {
	return Must(t, protocol.Op{Argv: argv, Query: true})
}

// Change marks the task as changed and, unless in check mode, runs a command that has to succeed.
func Change(t *plugin.Task, argv ...string) error {
	if t.Changed(); t.Check {
		return nil
	}
	_, err := Must(t, protocol.Op{Argv: argv})
	return err
}

// Args builds a command line.
type Args []string

// When adds words if the condition holds.
func (a *Args) When(condition bool, words ...string) {
	if condition {
		*a = append(*a, words...)
	}
}

// Option passes a task's option on, if it has a value.
func (a *Args) Option(t *plugin.Task, flag, name string) { a.When(t.Has(name), flag, t.String(name)) }

// Timing gives the start, end and delta that a command's result has.
func Timing(start, end time.Time) *value.Dict {
	const layout = "2006-01-02 15:04:05.000000"
	d := max(end.Sub(start), 0)
	delta := fmt.Sprintf("%d:%02d:%02d.%06d", int64(d/time.Hour), int64(d/time.Minute%60), int64(d/time.Second%60), d.Microseconds()%1e6)
	return value.NewDict("start", start.UTC().Format(layout), "end", end.UTC().Format(layout), "delta", delta)
}
