package cli

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/pflag"

	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/host/internal/installer"
	"github.com/wasible/wasible/host/internal/lock"
	"github.com/wasible/wasible/host/internal/needs"
	"github.com/wasible/wasible/host/internal/project"
	"github.com/wasible/wasible/host/internal/python"
	"github.com/wasible/wasible/host/internal/python/approval"
	"github.com/wasible/wasible/host/internal/python/survey"
	"github.com/wasible/wasible/host/internal/templating"
	"github.com/wasible/wasible/internal/datafile"
)

// surveyed is a project that is open for finding its Python, whatever the lock pins.
type surveyed struct {
	*project.Project
	found     *survey.Found
	rolesPath []string
	notes     []string // for the end of what is shown
}

func (a *app) openSurvey(options project.Options) (_ *surveyed, err error) {
	options.Access, options.Surveying = templating.NoLookups, true
	if options.Files == nil {
		options.Files = &datafile.Loader{}
	}
	p, err := a.openProject(options, noInventory)
	if err != nil {
		return nil, err
	}
	return &surveyed{Project: p, rolesPath: a.config.List("DEFAULT_ROLES_PATH"), found: a.newSurvey(p, options)}, nil
}

func (a *app) newSurvey(p *project.Project, options project.Options) *survey.Found {
	return survey.New(survey.Parts{
		Check: p.CheckParts(), Config: a.config, Files: options.Files, ExtraVars: options.ExtraVars,
		Unnamed: func(inventories []string) ([]*python.Plugin, []string, error) {
			return p.Plugins.Unnamed(inventories, nil, a.inventoryOptions(options.Files, options.ExtraVars))
		},
	})
}

func (s *surveyed) installed() approval.Installed {
	dirs := slices.Clone(s.found.PlayDirs)
	beside, _ := filepath.Glob("*/collections") // for playbooks that have not been read
	for _, dir := range beside {
		dirs = append(dirs, filepath.Dir(dir))
	}
	return approval.Installed{Python: s.Plugins.Python, RolesPath: s.rolesPath, PlayDirs: dirs}
}

func isHostList(source string) bool { return strings.Contains(source, ",") }

func addIndexFlag(flags *pflag.FlagSet, address *string) {
	flags.StringVar(address, "index-url", "", "fetch Python packages from the index at `URL`, in place of pip's or PyPI")
}

// approving is what init and plugin add share: find, fetch, show, ask, and write the lock.
type approving struct {
	app       *app
	vault     vaultFlags
	extraVars extraVarsFlags
	yes       bool
	indexURL  string

	held     *installer.Project
	tried    []string // distributions
	failures []string
}

func (c *approving) addTo(flags *pflag.FlagSet) {
	flags.BoolVarP(&c.yes, "yes", "y", false, "approve all that is shown, without asking")
	flags.Bool("local", false, "let the grant hold for tasks that run on this machine too")
	addIndexFlag(flags, &c.indexURL)
}

// A finder puts plugins into a survey, and says what else is wanted.
type finder func(context.Context, *surveyed) (approval.Request, error)

// errFetched says that the store has changed, which only a new survey sees. Nothing is fetched twice, so that ends.
var errFetched = errors.New("packages have been fetched")

func (c *approving) run(ctx context.Context, find finder) error {
	var options project.Options
	if err := c.app.loadVariables(&options, &c.vault, &c.extraVars); err != nil {
		return err
	}
	return withProject(func(held *installer.Project) (err error) {
		for c.held, err = held, errFetched; errors.Is(err, errFetched); {
			err = c.round(ctx, options, find)
		}
		return err
	})
}

func (c *approving) round(ctx context.Context, options project.Options, find finder) error {
	warnings := &heldWarnings{}
	options.Sink = warnings
	s, err := c.app.openSurvey(options)
	if err != nil {
		return err
	}
	defer s.Close()
	request, err := find(ctx, s)
	if err != nil {
		return err
	}
	request.Exams, request.Seen = approval.Examine(s.found.Plugins), s.found.Seen
	if err := c.fetchWanted(ctx, request, s.found.NeedsCore); err != nil {
		return err
	}
	for _, warning := range warnings.all {
		c.app.warn(warning)
	}
	return c.approve(s, request)
}

// heldWarnings are those of one round, which a package that is about to be fetched may answer.
type heldWarnings struct {
	mu  sync.Mutex
	all []string
}

func (h *heldWarnings) Emit(e event.Event) {
	if warning, ok := e.(event.Warning); ok {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.all = append(h.all, needs.Printable(warning.Message))
	}
}

func (c *approving) approve(s *surveyed, request approval.Request) error {
	plan, err := approval.NewPlan(c.held.Lock, s.Plugins.Catalog, s.installed(), request)
	if err != nil {
		return err
	}
	lines := slices.Concat(plan.Lines(), c.failures, s.notes)
	switch {
	case plan.Changes():
	case len(request.Exams)+len(request.Packages)+len(c.held.Lock.Python) == 0:
		return c.app.printLines(append(lines, "No Python plugin is in use here, so there is nothing to approve."))
	default:
		return c.app.printLines(append(lines, "Nothing has changed: "+lock.Name+" is up to date."))
	}
	if err := c.held.CheckFolder(); err != nil {
		return err
	}
	if err := c.app.printLines(lines); err != nil {
		return err
	}
	if err := c.app.confirm("Approve this?", c.yes); err != nil {
		return err
	}
	if err := plan.Apply(); err != nil {
		return err
	}
	return c.app.println("Wrote " + lock.Name + ". Commit it with the project.")
}

// printLines is for lines that hold a plugin's words, with which it could forge another.
func (a *app) printLines(lines []string) error { return a.println(needs.PrintableLines(lines)) }
