package program

import (
	"errors"
	"strings"

	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
)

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
	results, _ := Do(t, b.ops...)
	for i, answer := range b.answers {
		answer.Result = results[i]
	}
	*b = Batch{}
}

// Ask runs one operation.
func Ask(t *plugin.Task, op protocol.Op) *Answer {
	var batch Batch
	answer := batch.Add(op)
	batch.Send(t)
	return answer
}

// Missing reports that there is no such program or file.
func (a *Answer) Missing() bool { return a.Error != nil && a.Error.Code == protocol.NotFound }

// Output returns a command's output, whatever its status.
func (a *Answer) Output() (Output, error) {
	if a.Missing() && a.op.Dir == "" {
		return Output{}, Missing(a.op.Argv[0])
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
