package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/wasible/wasible/host/internal/config"
	"github.com/wasible/wasible/host/internal/engine"
	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/host/internal/source"
	"github.com/wasible/wasible/internal/pyjson"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

func init() { register("", newExplainCommand) }

type explainCommand struct {
	*app
	inventory         inventoryFlags
	vault             vaultFlags
	extraVars         extraVarsFlags
	host, playbookDir string
	showSecrets       bool
}

func newExplainCommand(a *app) *cobra.Command {
	c := &explainCommand{app: a}
	cmd := subcommand("explain [flags] VARIABLE --host HOST [PLAYBOOK]",
		"Show where a variable is defined, and which definition wins", cobra.RangeArgs(1, 2), c.run)
	flags := cmd.Flags()
	c.inventory.addTo(flags)
	c.vault.addTo(flags)
	c.extraVars.addTo(flags)
	flags.StringVar(&c.host, "host", "", "the `HOST` whose variable it is")
	flags.StringVar(&c.playbookDir, "playbook-dir", "", "without a playbook, also read group_vars and host_vars in `DIR`")
	flags.BoolVar(&c.showSecrets, "show-secrets", false, "show vaulted values and passwords")
	return cmd
}

// warningsOnly passes on the one kind of event that there is when nothing runs.
type warningsOnly struct{ *app }

func (w warningsOnly) Emit(e event.Event) {
	if warning, ok := e.(event.Warning); ok {
		w.warn(warning.Message)
	}
}

func (c *explainCommand) run(args []string) error {
	if c.host == "" {
		return usagef("--host is required")
	}
	if len(args) > 1 && c.playbookDir != "" {
		return usagef("--playbook-dir is for use without a playbook")
	}
	files, err := c.vault.loader(c.app)
	if err != nil {
		return err
	}
	options := engine.Options{AnsibleVersion: ansibleVersion(), Limit: c.inventory.limit}
	if options.ExtraVars, err = c.extraVars.load(c.app, files); err != nil {
		return err
	}
	e, err := engine.New(c.config, files, warningsOnly{c.app}, options)
	if err != nil {
		return err
	}
	defer e.Close()
	inspector := e.Inspect()
	inspector.AllowHarmlessLookups()
	sources := c.inventoryOptions(files, options.ExtraVars)
	sources.Render, sources.CachedFacts = e.RenderWith, e.CachedFacts
	hosts, err := c.inventory.load(c.app, sources)
	if err != nil {
		return err
	}
	e.SetInventory(hosts)
	query := engine.VariableQuery{Expression: args[0], Host: c.host, ExtraVars: c.extraVars.parts}
	if len(args) > 1 {
		query.Plays, err = e.Load(args[1])
	} else { // as an ad-hoc command sees it
		query.Plays, err = e.LoadAdHoc(value.NewDict("hosts", "all"), config.AbsPath(cmp.Or(c.playbookDir, c.config.String("PLAYBOOK_DIR"), ".")))
	}
	if err != nil {
		return err
	}
	ctx, stop := interruptible()
	defer stop()
	reports, err := inspector.Variable(ctx, query)
	if err != nil {
		return err
	}
	text := c.describe(args[0], reports)
	if !c.showSecrets {
		text = c.secrets.Text(text)
	}
	if err := c.println(source.Printable(text)); err != nil || slices.ContainsFunc(reports, hasPath) {
		return err
	}
	return fmt.Errorf("No definition has '%s'.", args[0])
}

// hasPath is false if the variable exists, but never with the part that was asked for.
func hasPath(report *engine.VariableInPlay) bool {
	return slices.ContainsFunc(report.Definitions, func(d *engine.VariableDefinition) bool { return d.Written.Problem != engine.LacksPath })
}

func (c *explainCommand) describe(name string, reports []*engine.VariableInPlay) string {
	var out strings.Builder
	fmt.Fprintf(&out, "%s on %s\n", name, c.host)
	winners, noted, previous := map[string]bool{}, map[string]bool{}, ""
	for _, report := range reports {
		if report.Pos.File != "" {
			fmt.Fprintf(&out, "\nplay %s (%s)", report.Name, source.Place(report.Pos))
		}
		if !report.Targeted {
			fmt.Fprintf(&out, " does not run on %s\n", c.host)
			continue
		}
		if text := c.describePlay(report); text == previous {
			out.WriteString(": the same\n")
		} else {
			previous = text
			out.WriteString("\n" + text)
		}
		for _, outcome := range report.Outcomes {
			if outcome.Winner != nil {
				winners[placeOf(outcome.Winner)] = true
			}
		}
		for _, note := range report.Notes {
			if !noted[note] {
				noted[note] = true
				fmt.Fprintf(&out, "  note: %s\n", note)
			}
		}
	}
	if len(winners) > 1 {
		out.WriteString("\nThe winner differs by play, role or task.\n")
	}
	return out.String()
}

func (c *explainCommand) describePlay(report *engine.VariableInPlay) string {
	var out strings.Builder
	c.listDefinitions(&out, report)
	for i, outcome := range report.Outcomes {
		where := ""
		if i > 0 {
			where = " " + describeTasks(outcome.Tasks)
		}
		if i > 0 && outcome.Winner != nil {
			where += ", from " + placeOf(outcome.Winner)
		}
		if i == 0 && slices.ContainsFunc(report.Definitions, func(d *engine.VariableDefinition) bool { return d.Outranks }) {
			where = " before any task has run"
		}
		fmt.Fprintf(&out, "  value%s: %s\n", where, strings.ReplaceAll(c.show(outcome.Rendered), "\n", "\n    "))
	}
	return out.String()
}

func (c *explainCommand) listDefinitions(out *strings.Builder, report *engine.VariableInPlay) {
	const longest = 60
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, d := range report.Definitions {
		mark, remarks := standing(d, report)
		number, level := " -", d.Level.Name
		if d.Level.Number > 0 {
			number = fmt.Sprintf("%2d", d.Level.Number)
		}
		if d.Level.Of != "" {
			level += " (" + d.Level.Of + ")"
		}
		written := []rune(c.show(d.Written))
		if len(written) > longest {
			written = append(written[:longest], []rune("...")...)
		}
		if d.Written.Problem != "" && string(written) == d.Written.Problem {
			written = []rune("(" + d.Written.Problem + ")")
		}
		if remarks != "" {
			remarks = "  <- " + remarks
		}
		fmt.Fprintf(table, "  %s %s %s\t%s\t%s%s\n", mark, number, level, placeOf(d), string(written), remarks)
	}
	_ = table.Flush() // a strings.Builder does not fail
}

// standing says where a definition counts.
func standing(d *engine.VariableDefinition, report *engine.VariableInPlay) (mark, remarks string) {
	var said []string
	var tasks []*playbook.Task
	for _, outcome := range report.Outcomes[1:] {
		if outcome.Winner == d {
			tasks = append(tasks, outcome.Tasks...)
		}
	}
	switch mark = " "; {
	case report.Outcomes[0].Winner == d:
		mark, said = "*", []string{"wins"}
	case len(tasks) > 0:
		mark, said = "+", []string{"wins " + describeTasks(tasks)}
	case d.Outranks:
		mark, said = "+", []string{"wins once set"}
	case slices.ContainsFunc(report.Outcomes, func(o *engine.VariableOutcome) bool { return slices.Contains(o.Merged, d) }):
		said = []string{"merged in"}
	}
	if d.AtRunTime != "" {
		said = append(said, "only at run time: "+d.AtRunTime)
	}
	return mark, strings.Join(said, "; ")
}

func placeOf(d *engine.VariableDefinition) string {
	switch d.Pos.File {
	case "":
		return "-"
	case engine.ExtraVarsSource:
		return d.Pos.File
	}
	return source.Place(d.Pos)
}

func describeTasks(tasks []*playbook.Task) string {
	const most = 3
	var places []string
	for _, task := range tasks {
		if place := source.Place(task.Pos); !slices.Contains(places, place) {
			places = append(places, place)
		}
	}
	if len(places) > most {
		places = append(places[:most-1], strconv.Itoa(len(places)-most+1)+" more tasks")
	}
	text := "at " + strings.Join(places, ", ")
	if role := tasks[0].Role; role != nil && !slices.ContainsFunc(tasks, func(t *playbook.Task) bool { return t.Role == nil || t.Role.Path != role.Path }) {
		text = "in role " + role.FullName() + " " + text
	}
	return text
}

func (c *explainCommand) show(v engine.VariableValue) string {
	if v.Secret && !c.showSecrets {
		return "******** (see --show-secrets)"
	}
	if v.Problem != "" {
		return v.Problem
	}
	if !c.showSecrets {
		v.Value = c.secrets.Value(v.Value)
	}
	text, err := pyjson.Dumps(v.Value, pyjson.Options{Unicode: true})
	if err != nil {
		return value.Repr(v.Value)
	}
	return text
}
