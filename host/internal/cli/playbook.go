package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wasible/wasible/host/internal/debugger"
	"github.com/wasible/wasible/host/internal/project"
	"github.com/wasible/wasible/sdk/value"
)

func init() { register("ansible-playbook", newPlaybookCommand) }

type playbookCommand struct {
	app *app
	runFlags
	syntaxCheck, listTasks, listTags bool
	journal                          journalFlags
	debug                            debugger.Options
}

func newPlaybookCommand(a *app) *cobra.Command {
	c := &playbookCommand{app: a}
	cmd := &cobra.Command{
		Use:   "playbook [flags] PLAYBOOK...",
		Short: "Run playbooks",
		Args:  cobra.MinimumNArgs(1),
		RunE:  func(_ *cobra.Command, args []string) error { return c.run(args) },
	}
	flags := cmd.Flags()
	c.addTo(cmd)
	flags.StringArrayVarP(&c.options.Tags.Only, "tags", "t", nil, "run only the tasks with these `TAGS`")
	flags.StringArrayVar(&c.options.Tags.Skip, "skip-tags", nil, "skip the tasks with these `TAGS`")
	flags.StringVar(&c.options.StartAt, "start-at-task", "", "start at the task of this `NAME`")
	addDebugFlags(flags, &c.debug)
	flags.BoolVar(&c.options.Trace, "trace", false, "show each task's file, line and rendered arguments")
	flags.BoolVar(&c.options.ForceHandlers, "force-handlers", false, "run handlers even on hosts that have failed")
	c.journal.addTo(flags)
	flags.BoolVar(&c.syntaxCheck, "syntax-check", false, "load the playbooks, and run nothing")
	flags.BoolVar(&c.listTasks, "list-tasks", false, "list the tasks, and run nothing")
	flags.BoolVar(&c.listTags, "list-tags", false, "list the tags, and run nothing")
	return cmd
}

func (c *playbookCommand) run(paths []string) error {
	options, tags := &c.options, &c.options.Tags
	tags.Only = splitAll(append(c.app.config.List("TAGS_RUN"), tags.Only...), ",")
	tags.Skip = splitAll(append(c.app.config.List("TAGS_SKIP"), tags.Skip...), ",")
	if c.listTags && len(tags.Only) == 0 {
		tags.Only = []string{"all", "never"}
	}
	options.ForceHandlers = options.ForceHandlers || c.app.config.Bool("DEFAULT_FORCE_HANDLERS")
	options.PlaybookDirs = playbookDirs(paths)
	c.app.noteConfigFile()
	format := c.app.playbookFormat()
	c.app.output.playbooks, c.app.output.resumed = paths, c.journal.resume
	if c.journal.resume != "" {
		c.app.keepGeneration(c.journal.resume)
	}
	r, err := c.start(c.app, format)
	if err != nil {
		return err
	}
	defer r.close()
	if _, err := c.app.targets(r.Hosts.Inventory, "all"); err != nil && c.inventory.limit == "" {
		return err
	} else if err != nil {
		// The limit may still name the implicit localhost.
		if hosts, _ := r.Hosts.Inventory.Select("localhost"); len(hosts) == 0 {
			return err
		}
	}
	// All are loaded first, so that a mistake in the last stops the run before anything changes.
	playbooks := make([]project.Playbook, len(paths))
	for i, path := range paths {
		if playbooks[i], err = r.Load(path); err != nil {
			return err
		}
	}
	if !c.syntaxCheck && !c.listHosts && !c.listTasks && !c.listTags {
		return c.play(r.Project, playbooks)
	}
	for _, book := range playbooks {
		if err := c.list(r.Project, book); err != nil {
			return err
		}
	}
	return nil
}

func (c *playbookCommand) play(p *project.Project, playbooks []project.Playbook) error {
	how := project.RunOptions{Debug: c.app.withPrompts(c.debug)}
	if err := c.journal.applyTo(&how); err != nil {
		return err
	}
	c.app.output.Emit(planOf(playbooks))
	return c.app.play(p, playbooks, how)
}

func (c *playbookCommand) list(p *project.Project, book project.Playbook) error {
	var out strings.Builder
	fmt.Fprintf(&out, "\nplaybook: %s\n", book.Path)
	for i, play := range book.Plays {
		if !c.listHosts && !c.listTasks && !c.listTags {
			break
		}
		outline, err := p.Outline(play)
		if err != nil {
			return err
		}
		fmt.Fprintf(&out, "\n  play #%d (%s): %s\tTAGS: [%s]\n", i+1, strings.Join(outline.Patterns, ","), outline.Name,
			strings.Join(outline.Tags, ","))
		if c.listHosts {
			fmt.Fprintf(&out, "    pattern: %s\n    hosts (%d):\n", value.Repr(value.Strings(outline.Patterns)), len(outline.Hosts))
			for _, host := range outline.Hosts {
				fmt.Fprintf(&out, "      %s\n", host)
			}
		}
		if c.listTasks {
			out.WriteString("    tasks:\n")
		}
		var tags []string
		for _, task := range outline.Tasks {
			tags = append(tags, task.Tags...)
			if c.listTasks {
				fmt.Fprintf(&out, "      %s\tTAGS: [%s]\n", task.Name, strings.Join(task.Tags, ", "))
			}
		}
		if c.listTags {
			slices.Sort(tags)
			fmt.Fprintf(&out, "      TASK TAGS: [%s]\n", strings.Join(slices.Compact(tags), ", "))
		}
	}
	return c.app.println(out.String())
}
