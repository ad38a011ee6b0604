// Package prompt puts questions to the operator while a run goes on, one at a time.
// operator.go asks them, and vars.go words those of vars_prompt.
package prompt

import (
	"sync"

	"github.com/wasible/wasible/host/internal/event"
)

// Operator is whoever is at the terminal.
type Operator struct {
	// Terminal asks a question, and hides what is typed if secret is set. It is nil without a terminal.
	Terminal func(question string, secret bool) (string, error)
	Sink     event.Sink

	mu sync.Mutex
}

// HasTerminal reports whether anyone can answer.
func (o *Operator) HasTerminal() bool { return o.Terminal != nil }

// Engage keeps other questions back until release is called. It is for a conversation that does not use Ask.
func (o *Operator) Engage() (release func()) {
	o.mu.Lock()
	return o.mu.Unlock
}

// Ask returns "" when there is no terminal.
func (o *Operator) Ask(question string, secret bool) (string, error) {
	if !o.HasTerminal() {
		o.Sink.Emit(event.Warning{Message: "Not prompting as we are not in interactive mode"})
		return "", nil
	}
	defer o.Engage()()
	return o.Terminal(question, secret)
}
