package lock

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/wasible/wasible/host/internal/atomicfile"
	"github.com/wasible/wasible/internal/manifest"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// Format returns the lock's text: YAML in a fixed order, with one line for each kind of need.
func (f *File) Format() ([]byte, error) {
	var out bytes.Buffer
	fmt.Fprintf(&out, "# The plugins that this project may run, and what each may do. You can narrow a grant here.\nversion: %d\nplugins:\n", version)
	for _, name := range slices.Sorted(maps.Keys(f.Plugins)) {
		fmt.Fprintf(&out, "  %q:\n", name)
		if err := f.Plugins[name].format(&out); err != nil {
			return nil, err
		}
	}
	f.formatUnsandboxed(&out)
	return out.Bytes(), nil
}

func (p *Plugin) format(out *bytes.Buffer) error {
	for _, field := range [][2]string{{"file", p.File}, {"source", p.Source}, {"digest", p.Digest}} {
		if field[1] != "" {
			fmt.Fprintf(out, "    %s: %q\n", field[0], field[1])
		}
	}
	if p.Local {
		out.WriteString("    local: true\n")
	}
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
		if err := formatGrant(out, entry.Name, p.Grants[entry]); err != nil {
			return err
		}
	}
	return nil
}

// Granted returns the entries that have a grant, sorted.
func (p *Plugin) Granted() []Entry {
	return slices.SortedFunc(maps.Keys(p.Grants), func(a, b Entry) int { return cmp.Compare(a.String(), b.String()) })
}

func formatGrant(out *bytes.Buffer, name string, grant protocol.Needs) error {
	if grant.Empty() {
		fmt.Fprintf(out, "      %q: {}\n", name)
		return nil
	}
	needs, err := manifest.ToValue(&grant)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "      %q:\n", name)
	for need, scope := range needs.(*value.Dict).All() {
		fmt.Fprintf(out, "        %s: %s\n", need, appendFlow(nil, scope))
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
