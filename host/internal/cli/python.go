package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/wasible/wasible/host/internal/installer"
	"github.com/wasible/wasible/host/internal/lock"
	"github.com/wasible/wasible/host/internal/needs"
	"github.com/wasible/wasible/host/internal/project"
	"github.com/wasible/wasible/host/internal/python/approval"
	"github.com/wasible/wasible/host/internal/python/callbacks"
	"github.com/wasible/wasible/host/internal/python/survey"
	"github.com/wasible/wasible/host/internal/templating"
)

// surveyed is a project that is open for finding its Python, whatever the lock pins.
type surveyed struct {
	*project.Project
	found     *survey.Found
	rolesPath []string
	notes     []string
}

func (a *app) openSurvey(options project.Options) (*surveyed, error) {
	options.Access, options.Surveying = templating.NoLookups, true
	p, err := a.openProject(options, noInventory)
	if err != nil {
		return nil, err
	}
	named := slices.Concat([]string{a.config.String("DEFAULT_STDOUT_CALLBACK")}, a.config.List("CALLBACKS_ENABLED"), a.config.List("CALLBACK_WHITELIST"))
	return &surveyed{Project: p, rolesPath: a.config.List("DEFAULT_ROLES_PATH"), found: survey.New(survey.Parts{
		Check: p.CheckParts(), Config: a.config, Files: options.Files, ExtraVars: options.ExtraVars,
		Callbacks: slices.DeleteFunc(named, func(name string) bool { return callbacks.Builtin(name) != "" }),
	})}, nil
}

func (s *surveyed) installed() approval.Installed {
	return approval.Installed{Python: s.Plugins.Python, RolesPath: s.rolesPath, PlayDirs: s.found.PlayDirs}
}

func isHostList(source string) bool { return strings.Contains(source, ",") }

// approving is what init and plugin add share: find, show, ask, and write the lock.
type approving struct {
	app       *app
	vault     vaultFlags
	extraVars extraVarsFlags
	yes       bool
}

func (c *approving) addTo(flags *pflag.FlagSet) {
	flags.BoolVarP(&c.yes, "yes", "y", false, "approve all that is shown, without asking")
	flags.Bool("local", false, "let the grant hold for tasks that run on this machine too")
}

// A finder puts plugins into a survey, and says what else is wanted.
type finder func(*surveyed) (approval.Request, error)

func (c *approving) run(_ context.Context, held *installer.Project, find finder) error {
	var options project.Options
	if err := c.app.loadVariables(&options, &c.vault, &c.extraVars); err != nil {
		return err
	}
	s, err := c.app.openSurvey(options)
	if err != nil {
		return err
	}
	defer s.Close()
	request, err := find(s)
	if err != nil {
		return err
	}
	request.Exams = approval.Examine(s.found.Plugins)
	return c.approve(held, s, request)
}

func (c *approving) approve(held *installer.Project, s *surveyed, request approval.Request) error {
	plan, err := approval.NewPlan(held.Lock, s.Plugins.Catalog, s.installed(), request)
	if err != nil {
		return err
	}
	lines := plan.Lines()
	if len(s.notes) > 0 {
		lines = append(lines, `Not found or not read, so there may be more to approve ("wasible check" says more):`)
		for _, note := range s.notes {
			lines = append(lines, "  "+note)
		}
	}
	switch {
	case plan.Changes():
	case len(request.Exams)+len(request.Packages)+len(held.Lock.Python) == 0:
		return c.app.printLines(append(lines, "No Python plugin is in use here, so there is nothing to approve."))
	default:
		return c.app.printLines(append(lines, "Nothing has changed: "+lock.Name+" is up to date."))
	}
	if err := held.CheckFolder(); err != nil {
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
