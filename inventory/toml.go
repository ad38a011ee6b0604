package inventory

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/wasible/wasible/internal/datafile"
	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/sdk/value"
)

func (g *graph) readTOML(path string) error {
	data, secret, err := g.ReadFile(path)
	if err != nil {
		return err
	}
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	var table map[string]any
	if err := toml.Unmarshal(data, &table); err != nil {
		pos := value.Pos{File: path}
		if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
			pos.Line, pos.Col = syntax.Position()
		}
		return diag.Parsef(pos, "%w", err)
	}
	groups := value.Mark(tomlKeys(data).convert(table, path), datafile.Marks(secret)).(*value.Dict)
	// Unlike YAML, TOML names children in a list.
	for _, definition := range groups.All() {
		sections, _ := definition.(*value.Dict)
		if names, ok := value.AsSlice(sections.At("children")); ok {
			children := &value.Dict{}
			for _, name := range names {
				children.Set(name, nil)
			}
			sections.Set("children", children)
		}
	}
	return g.readTree(groups, "TOML")
}

// keyTree holds the order of keys in the file, which the decoder's maps lose.
type keyTree struct {
	rank     int
	children map[string]*keyTree
}

func tomlKeys(data []byte) *keyTree {
	root := &keyTree{}
	table := root
	var parser unstable.Parser
	for parser.Reset(data); parser.NextExpression(); {
		if n := parser.Expression(); n.Kind == unstable.KeyValue {
			table.record(n)
		} else {
			table = root.descend(n)
		}
	}
	return root
}

func (t *keyTree) child(key string) *keyTree {
	if t.children == nil {
		t.children = map[string]*keyTree{}
	}
	if t.children[key] == nil {
		t.children[key] = &keyTree{rank: len(t.children)}
	}
	return t.children[key]
}

func (t *keyTree) descend(n *unstable.Node) *keyTree {
	for parts := n.Key(); parts.Next(); {
		t = t.child(string(parts.Node().Data))
	}
	return t
}

func (t *keyTree) record(n *unstable.Node) {
	if n.Kind == unstable.KeyValue {
		t.descend(n).record(n.Value())
		return
	}
	for items := n.Children(); items.Next(); {
		t.record(items.Node())
	}
}

func (t *keyTree) convert(decoded any, file string) value.Value {
	switch v := decoded.(type) {
	case map[string]any:
		d := &value.Dict{}
		d.SetPos(value.Pos{File: file})
		for _, key := range slices.SortedFunc(maps.Keys(v), func(a, b string) int { return cmp.Compare(t.child(a).rank, t.child(b).rank) }) {
			d.Set(key, t.child(key).convert(v[key], file))
		}
		return d
	case []any:
		for i := range v {
			v[i] = t.convert(v[i], file)
		}
		return value.NewList(v...)
	case time.Time:
		return value.Time{Time: v, Zoned: true}
	case toml.LocalDateTime:
		return value.Time{Time: v.AsTime(time.UTC)}
	case toml.LocalDate:
		return value.Time{Time: v.AsTime(time.UTC), DateOnly: true}
	case fmt.Stringer: // a time of day
		return v.String()
	}
	return decoded
}
