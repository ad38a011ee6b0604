package lock

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/wasible/wasible/host/internal/atomicfile"
	"github.com/wasible/wasible/internal/manifest"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// Format returns the lock's text: YAML in a fixed order, with one line for each kind of need.
func (f *File) Format() ([]byte, error) {
	var out bytes.Buffer
	version := plainVersion
	if len(f.Python)+len(f.Packages) > 0 {
		version = latestVersion
	}
	fmt.Fprintf(&out, "# The plugins that this project may run, and what each may do. You can narrow a grant here.\nversion: %d\nplugins:\n", version)
	for _, name := range slices.Sorted(maps.Keys(f.Plugins)) {
		fmt.Fprintf(&out, "  %q:\n", name)
		if err := f.Plugins[name].format(&out); err != nil {
			return nil, err
		}
	}
	err := f.formatPython(&out)
	f.formatUnsandboxed(&out)
	return out.Bytes(), err
}

func (p *Plugin) format(out *bytes.Buffer) error {
	formatFields(out, p.fields())
	if len(p.Shadows) > 0 {
		out.WriteString("    shadows:\n")
		for _, entry := range p.Shadows {
			fmt.Fprintf(out, "      - %q\n", entry)
		}
	}
	entries := p.Granted()
	for i, entry := range entries {
		if i == 0 || entries[i-1].Kind != entry.Kind {
			fmt.Fprintf(out, "    %ss:\n", entry.Kind)
		}
		if err := formatGrant(out, fmt.Sprintf("      %q", entry.Name), p.Grants[entry]); err != nil {
			return err
		}
	}
	return p.formatRecord(out)
}

// formatRecord writes what the grants rest on, and what an upgrade must know.
func (p *Plugin) formatRecord(out *bytes.Buffer) error {
	if len(p.Aliases) > 0 {
		out.WriteString("    aliases:\n")
	}
	for _, entry := range sortedEntries(p.Aliases) {
		fmt.Fprintf(out, "      %q:\n", entry)
		for _, option := range slices.Sorted(maps.Keys(p.Aliases[entry])) {
			fmt.Fprintf(out, "        %q: %s\n", option, flowNames(p.Aliases[entry][option]))
		}
	}
	if len(p.Withheld) > 0 {
		fmt.Fprintf(out, "    withheld: %s\n", flowNames(p.Withheld))
	}
	if len(p.Asked) > 0 {
		out.WriteString("    asked: # for upgrades; it grants nothing\n")
	}
	for _, entry := range sortedEntries(p.Asked) {
		asked, err := manifest.ToValue(new(p.Asked[entry]))
		if err != nil {
			return err
		}
		fmt.Fprintf(out, "      %q: %s\n", entry, appendFlow(nil, asked))
	}
	return nil
}

func flowNames(names []string) []byte {
	list := value.NewList()
	for _, name := range names {
		list.Items = append(list.Items, name)
	}
	return appendFlow(nil, list)
}

// Granted returns the entries that have a grant, sorted.
func (p *Plugin) Granted() []Entry { return sortedEntries(p.Grants) }

func sortedEntries[V any](m map[Entry]V) []Entry {
	return slices.SortedFunc(maps.Keys(m), func(a, b Entry) int { return cmp.Compare(a.String(), b.String()) })
}

// formatGrant takes the key with its indentation.
func formatGrant(out *bytes.Buffer, key string, grant protocol.Needs) error {
	if grant.Empty() {
		fmt.Fprintf(out, "%s: {}\n", key)
		return nil
	}
	all, err := manifest.ToValue(&grant)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "%s:\n", key)
	indent := key[:len(key)-len(strings.TrimLeft(key, " "))]
	for need, scope := range all.(*value.Dict).All() {
		fmt.Fprintf(out, "%s  %s: %s\n", indent, need, appendFlow(nil, scope))
	}
	return nil
}

// appendFlow writes YAML's flow style. Go's escapes are all YAML's too.
func appendFlow(b []byte, v value.Value) []byte {
	separator := ""
	switch v := v.(type) {
	case *value.List:
		b = append(b, '[')
		for _, item := range v.Items {
			b, separator = appendFlow(append(b, separator...), item), ", "
		}
		return append(b, ']')
	case *value.Dict:
		b = append(b, '{')
		for key, item := range v.All() {
			b, separator = appendFlow(fmt.Appendf(b, "%s%s: ", separator, key), item), ", "
		}
		return append(b, '}')
	case bool:
		return strconv.AppendBool(b, v)
	}
	return strconv.AppendQuote(b, value.Str(v))
}

// Save replaces the lock in dir atomically.
func (f *File) Save(dir string) error {
	text, err := f.Format()
	if err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(dir, Name), text)
}
