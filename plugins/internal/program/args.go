package program

import (
	"errors"
	"strings"

	"github.com/wasible/wasible/sdk/go/plugin"
)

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
