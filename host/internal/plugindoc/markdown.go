package plugindoc

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wasible/wasible/internal/fqcn"
	"github.com/wasible/wasible/sdk/protocol"
)

const referenceHead = `# Modules, filters, tests and lookups

<!-- "make docs" writes this page from the manifests. -->

These are built in. ` + "`wasible doc NAME`" + ` describes one in full, with its options, examples and needs. Below, a required
option is **bold**, and one that wasible refuses is ~~struck out~~.
`

// Reference returns the page that lists every built-in.
func (c *Catalog) Reference() string {
	var out strings.Builder
	out.WriteString(referenceHead + "\n## Modules\n")
	collections, modules := c.byCollection(protocol.KindModule)
	for _, collection := range collections {
		fmt.Fprintf(&out, "\n### %s\n\n| Module | | Options |\n| --- | --- | --- |\n", collection)
		for _, e := range modules[collection] {
			fmt.Fprintf(&out, "| %s | %s | %s |\n", e.shortNames(), markdownText.Replace(e.summary()), e.optionNames())
		}
	}
	for _, section := range [][2]string{{protocol.KindFilter, "Filters"}, {protocol.KindTest, "Tests"}, {protocol.KindLookup, "Lookups"}} {
		fmt.Fprintf(&out, "\n## %s\n\n", section[1])
		collections, functions := c.byCollection(section[0])
		for _, collection := range collections {
			var names []string
			for _, e := range functions[collection] {
				names = append(names, e.shortNames())
			}
			fmt.Fprintf(&out, "- **%s:** %s\n", collection, strings.Join(names, ", "))
		}
	}
	return out.String()
}

var markdownText = strings.NewReplacer("|", `\|`, "*", `\*`, "<", `\<`)

func (c *Catalog) byCollection(kind string) ([]string, map[string][]Entry) {
	groups := map[string][]Entry{}
	for _, e := range c.All(kind) {
		groups[e.collection()] = append(groups[e.collection()], e)
	}
	others := slices.DeleteFunc(sortedKeys(groups), func(name string) bool { return name == fqcn.Builtin })
	return slices.Insert(others, 0, fqcn.Builtin), groups
}

func (e Entry) shortNames() string {
	names := slices.DeleteFunc(slices.Clone(e.Aliases), func(alias string) bool { return strings.Contains(alias, ".") })
	return "`" + strings.Join(slices.Insert(names, 0, e.Name), "`, `") + "`"
}

func (e Entry) optionNames() string {
	names := sortedKeys(e.Options)
	for i, name := range names {
		if option := e.Options[name]; option.Required {
			names[i] = "**" + name + "**"
		} else if option.Unsupported != "" {
			names[i] = "~~" + name + "~~"
		}
	}
	return strings.Join(names, ", ")
}
