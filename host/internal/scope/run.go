// Package scope knows which variables a task sees on a host. It keeps what a run learns about its
// hosts, and stacks that with the layers of the inventory and the playbook. Package vars renders the result.
//
//   - run.go: Run, which lasts as long as the command. loader.go: what the playbook loader needs of it.
//   - host.go: a Host's facts and the variables that tasks have set. inventory.go: what the inventory says of it.
//   - play.go: a Play's name, prompts and lists of hosts. vars_files.go and gather.go: its vars_files and gather_facts.
//   - task.go: a Task, and its scope on one host. stack.go: the order of precedence.
//   - magic.go: the variables that wasible itself defines. login.go: those that describe a connection.
package scope

import (
	"sync"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/config"
	"github.com/wasible/wasible/host/internal/connvars"
	"github.com/wasible/wasible/host/internal/factcache"
	"github.com/wasible/wasible/host/internal/failure"
	"github.com/wasible/wasible/host/internal/redact"
	"github.com/wasible/wasible/host/internal/templating"
	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/internal/datafile"
	"github.com/wasible/wasible/inventory"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

// Options are what a Run works with.
type Options struct {
	Config      *config.Config
	Files       *datafile.Loader
	Inventory   *inventory.Inventory
	Templates   *templating.Templates
	Catalog     *catalog.Catalog
	Connections *connvars.Settings
	Facts       *factcache.Cache
	Secrets     *redact.Set
	Explainer   *failure.Explainer
	Warn        func(string)
	// OnPlugins, if set, is told when the plugins of a playbook's or a role's folder have been added.
	OnPlugins func() error
	// OnHostVars is told when a template reads the variables of a host through hostvars.
	OnHostVars func(host string)

	CommandLine
}

// CommandLine is what templates can see of how the run was started.
type CommandLine struct {
	ExtraVars      *value.Dict
	Limit          string
	Tags, SkipTags []string
	Check, Diff    bool
	Verbosity      int
	Forks          int // 0 if not set
	AnsibleVersion string
}

// Run holds the variables of all hosts. It is safe for concurrent use.
type Run struct {
	options  Options
	renderer *vars.Renderer
	loader   *playbook.Loader
	magic    *value.Dict
	hosts    sync.Map // name → *Host

	injectFacts bool
	varsRoot    string
	gathering   gathering
}

// NewRun reads the settings for variables and for loading playbooks.
func NewRun(options Options) *Run {
	c := options.Config
	r := &Run{
		options: options, renderer: options.Templates.Renderer, magic: runMagic(options),
		injectFacts: c.Bool("INJECT_FACTS_AS_VARS"), varsRoot: c.String("PLAYBOOK_VARS_ROOT"), gathering: readGathering(c),
	}
	r.loader = newLoader(r)
	options.Secrets.AddHosts(r.HostNames()...)
	return r
}

// Inventory returns the run's hosts and groups.
func (r *Run) Inventory() *inventory.Inventory { return r.options.Inventory }

// Loader reads playbooks, with this run's variables for what must be rendered early.
func (r *Run) Loader() *playbook.Loader { return r.loader }

// ExtraVars are those of the command line.
func (r *Run) ExtraVars() *value.Dict { return r.options.ExtraVars }
