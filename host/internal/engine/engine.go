// Package engine runs plays: it decides which task comes next on which host,
// renders it, hands it to a plugin and keeps what comes back. It emits events
// and never prints.
package engine

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/config"
	"github.com/wasible/wasible/host/internal/connvars"
	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/host/internal/profile"
	"github.com/wasible/wasible/host/internal/remote"
	"github.com/wasible/wasible/host/internal/sandbox"
	"github.com/wasible/wasible/host/internal/target"
	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/internal/datafile"
	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/internal/jinja"
	"github.com/wasible/wasible/inventory"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

// defaultForks is how many hosts run at once when forks is not set.
const defaultForks = 64

// Options are what the command line says about a run.
type Options struct {
	ExtraVars      *value.Dict
	Limit          string
	Slice          Slice
	Tags, SkipTags []string
	StartAt        string
	Debug          Debug
	Check, Diff    bool
	ForceHandlers  bool
	FlushCache     bool
	Verbosity      int
	Forks          int // 0 if not given
	ModulePath     []string
	AnsibleVersion string
	Login          connvars.Login
	AuditLog       io.Writer
	Profile        *profile.Profile
	// Ask puts a question to the operator. It is nil without a terminal.
	Ask func(question string, secret bool) (string, error)
	// AskStep and AskDebugger read an answer, from a terminal or not, until the context ends.
	AskStep, AskDebugger func(ctx context.Context, question string) (string, error)
}

// Engine runs playbooks against one inventory.
type Engine struct {
	options     Options
	config      *config.Config
	files       *datafile.Loader
	inventory   *inventory.Inventory
	renderer    *vars.Renderer
	sandbox     *sandbox.Sandbox
	catalog     *catalog.Catalog
	connections *connvars.Settings
	pool        target.Pool
	cache       *factCache
	jobs        jobs
	secrets     secrets
	journal     *recorder // nil without one
	remoteTmps  sync.Map
	forks       int
	playbooks   int // that have run

	runMagic, functions *value.Dict

	loading  sync.Mutex
	loader   *playbook.Loader
	asking   sync.Mutex
	debugger debugger
	hosts    sync.Map // name → *host
	abort    context.CancelCauseFunc

	mu      sync.Mutex // guards what follows, and how far each host has got
	sink    event.Sink
	tallies map[string]*event.Tally
	custom  *value.Dict
	startAt string
}

// New returns an engine. SetInventory must be called before it loads or runs anything.
func New(settings *config.Config, files *datafile.Loader, sink event.Sink, options Options) (*Engine, error) {
	if len(options.Tags) == 0 {
		options.Tags = []string{"all"}
	}
	e := &Engine{
		options: options, config: settings, files: files, sink: sink, forks: cmp.Or(options.Forks, defaultForks),
		functions: templateFunctions(), connections: connvars.ReadSettings(settings, options.Login),
		tallies: map[string]*event.Tally{}, custom: &value.Dict{}, startAt: options.StartAt, abort: func(error) {},
	}
	e.debugger.configure(options.Debug)
	e.pool = remote.NewPool(remote.Options{Warn: e.warn, Prompt: options.Ask})
	e.renderer = &vars.Renderer{
		Lenient: !settings.Bool("DEFAULT_UNDEFINED_VAR_BEHAVIOR"),
		Files:   files, Warn: e.warn, Merge: settings.String("DEFAULT_HASH_BEHAVIOUR") == "merge",
		Jinja: &jinja.Environment{
			Filter: e.findFilter, Test: e.findTest, CouldExist: func(name string) bool { return e.catalog.FunctionCouldExist(name) },
			Native: settings.Bool("DEFAULT_JINJA2_NATIVE"), Extensions: settings.List("DEFAULT_JINJA2_EXTENSIONS"),
		},
	}
	for _, name := range e.renderer.Jinja.UnknownExtensions() {
		e.warn("the Jinja extension '" + name + "' is not supported and has no effect")
	}
	if options.Profile != nil {
		e.renderer.Time = func(s *vars.Scope) profile.Span {
			if c, ok := s.Caller.(*caller); ok {
				return profile.Begin(c.ctx, profile.Templates)
			}
			return profile.Span{}
		}
	}
	e.loader = &playbook.Loader{
		Env: loadEnvironment{e}, RolesPath: settings.List("DEFAULT_ROLES_PATH"), CollectionsPath: settings.List("COLLECTIONS_PATHS"),
		IgnoreInvalid: !settings.Bool("INVALID_TASK_ATTRIBUTE_FAILED"),
	}
	if settings.Given("DEFAULT_PRIVATE_ROLE_VARS") {
		e.loader.PrivateRoleVars = new(settings.Bool("DEFAULT_PRIVATE_ROLE_VARS"))
	}
	var err error
	if e.cache, err = openFactCache(settings, e.warn); err != nil {
		return nil, err
	}
	return e, e.openPlugins()
}

// SetInventory gives the engine its hosts. The inventory may need the engine's
// templates to load, which is why New does not take it.
func (e *Engine) SetInventory(hosts *inventory.Inventory) {
	e.inventory, e.runMagic = hosts, e.newRunMagic(hosts)
	if e.options.FlushCache {
		for _, name := range append(e.hostNames(), "localhost") {
			e.cache.remove(name)
		}
	}
}

// Close waits for the jobs that run in this process, and ends all connections.
func (e *Engine) Close() {
	e.jobs.running.Wait()
	e.pool.Close()
	e.sandbox.Close()
}

// Load reads a playbook.
func (e *Engine) Load(path string) ([]*playbook.Play, error) {
	return e.loader.Load(path)
}

// LoadAdHoc makes the playbook of an ad-hoc command.
func (e *Engine) LoadAdHoc(source *value.Dict, dir string) ([]*playbook.Play, error) {
	play, err := e.loader.AdHoc(source, dir)
	return []*playbook.Play{play}, err
}

// RenderWith renders a template with only the given variables, for the inventory.
func (e *Engine) RenderWith(template string, variables *value.Dict) (value.Value, error) {
	scope := e.renderer.NewScope([]*value.Dict{variables, e.functions}, &caller{Engine: e, ctx: context.Background()})
	rendered, err := scope.Render(value.Text{S: template, Marks: value.Trusted})
	return value.Mark(rendered.Value, rendered.Marks), err
}

// CachedFacts returns the facts that an earlier run left for a host.
func (e *Engine) CachedFacts(host string) *value.Dict { return e.cache.load(host) }

// Run runs plays, and returns the exit status that the hosts have earned so far.
// path is that of their playbook, if they have one.
func (e *Engine) Run(ctx context.Context, path string, plays []*playbook.Play) (status int, err error) {
	ctx, e.abort = context.WithCancelCause(ctx)
	defer e.abort(nil)
	e.preload(plays)
	if path != "" {
		e.emit(event.Heading{Title: "PLAYBOOK: " + filepath.Base(path), Verbosity: 2})
		e.emit(event.Notice{Message: fmt.Sprintf("%d plays in %s", len(plays), path), Verbosity: 2})
		if e.options.Check && e.config.Bool("CALLBACK_CHECK_MODE_MARKERS") {
			e.emit(event.Heading{Title: "DRY RUN"})
		}
	}
	defer func() { e.playbooks++ }()
	for i := range plays {
		goOn, err := e.runPlay(ctx, playPlace(e.playbooks, plays, i))
		if err != nil && diag.ExitStatus(err) == diag.ExitInterrupted {
			e.jobs.cancelAll()
			e.recap()
		}
		if err != nil {
			return 0, err
		}
		if !goOn {
			break
		}
	}
	if path != "" && e.config.Bool("RETRY_FILES_ENABLED") {
		e.writeRetryFile(path)
	}
	e.recap()
	if e.startAt != "" {
		e.warn("No matching task \"" + e.startAt + "\" found. Note: --start-at-task can only follow static includes.")
	}
	return e.exitStatus(), nil
}

func (e *Engine) recap() {
	recap := event.Recap{Custom: e.custom, Check: e.options.Check}
	for _, name := range slices.Sorted(maps.Keys(e.tallies)) {
		recap.Hosts = append(recap.Hosts, *e.tallies[name])
	}
	e.emit(recap)
}

func (e *Engine) exitStatus() (status int) {
	for _, entry := range e.hosts.Range {
		if h, _ := entry.(*host); h.unreachable {
			return diag.ExitUnreachable
		} else if h.failed {
			status = diag.ExitFailed
		}
	}
	return status
}

// tally returns a host's counts. The caller holds e.mu.
func (e *Engine) tally(h *host) *event.Tally {
	if e.tallies[h.name] == nil {
		e.tallies[h.name] = &event.Tally{Host: h.name}
	}
	return e.tallies[h.name]
}

func (e *Engine) emit(message event.Event) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.sink.Emit(message)
}

func (e *Engine) warn(message string) { e.emit(event.Warning{Message: message}) }

func (e *Engine) givenSetting(name string) (value.Value, bool) {
	v, _ := e.config.Lookup(name)
	return v, e.config.Given(name)
}

func (e *Engine) selectHosts(patterns value.Value) ([]string, error) {
	var texts []string
	for _, item := range playbook.Listed(patterns) {
		for _, pattern := range playbook.Listed(item) {
			texts = append(texts, strings.TrimSpace(value.Str(pattern)))
		}
	}
	hosts, err := e.inventory.Select(texts...)
	return e.InSlice(hosts), err
}

func (st *step) errorf(format string, args ...any) error {
	return diag.Errorf(st.task.Pos, format, args...)
}
