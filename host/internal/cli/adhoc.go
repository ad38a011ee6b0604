package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wasible/wasible/host/internal/config"
	"github.com/wasible/wasible/host/internal/debugger"
	"github.com/wasible/wasible/host/internal/project"
	"github.com/wasible/wasible/host/internal/python/callbacks"
	"github.com/wasible/wasible/host/internal/report"
	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/internal/fqcn"
	"github.com/wasible/wasible/internal/pyjson"
	"github.com/wasible/wasible/sdk/value"
)

func init() { register("ansible", newAdHocCommand) }

type adHocCommand struct {
	app *app
	runFlags
	module, args, playbookDir, tree string
	background, poll, taskTimeout   int
	oneLine                         bool
}

func newAdHocCommand(a *app) *cobra.Command {
	c := &adHocCommand{app: a}
	cmd := &cobra.Command{
		Use:   "adhoc [flags] PATTERN",
		Short: "Run one module on the hosts that match a pattern",
		Args:  cobra.ExactArgs(1),
		RunE:  func(_ *cobra.Command, args []string) error { return c.run(args[0]) },
	}
	flags := cmd.Flags()
	c.addTo(cmd)
	flags.StringVarP(&c.module, "module-name", "m", "", "the `MODULE` to run (default command)")
	flags.StringVarP(&c.args, "args", "a", "", "its `OPTIONS`, as key=value or JSON")
	flags.StringVar(&c.playbookDir, "playbook-dir", "", "look for roles, variables and plugins as a playbook in `DIR` would")
	flags.IntVarP(&c.background, "background", "B", 0, "run in the background, for at most `SECONDS`")
	flags.IntVarP(&c.poll, "poll", "P", 0, "with -B, look every `SECONDS`; 0 does not wait (default 15)")
	flags.IntVar(&c.taskTimeout, "task-timeout", 0, "fail the task after `SECONDS`")
	flags.BoolVarP(&c.oneLine, "one-line", "o", false, "print one line for each host")
	flags.StringVarP(&c.tree, "tree", "t", "", "also write each host's result to a file in `DIR`")
	return cmd
}

func (c *adHocCommand) run(pattern string) error {
	c.options.PlaybookDirs = c.app.givenPlaybookDir(c.playbookDir)
	c.app.noteConfigFile()
	r, err := c.start(c.app, c.format())
	if err != nil {
		return err
	}
	defer r.close()
	hosts, err := c.app.targets(r.Hosts.Inventory, pattern)
	if errors.Is(err, errNoTargets) && c.inventory.limit == "" {
		c.app.warn("No hosts matched, nothing to do")
	} else if err != nil {
		return err
	}
	if c.listHosts {
		hosts = r.Hosts.InSlice(hosts)
		return c.app.println(strings.Join(slices.Insert(slices.Clone(hosts), 0, fmt.Sprintf("  hosts (%d):", len(hosts))), "\n    "))
	}
	task, err := c.task(pattern)
	if err != nil {
		return err
	}
	source := value.NewDict("name", "Ansible Ad-Hoc", "hosts", pattern, "gather_facts", false, "tasks", value.NewList(task))
	book, err := r.LoadAdHoc(source, config.AbsPath(cmp.Or(c.playbookDir, c.app.config.String("PLAYBOOK_DIR"), ".")))
	if err != nil {
		return err
	}
	return c.app.play(r.Project, []project.Playbook{book}, project.RunOptions{Debug: c.app.withPrompts(debugger.Options{})})
}

func (c *adHocCommand) format() *output {
	names := callbacks.Names{Stdout: "minimal"}
	if c.app.config.Bool("DEFAULT_LOAD_CALLBACK_PLUGINS") {
		names = callbacks.Named(c.app.config)
	}
	if c.oneLine {
		names.Stdout = "oneline"
	}
	o := c.app.callbacks(names)
	o.ScreenForPrograms = true
	if c.tree != "" && o.err == nil {
		c.app.given = append(c.app.given, config.AbsPath(c.tree))
		tree, err := report.NewTree(config.AbsPath(c.tree))
		o.addForPrograms("--tree", tree)
		if err != nil {
			o.err = diag.Optionsf("--tree: %w", err)
		}
	}
	return o
}

func (c *adHocCommand) task(pattern string) (value.Value, error) {
	module, text := cmp.Or(c.module, c.app.config.String("DEFAULT_MODULE_NAME")), cmp.Or(c.args, c.app.config.String("DEFAULT_MODULE_ARGS"))
	switch short := fqcn.Base(module); {
	case text == "" && slices.Contains([]string{"command", "shell", "raw", "script"}, short):
		hint := ""
		if strings.HasSuffix(pattern, ".yml") {
			hint = " (did you mean to run ansible-playbook?)"
		}
		return nil, diag.Optionsf("No argument passed to %s module%s", module, hint)
	case short == "import_playbook":
		return nil, diag.Optionsf("'%s' is not a valid action for ad-hoc commands", module)
	}
	task := value.NewDict("action", module+" "+text)
	if strings.HasPrefix(text, "{") && strings.HasSuffix(text, "}") {
		if options, err := pyjson.Loads(text); err == nil {
			task = value.NewDict("action", module, "args", options)
		}
	}
	if c.taskTimeout > 0 {
		task.Set("timeout", c.taskTimeout)
	}
	if c.background > 0 {
		task.Set("async", c.background)
		if c.flags.Changed("poll") {
			task.Set("poll", c.poll)
		}
	}
	return value.Mark(task, value.Trusted), nil
}
