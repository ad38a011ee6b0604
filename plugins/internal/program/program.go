// Package program runs a target's programs for modules that read their output.
package program

import (
	"errors"
	"slices"
	"strings"

	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
)

// Query is a command that changes nothing, with untranslated output.
func Query(argv ...string) protocol.Op {
	op := Change(argv...)
	op.Query = true
	return op
}

// Change is a command that may change the host, with untranslated output.
func Change(argv ...string) protocol.Op {
	return protocol.Op{Op: protocol.OpExec, Argv: argv, Env: map[string]string{"LC_ALL": "C"}}
}

// Which looks for a program.
func Which(name string) protocol.Op { return protocol.Op{Op: protocol.OpWhich, Name: name} }

// Stat describes a file, following links.
func Stat(path string) protocol.Op { return protocol.Op{Op: protocol.OpStat, Path: path, Follow: true} }

// Read reads a file.
func Read(path string) protocol.Op { return protocol.Op{Op: protocol.OpRead, Path: path} }

// Output is what a command gave.
type Output struct {
	RC             int
	Stdout, Stderr string
}

// Batch gathers operations for one round trip.
type Batch struct {
	ops     []protocol.Op
	answers []*Answer
}

// Answer is filled in when its batch has been sent.
type Answer struct {
	protocol.Result
	op protocol.Op
}

// Add queues an operation.
func (b *Batch) Add(op protocol.Op) *Answer {
	answer := &Answer{op: op}
	b.ops, b.answers = append(b.ops, op), append(b.answers, answer)
	return answer
}

// Send runs the operations. Their errors are in the answers.
func (b *Batch) Send(t *plugin.Task) {
	if len(b.ops) == 0 {
		return
	}
	results, _ := t.Do(b.ops...)
	for i, answer := range b.answers {
		if answer.Result = results[i]; answer.Missing() && len(answer.op.Argv) > 0 {
			answer.retryInSbin(t)
		}
	}
	*b = Batch{}
}

// retryInSbin finds the programs that are not on an ordinary user's PATH.
func (a *Answer) retryInSbin(t *plugin.Task) {
	op := a.op
	if !slices.Contains([]string{"sysctl", "service", "update-rc.d", "chkconfig"}, op.Argv[0]) {
		return
	}
	if found, _ := t.One(Which(op.Argv[0])); found.Path != "" {
		op.Argv = append([]string{found.Path}, op.Argv[1:]...)
		a.Result, _ = t.One(op) // its error is in the result
	}
}

// Missing reports that there is no such program or file.
func (a *Answer) Missing() bool { return a.Error != nil && a.Error.Code == protocol.NotFound }

// Output returns a command's output, whatever its status.
func (a *Answer) Output() (Output, error) {
	if a.Missing() && a.op.Dir == "" {
		return Output{}, errors.New(`Failed to find required executable "` + a.op.Argv[0] + `"`)
	} else if a.Error != nil {
		return Output{}, a.Error
	}
	return Output{a.RC, string(a.Stdout), string(a.Stderr)}, nil
}

// Text returns what a command printed, and an error unless it succeeded.
func (a *Answer) Text() (string, error) {
	out, err := a.Output()
	if err == nil && out.RC != 0 {
		err = errors.New("'" + strings.Join(a.op.Argv, " ") + "' failed: " + strings.TrimSpace(out.Stderr))
	}
	return out.Stdout, err
}

// Content returns a file that was read. A missing one is empty.
func (a *Answer) Content() (string, error) {
	if a.Error != nil && !a.Missing() {
		return "", a.Error
	}
	return string(a.Data), nil
}

// Ask runs one operation.
func Ask(t *plugin.Task, op protocol.Op) *Answer {
	var batch Batch
	answer := batch.Add(op)
	batch.Send(t)
	return answer
}

// Run runs one command. A status other than 0 is no error.
func Run(t *plugin.Task, op protocol.Op) (Output, error) { return Ask(t, op).Output() }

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

// Flags returns, of alternating bool options and flags, the flags whose option is on.
func Flags(t *plugin.Task, pairs ...string) []string {
	var flags []string
	for i := 0; i+1 < len(pairs); i += 2 {
		if t.Bool(pairs[i]) {
			flags = append(flags, pairs[i+1])
		}
	}
	return flags
}

// Operands refuses names that a program would take for flags.
func Operands(names ...string) error {
	for _, name := range names {
		if strings.HasPrefix(name, "-") {
			return errors.New("'" + name + "' is not a valid name: it starts with a dash")
		}
	}
	return nil
}
