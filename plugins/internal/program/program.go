// Package program is how a built-in module runs a target's programs.
//
// Query and Change build a command whose output can be parsed; Verbatim builds
// one that is the user's own. Do runs them, and holds the rule for the sbin
// folders. Batch, Ask, Run, Must and Apply are ways to call it.
package program

import (
	"errors"
	"slices"
	"strings"

	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
)

// Verbatim is a command that keeps the user's locale, as it runs the user's code or starts a daemon.
func Verbatim(argv ...string) protocol.Op { return protocol.Op{Op: protocol.OpExec, Argv: argv} }

// Change is a command that may change the host. It speaks English, and takes file names as UTF-8.
func Change(argv ...string) protocol.Op {
	op := Verbatim(argv...)
	op.Env = map[string]string{"LC_ALL": "C.UTF-8", "LANGUAGE": "C"}
	return op
}

// Query is Change for a command that changes nothing.
func Query(argv ...string) protocol.Op { return AsQuery(Change(argv...)) }

// Command is a Query or a Change.
func Command(query bool, argv ...string) protocol.Op {
	op := Change(argv...)
	op.Query = query
	return op
}

// AsQuery declares that a command changes nothing.
func AsQuery(op protocol.Op) protocol.Op {
	op.Query = true
	return op
}

// InFolder makes a command start in dir, unless that is empty.
func InFolder(dir string, op protocol.Op) protocol.Op {
	op.Dir = dir
	return op
}

// WithInput gives a command its standard input.
func WithInput(op protocol.Op, input string) protocol.Op {
	op.Data = []byte(input)
	return op
}

// Which looks for a program.
func Which(name string) protocol.Op { return protocol.Op{Op: protocol.OpWhich, Name: name} }

// Stat describes a file, following links.
func Stat(path string) protocol.Op { return protocol.Op{Op: protocol.OpStat, Path: path, Follow: true} }

// Read reads a file.
func Read(path string) protocol.Op { return protocol.Op{Op: protocol.OpRead, Path: path} }

// Host runs operations. A *plugin.Task is one.
type Host interface {
	Do(ops ...protocol.Op) ([]protocol.Result, error)
}

// Do is the host's Do, except that a program which is not on PATH is looked
// for in the sbin folders, which an ordinary user's PATH lacks.
func Do(host Host, ops ...protocol.Op) ([]protocol.Result, error) {
	results, _ := host.Do(ops...)
	if retries, places := foundInSbin(host, ops, results); len(retries) > 0 {
		again, _ := Do(host, retries...)
		for i, place := range places {
			results[place] = again[i]
		}
	}
	for _, result := range results {
		if result.Error != nil {
			return results, result.Error
		}
	}
	return results, nil
}

// foundInSbin returns the operations that are worth another try, and their places in ops.
func foundInSbin(host Host, ops []protocol.Op, results []protocol.Result) (retries []protocol.Op, places []int) {
	var searches []protocol.Op
	for i, op := range ops {
		if notOnPath(op, results[i]) {
			searches = append(searches, Which(op.Argv[0]))
		}
	}
	if len(searches) == 0 {
		return nil, nil
	}
	found, _ := host.Do(searches...)
	resumed := false // the change that had stopped the batch is among the retries
	for i, op := range ops {
		if notOnPath(op, results[i]) {
			path := found[0].Path
			found = found[1:]
			if path == "" {
				continue
			}
			op.Argv = slices.Concat([]string{path}, op.Argv[1:])
			resumed = resumed || !op.Query
		} else if !resumed {
			continue
		}
		retries, places = append(retries, op), append(places, i)
	}
	return retries, places
}

func notOnPath(op protocol.Op, result protocol.Result) bool {
	return op.Op == protocol.OpExec && !op.Controller && !strings.Contains(op.Argv[0], "/") &&
		result.Error != nil && result.Error.Code == protocol.NotFound
}

// Missing is the error for a program that a module cannot do without.
func Missing(name string) error {
	return errors.New(`Failed to find required executable "` + name + `" in paths: PATH and the sbin folders`)
}

// Run runs one command. A status other than 0 is no error.
func Run(t *plugin.Task, op protocol.Op) (Output, error) { return Ask(t, op).Output() }

// Must is Run for a command that has to succeed. It returns the standard output.
func Must(t *plugin.Task, op protocol.Op) (string, error) {
	out, err := Run(t, op)
	if err == nil && out.RC != 0 {
		err = out.Failure(t, op.Argv)
	}
	return out.Stdout, err
}

// Apply marks the task as changed and, unless in check mode, runs a command that has to succeed.
func Apply(t *plugin.Task, argv ...string) error {
	t.Changed()
	if t.Check {
		return nil
	}
	_, err := Must(t, Change(argv...))
	return err
}
