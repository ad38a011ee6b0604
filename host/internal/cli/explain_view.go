package cli

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/wasible/wasible/host/internal/explain"
	"github.com/wasible/wasible/host/internal/source"
	"github.com/wasible/wasible/internal/pyjson"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

func (c *explainCommand) describe(name string, reports []*explain.InPlay) string {
	var out strings.Builder
	fmt.Fprintf(&out, "%s on %s\n", name, c.host)
	winners, noted, previous, wasShort := map[string]bool{}, map[string]bool{}, "", false
	for _, report := range reports {
		text := " does not run on " + c.host + "\n"
		if report.Targeted {
			text = "\n" + c.describePlay(report)
			if text == previous {
				text = ": the same\n"
			} else {
				previous = text
			}
		} else if report.MayJoin {
			text = " runs on " + c.host + " only if an earlier group_by or add_host puts it there\n"
		}
		// Plays that take one line each stand together.
		isShort := text[0] != '\n'
		if report.Pos.File != "" {
			if !isShort || !wasShort {
				out.WriteString("\n")
			}
			fmt.Fprintf(&out, "play %s (%s)", report.Name, source.Place(report.Pos))
		}
		out.WriteString(text)
		wasShort = isShort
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

func (c *explainCommand) describePlay(report *explain.InPlay) string {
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
		if replaced := isReplacedLater(outcome, report); i == 0 && (replaced || len(outcome.Caveats) > 0) {
			where = " before any task has run"
		} else if replaced {
			where += ", until a task sets it"
		}
		lines := append([]string{c.show(outcome.Rendered)}, outcome.Caveats...)
		fmt.Fprintf(&out, "  value%s: %s\n", where, strings.ReplaceAll(strings.Join(lines, "\n"), "\n", "\n    "))
	}
	for _, d := range report.Definitions {
		if d.OnceSet != nil {
			fmt.Fprintf(&out, "  value once set from %s: %s\n", placeOf(d), c.show(*d.OnceSet))
		}
	}
	return out.String()
}

// isReplacedLater reports whether a task can set the variable above an outcome's winner.
func isReplacedLater(outcome *explain.Outcome, report *explain.InPlay) bool {
	first := slices.IndexFunc(report.Definitions, func(d *explain.Definition) bool { return d.Outranks || d == outcome.Winner })
	return first >= 0 && report.Definitions[first] != outcome.Winner
}

func (c *explainCommand) listDefinitions(out *strings.Builder, report *explain.InPlay) {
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
func standing(d *explain.Definition, report *explain.InPlay) (mark, remarks string) {
	var said []string
	var tasks []*playbook.Task
	for _, outcome := range report.Outcomes[1:] {
		if outcome.Winner == d {
			tasks = append(tasks, outcome.Tasks...)
		}
	}
	mark = " "
	switch {
	case report.Outcomes[0].Winner == d:
		mark, said = "*", []string{"wins"}
	case len(tasks) > 0:
		mark, said = "+", []string{"wins " + describeTasks(tasks)}
	case d.Outranks:
		mark, said = "+", []string{"wins once set"}
	case slices.ContainsFunc(report.Outcomes, func(o *explain.Outcome) bool { return slices.Contains(o.Merged, d) }):
		said = []string{"merged in"}
	}
	if d.AtRunTime != "" {
		said = append(said, "only at run time: "+d.AtRunTime)
	}
	return mark, strings.Join(said, "; ")
}

func placeOf(d *explain.Definition) string {
	switch d.Pos.File {
	case "":
		return "-"
	case explain.ExtraVarsSource:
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

func (c *explainCommand) show(v explain.Value) string {
	if v.Secret && !c.showSecrets && v.Problem != "" {
		return "not known, for a reason that may quote a secret (see --show-secrets)"
	}
	if v.Secret && !c.showSecrets {
		return "******** (see --show-secrets)"
	}
	if v.Problem != "" {
		return v.Problem
	}
	if !c.showSecrets {
		v.Value = c.app.secrets.Value(v.Value)
	}
	text, err := pyjson.Dumps(v.Value, pyjson.Options{Unicode: true})
	if err != nil {
		return value.Repr(v.Value)
	}
	return text
}
