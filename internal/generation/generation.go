// Package generation knows which ansible-core wasible behaves as, and all that differs between the two that it can be.
// Other packages ask for a rule by its name, and never compare versions.
package generation

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
)

// The releases that results are held against.
const (
	Older  = "2.17.6"
	Newest = "2.20.3"
)

// Generation is a version of ansible-core. The zero value has the older rules.
type Generation struct {
	Version string
	Why     string // completes "because ..."
	Rules
}

// Rules are what ansible-core 2.19 changed. Each is false or empty before that.
type Rules struct {
	// KeepsTypes: a template of one piece gives that value, text is never read as a literal, and a result is never rendered again.
	KeepsTypes bool
	// LazyContainers: a member of a variable is rendered when it is used, also through hostvars and vars.
	LazyContainers bool
	// PassesUndefined: a filter, test or call that meets an undefined value gives it back, for default to catch. One that is left is always an error.
	PassesUndefined bool
	// OmitIsNoText: omit leaves lists and printed text too.
	OmitIsNoText bool
	// BooleanConditions: a condition is one expression that gives a boolean.
	BooleanConditions bool
	// ErrorsInPlace: a task's name and debug's var show an error where the value would be.
	ErrorsInPlace bool
	// LoopsGoOn: an error in one item fails only that item.
	LoopsGoOn bool
	// PlainVariableNames: the name of a variable is ASCII, and may be one of Python's keywords but not one of Jinja's constants.
	PlainVariableNames bool
	// TypedResults: a failure has an exception, and a job's started and finished are booleans.
	TypedResults bool
	// BriefDebug: debug shows neither a loop's own variables nor, when the loop has failed, its items again.
	BriefDebug bool
	// ReadsINI: a folder of inventories includes its .ini files.
	ReadsINI bool
	// PlainTerms: a lookup takes its terms as they are. A dict is one term, text is its letters, and only with_first_found searches a subfolder.
	PlainTerms bool
	// RescuesHandlers: a handler's failure that a block rescues does not count as a failure too.
	RescuesHandlers bool
	// VaultsTravel: an inline vault that variables only pass on stays encrypted in YAML.
	VaultsTravel bool
	// HiddenItem is the label of a no_log item, if it is not None.
	HiddenItem string
	// NoneIsEmptyTo lists the built-in filters that take None for empty text.
	NoneIsEmptyTo []string
}

var today = Rules{
	KeepsTypes: true, LazyContainers: true, PassesUndefined: true, OmitIsNoText: true, BooleanConditions: true, ErrorsInPlace: true,
	LoopsGoOn: true, PlainVariableNames: true, TypedResults: true, BriefDebug: true, PlainTerms: true, RescuesHandlers: true, VaultsTravel: true, ReadsINI: true,
	HiddenItem:    "(censored due to no_log)",
	NoneIsEmptyTo: []string{"bool", "from_yaml_all"},
}

var numbers = regexp.MustCompile(`^(\d{1,4})\.(\d{1,4})(\.\d+\S*)?$`)

// Of takes a version such as 2.17.6 or 2.20.
func Of(version, why string) (Generation, error) {
	parts := numbers.FindStringSubmatch(version)
	if parts == nil {
		return Generation{}, fmt.Errorf("%q is not a version of ansible-core, such as 2.17 or 2.20.3", version)
	}
	major, _ := strconv.Atoi(parts[1])
	minor, _ := strconv.Atoi(parts[2])
	if major != 2 {
		return Generation{}, fmt.Errorf("%s is not a version of ansible-core, which all start with 2; 'ansible --version' shows yours", version)
	}
	g := Generation{Version: version, Why: why}
	if parts[3] == "" {
		g.Version = cmp.Or(map[int]string{17: Older, 20: Newest}[minor], version+".0")
	}
	if minor >= 19 {
		g.Rules = today
	}
	return g, nil
}

// IsNewer reports whether it has the rules of 2.19 and later.
func (g Generation) IsNewer() bool { return g.KeepsTypes }

func (g Generation) String() string { return "ansible-core " + g.Version + ", because " + g.Why }

// Rejected is the error for something that only the older rules allow. Setting, if there is one, allows it alone.
func Rejected(what, setting string) error {
	if setting != "" {
		setting += ", or "
	}
	return fmt.Errorf("%s ansible-core allowed that before 2.19: set %sansible_version = 2.17 under [wasible] in ansible.cfg", what, setting)
}
