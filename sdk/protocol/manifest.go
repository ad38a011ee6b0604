package protocol

import "github.com/wasible/wasible/sdk/value"

// ManifestSection names the custom section that holds a plugin's manifest, as JSON.
const ManifestSection = "wasible.manifest"

// Manifest says what a plugin offers and what it needs. Authors write it in YAML.
type Manifest struct {
	Protocol    int    `json:"protocol,omitempty"`
	Name        string `json:"name"`
	Version     string `json:"version,omitempty"`
	Description string `json:"description,omitempty"`
	// Collection makes every entry answer to COLLECTION.NAME too.
	Collection string `json:"collection,omitempty"`

	Modules map[string]*Entry `json:"modules,omitempty"`
	Filters map[string]*Entry `json:"filters,omitempty"`
	Tests   map[string]*Entry `json:"tests,omitempty"`
	Lookups map[string]*Entry `json:"lookups,omitempty"`
}

// Entry describes one module, filter, test or lookup.
type Entry struct {
	Description string   `json:"description,omitempty"`
	Collection  string   `json:"collection,omitempty"` // in place of the manifest's
	Aliases     []string `json:"aliases,omitempty"`    // short or full names
	Examples    string   `json:"examples,omitempty"`
	Notes       []string `json:"notes,omitempty"`
	Needs       Needs    `json:"needs,omitempty"`

	Spec
	Returns map[string]string `json:"returns,omitempty"`
	// CheckMode says that the module can predict its changes. Others are skipped in check mode.
	CheckMode bool `json:"check_mode,omitempty"`
	// FreeForm names the option that takes a task's bare text, as in "command: ls".
	FreeForm string `json:"free_form,omitempty"`
	// Open lets options through that the manifest does not list, for a handover.
	Open bool `json:"open,omitempty"`
	// Detaches says that the module handles async itself, on the target.
	Detaches bool `json:"detaches,omitempty"`
	Traits

	// Pure says that a function's value depends on its arguments alone.
	Pure bool `json:"pure,omitempty"`
	// TakesUndefined says that a function may be given undefined arguments.
	TakesUndefined bool `json:"takes_undefined,omitempty"`
	// SeesRepeats says that a function is told where its input holds one list or dict twice.
	SeesRepeats bool `json:"sees_repeats,omitempty"`

	// An Extism plugin that does not speak the protocol names its export, and
	// whether that reads and writes "text" or "json".
	Export string `json:"export,omitempty"`
	Input  string `json:"input,omitempty"`
	Output string `json:"output,omitempty"`
}

// Traits tell the host how to schedule a module and what to prepare for it. None widens a grant.
type Traits struct {
	// ReadOnly says that it changes nothing, so it may be run again if its outcome is unknown.
	// The gate holds an outside module to that, by the rules of check mode.
	ReadOnly bool `json:"read_only,omitempty"`
	// Disruptive says that it restarts or changes services, or reboots, so it is held to few hosts at once.
	Disruptive bool `json:"disruptive,omitempty"`
	// GathersFacts says that a task's environment may use facts that are not there yet.
	GathersFacts bool `json:"gathers_facts,omitempty"`
	// NoPreconnect says that the host must not log in before the module's first operation.
	NoPreconnect bool `json:"no_preconnect,omitempty"`
	// NoRemoteTmp says that Ansible's remote_tmp folder is not made for it, even with pipelining off.
	NoRemoteTmp bool `json:"no_remote_tmp,omitempty"`
	// ReportsJobs says that it takes jid and mode as async_status does. The host answers for the jobs that it runs itself.
	ReportsJobs bool `json:"reports_jobs,omitempty"`
	// DefaultsOf names a module of the same plugin whose module_defaults apply to this one too.
	DefaultsOf string `json:"defaults_of,omitempty"`
}

// GatheredFact is the fact by which smart gathering knows a host. The gather_facts module sets it.
const GatheredFact = "_ansible_facts_gathered"

// Spec is a set of options and the rules between them, as in Ansible's argument specs.
type Spec struct {
	Options           map[string]*Option  `json:"options,omitempty"`
	MutuallyExclusive [][]string          `json:"mutually_exclusive,omitempty"`
	RequiredTogether  [][]string          `json:"required_together,omitempty"`
	RequiredOneOf     [][]string          `json:"required_one_of,omitempty"`
	RequiredIf        [][]value.Value     `json:"required_if,omitempty"` // option, value, options, any of them
	RequiredBy        map[string][]string `json:"required_by,omitempty"`
}

// Option describes one option.
type Option struct {
	Description string `json:"description,omitempty"`
	// Type is str (the default), bool, int, float, path, list, dict, raw, json, bytes or bits.
	// The host expands ~ and $NAME in a path, on the target.
	Type     string        `json:"type,omitempty"`
	Elements string        `json:"elements,omitempty"`
	Required bool          `json:"required,omitempty"`
	Default  value.Value   `json:"default,omitempty"`
	Choices  []value.Value `json:"choices,omitempty"`
	Aliases  []string      `json:"aliases,omitempty"`
	NoLog    bool          `json:"no_log,omitempty"`
	// Sensitive hides the option where a result shows the module's arguments. Unlike NoLog, it masks nothing else.
	Sensitive bool `json:"sensitive,omitempty"`
	// DefaultFrom names a variable of the target's host that comes before Default. The vars need must cover it.
	DefaultFrom string `json:"default_from,omitempty"`
	// Unsupported, the reason, refuses the option by name unless it has its default.
	Unsupported string `json:"unsupported,omitempty"`
	// LoginHome makes the ~ of a path the login's home even if the task's environment sets HOME,
	// unless the bool option that LoginHomeUnless names is true.
	LoginHome       bool   `json:"login_home,omitempty"`
	LoginHomeUnless string `json:"login_home_unless,omitempty"`
	Spec
}

// Needs is what an entry asks for, and what an operator grants.
//
// Paths are globs: * stays within a name, ** crosses folders, and {option} is
// the literal value that the task gave for that option.
type Needs struct {
	Read  []string `json:"read,omitempty"`
	Write []string `json:"write,omitempty"` // implies Read
	// Links, setuid modes and owners that the task's own options do not ask for.
	Links  bool `json:"links,omitempty"`
	Setuid bool `json:"setuid,omitempty"`
	Owners bool `json:"owners,omitempty"`

	Exec      []Command `json:"exec,omitempty"`
	Shell     string    `json:"shell,omitempty"`   // the reason for running a shell, or any program
	Env       []string  `json:"env,omitempty"`     // name patterns
	Connect   []string  `json:"connect,omitempty"` // host:port patterns, socket paths, or {option} for a URL
	Reconnect bool      `json:"reconnect,omitempty"`

	// Options that name files on the controller.
	Source []string `json:"source,omitempty"`
	Render []string `json:"render,omitempty"`
	Save   []string `json:"save,omitempty"`

	Controller ControllerNeeds `json:"controller,omitempty"`

	Vars     []string `json:"vars,omitempty"` // name patterns
	Hostvars []string `json:"hostvars,omitempty"`
	Facts    []string `json:"facts,omitempty"`
	Handover []string `json:"handover,omitempty"` // module names
	Filters  []string `json:"filters,omitempty"`  // built-in filters that it may call, or * for any filter or test
	Lookups  []string `json:"lookups,omitempty"`
}

// ControllerNeeds is what an entry may do on the machine that runs wasible.
type ControllerNeeds struct {
	Stat    []string  `json:"stat,omitempty"`
	Read    []string  `json:"read,omitempty"`
	Env     []string  `json:"env,omitempty"`
	Connect []string  `json:"connect,omitempty"`
	Exec    []Command `json:"exec,omitempty"`

	Write    []string `json:"write,omitempty"`    // implies Read
	Temp     bool     `json:"temp,omitempty"`     // a private folder
	Settings []string `json:"settings,omitempty"` // SECTION.KEY, or CoreSettings
	Show     bool     `json:"show,omitempty"`     // lines in the output
}

// CoreSettings stands, in a need, for those of Ansible's own settings that are no passwords.
const CoreSettings = "core"

// Command is a pattern for argv. A word is literal text, {option}, a glob for
// one word or, last, "..." for any further words.
type Command struct {
	Argv  []string `json:"argv"`
	Query bool     `json:"query,omitempty"` // it changes nothing, so check mode allows it
}
