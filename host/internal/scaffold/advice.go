package scaffold

import (
	"fmt"
	"slices"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/sandbox"
	"github.com/wasible/wasible/host/internal/sandbox/grant"
	"github.com/wasible/wasible/sdk/protocol"
)

// Advice says where the needs of the plugin in dir will match nothing in a play, though its cases may pass.
func Advice(dir string) ([]string, error) {
	m, err := loadManifest(dir)
	if err != nil {
		return nil, err
	}
	var advice []string
	for _, d := range catalog.Describe(m, "") {
		all, inCommands := optionsIn(&d.Needs)
		for _, name := range all {
			if problem := problemWith(d, name, slices.Contains(inCommands, name)); problem != "" {
				advice = append(advice, fmt.Sprintf("the needs of the %s %s rest on the option %s, %s", d.Kind, d.Name, name, problem))
			}
		}
	}
	return advice, nil
}

// optionsIn returns, sorted, the options that needs rest on, and those of them that are in a command.
func optionsIn(n *protocol.Needs) (all, inCommands []string) {
	c := &n.Controller
	for _, command := range slices.Concat(n.Exec, c.Exec) {
		for _, word := range command.Argv {
			inCommands = append(inCommands, grant.OptionsIn(word)...)
		}
	}
	all = slices.Concat(inCommands, n.Source, n.Render, n.Save)
	for _, pattern := range slices.Concat(n.Read, n.Write, n.Env, n.Connect, n.Vars, n.Hostvars, n.Facts, n.Handover, c.Stat, c.Read, c.Env, c.Connect) {
		all = append(all, grant.OptionsIn(pattern)...)
	}
	slices.Sort(all)
	return slices.Compact(all), inCommands
}

func problemWith(d *catalog.Definition, name string, inCommand bool) string {
	unnamed := sandbox.InputOption
	if d.Kind == protocol.KindLookup {
		unnamed = sandbox.TermsOption
	}
	switch option, isModule := d.Options[name], d.Kind == protocol.KindModule; {
	case option == nil && (d.Open || !isModule && name == unnamed):
	case option == nil && isModule:
		return "which it does not have"
	case option == nil:
		return "which it does not list; only a keyword argument has a name, and {" + unnamed + "} stands for what comes first"
	case option.Default != nil || option.DefaultFrom != "":
		return "whose default grants nothing: a task that leaves it out is refused. Make it required, or add a need that spells the default out"
	case (option.Type == "dict" || option.Elements == "dict") && !slices.Contains(d.Needs.Source, name):
		return "and a dict matches nothing"
	case inCommand && len(option.Choices) == 0 && (option.Type == "" || option.Type == "str"):
		return `and an empty value matches nothing. If it may be empty, pass it as the command's input, or match it with "*"`
	}
	return ""
}
