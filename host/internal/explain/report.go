package explain

import (
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

// Query asks where a variable gets its value on a host.
type Query struct {
	Expression, Host string
	Plays            []*playbook.Play
	// ExtraVars are the parts of Options.ExtraVars, first to last.
	ExtraVars []*value.Dict
}

// InPlay is what one play makes of a variable.
type InPlay struct {
	Name string
	Pos  value.Pos
	// Targeted says that the play's hosts include the host. If not, nothing else is filled in.
	Targeted bool
	// MayJoin says that an earlier task can put the host into groups that are not known yet.
	MayJoin     bool
	Definitions []*Definition // the highest first
	// Outcomes start with that of a task in the play itself, which has no Tasks listed.
	Outcomes []*Outcome
	Notes    []string
}

// Definition is one place that gives a variable a value.
type Definition struct {
	Level   Level
	Pos     value.Pos
	Written Value
	// AtRunTime says what has to run before the definition exists, if anything.
	AtRunTime string
	// Outranks says that, once it exists, it beats what the play's own tasks have seen.
	Outranks bool
	// OnceSet is the variable's value from then on, if that is known before a run.
	OnceSet *Value
}

// Value is a value, or else the reason why there is none.
type Value struct {
	Value   value.Value
	Problem string
	Secret  bool
}

// Outcome is the value that some tasks see.
type Outcome struct {
	Winner   *Definition // nil if it is undefined there
	Merged   []*Definition
	Rendered Value
	Tasks    []*playbook.Task
	// Caveats name what went into the value and can be different in a run.
	Caveats []string

	uses []string
}
