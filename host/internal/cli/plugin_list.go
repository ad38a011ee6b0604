package cli

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wasible/wasible/host/internal/installer"
	"github.com/wasible/wasible/host/internal/lock"
	"github.com/wasible/wasible/host/internal/needs"
	"github.com/wasible/wasible/host/internal/python/approval"
)

func init() { registerPlugin(pluginListCommand) }

func pluginListCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: "list", Short: "List the plugins in " + lock.Name + ", with their grants", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return withProject(func(project *installer.Project) error {
				var lines []string
				for _, name := range project.Names() {
					lines = append(lines, pinnedLines(cmd.Context(), project, name)...)
				}
				lines = append(lines, approval.List(project.Lock)...)
				for _, name := range project.UnsandboxedNames() {
					lines = append(lines, unsandboxedLines(name, project.Lock.Unsandboxed[name])...)
				}
				return a.println(cmp.Or(needs.PrintableLines(lines), noPlugins))
			})
		},
	}
}

func unsandboxedLines(name string, allowed *lock.Unsandboxed) []string {
	lines := []string{name}
	if allowed.File != "" {
		lines = append(lines, "  file:   "+allowed.File)
	}
	lines = append(lines, "  [!] runs outside the sandbox")
	if allowed.Local {
		lines = append(lines, "  on this machine too")
	}
	if allowed.CheckMode {
		lines = append(lines, "  in check mode too")
	}
	return lines
}

func pinnedLines(ctx context.Context, project *installer.Project, name string) []string {
	pinned, title := project.Lock.Plugins[name], name
	if m, err := project.Installed(ctx, name); err != nil {
		title += " (" + err.Error() + ")"
	} else if m.Version != "" {
		title += " " + m.Version
	}
	lines := []string{title}
	for _, field := range [][2]string{{"file:  ", pinned.File}, {"source:", pinned.Source}, {"digest:", pinned.Digest}} {
		if field[1] != "" {
			lines = append(lines, "  "+field[0]+" "+field[1])
		}
	}
	if key, err := installer.PinnedKey(pinned); err != nil {
		lines = append(lines, "  "+err.Error())
	} else if key != nil {
		lines = append(lines, "  signed: by the key "+key.String())
	}
	for _, entry := range pinned.Shadows {
		lines = append(lines, "  shadows the built-in "+entry.String())
	}
	for _, entry := range pinned.Granted() {
		grant := needs.Split(pinned.Grants[entry])
		for _, item := range grant {
			lines = append(lines, "  "+entry.String()+" may "+grant.Line(item))
		}
		for _, alias := range installer.AliasPhrases(pinned.Aliases[entry]) {
			lines = append(lines, "  "+entry.String()+" takes "+alias)
		}
		lines = append(lines, "  "+entry.String()+" has the level: "+grant.Level().String())
	}
	if len(pinned.Withheld) > 0 {
		lines = append(lines, "  withheld: "+strings.Join(pinned.Withheld, ", "))
	}
	if pinned.Unconfined {
		lines = append(lines, "  [!] its commands run on hosts that cannot confine them too")
	}
	if pinned.Local {
		lines = append(lines, "  its grant holds on this machine too")
	}
	return lines
}
