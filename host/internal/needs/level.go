package needs

import (
	"slices"

	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// Level says how much a grant gives away. Each takes in those before it.
type Level int

// All levels between Nothing and Top are narrow.
const (
	Nothing Level = iota
	Reads
	Changes
	Connects
	Top
)

func (l Level) String() string {
	return [...]string{
		Nothing:  "nothing",
		Reads:    "narrow, reads only what is listed",
		Changes:  "narrow, reads and changes only what is listed",
		Connects: "narrow, and can send what it sees to the addresses listed",
		Top:      "[!] all that the task's user has",
	}[l]
}

// IsTop reports whether a grant must be taken for all that the task's user has.
func IsTop(grant protocol.Needs) bool { return Split(grant).Level() == Top }

// Level is that of the widest item.
func (l List) Level() Level {
	level := Nothing
	for _, item := range l {
		if l.risk(item) != "" {
			return Top
		}
		level = max(level, rules[item.Need].level)
	}
	return level
}

const (
	isRoot    = "amounts to root: "
	mayBeRoot = "may amount to root: "
)

// A rule gives a need its level, unless risk has a reason why a scope cannot be shown to be narrow.
type rule struct {
	level Level
	risk  func(scope string) string
}

func always(risk string) func(string) string { return func(string) string { return risk } }

var rules = map[string]rule{
	"read":      {Reads, readRisk},
	"write":     {Changes, writeRisk},
	"links":     {Changes, nil},
	"owners":    {Changes, nil},
	"setuid":    {Top, always(isRoot + "a setuid program")},
	"exec":      {Reads, nil}, // the kernel holds a command to the rest of the grant
	"shell":     {Top, always(isRoot + "a shell")},
	"env":       {Reads, environmentRisk},
	"connect":   {Connects, addressRisk},
	"reconnect": {Changes, nil},
	"source":    {Reads, nil},
	"render":    {Reads, nil},
	"save":      {Changes, nil},
	"vars":      {Reads, variableRisk},
	"hostvars":  {Reads, variableRisk},
	"facts":     {Changes, factRisk},
	"handover":  {Top, always(mayBeRoot + "it gets that module's needs")},
	"filters":   {Reads, nil}, // the callee is held to this grant too
	"lookups":   {Top, always("may amount to your own account: it gets all that the lookup can do")},

	"controller.stat":    {Reads, nil},
	"controller.read":    {Reads, readRisk},
	"controller.env":     {Reads, environmentRisk},
	"controller.connect": {Connects, addressRisk},
	"controller.exec":    {Top, always("amounts to your own account")},

	"controller.write":    {Top, always("may amount to your own account")},
	"controller.temp":     {Reads, nil},
	"controller.settings": {Reads, settingRisk},
	"controller.show":     {Reads, nil},
}

// risk says why an item puts the list at the top level, or is empty. Some items do so only beside others.
func (l List) risk(i Item) string {
	rule, known := rules[i.Need]
	scope := value.Str(i.scope)
	switch {
	case !known:
		return mayBeRoot + "wasible has no rule for it"
	case i.Need == "exec":
		command, _ := i.command()
		return commandRisk(command.Argv)
	case i.Need == "save" && l.Has("render"):
		return "may amount to your own account: it could render a template that it has saved"
	case i.Need == "env" && steersCommands(scope) && slices.ContainsFunc([]string{"exec", "write"}, l.Has): // a write may run the task's validate
		return mayBeRoot + "setting it may change what a command runs"
	case rule.risk == nil:
		return ""
	}
	return rule.risk(scope)
}
