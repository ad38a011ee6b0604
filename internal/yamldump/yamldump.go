// Package yamldump writes YAML byte for byte as Ansible does: PyYAML's safe
// dumper on the libyaml emitter.
package yamldump

import (
	"encoding/base64"
	"errors"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/wasible/wasible/sdk/value"
)

// Layout is PyYAML's default_flow_style.
type Layout int

// The layouts of lists and dicts.
const (
	Block      Layout = iota // False
	FlowLeaves               // None: on one line if they hold only scalars
	Flow                     // True
)

// Options are the keywords of yaml.dump. The zero value has PyYAML's defaults,
// with allow_unicode on.
type Options struct {
	Layout        Layout
	Indent        int  // from 2 to 9; otherwise 2
	Width         int  // 80 if too small, and unlimited if negative
	KeepOrder     bool // sort_keys=False
	ExplicitStart bool
	ExplicitEnd   bool
	Canonical     bool
	Style         byte   // default_style: one of ' " | >
	LineBreak     string // "\n" if empty
	// NoAliases writes a list or dict in full each time that it occurs.
	NoAliases bool
	// Tagged is offered every value. One for which it gives a tag, such as
	// "!vault", is written as a literal block.
	Tagged func(value.Value) (tag, text string, ok bool)
}

const maxDepth = 1000

// Dump is yaml.dump.
func Dump(v value.Value, options Options) (string, error) {
	r := representer{Options: options, seen: map[value.Value]*node{}}
	root, err := r.represent(v, 0)
	if err != nil {
		return "", err
	}
	return emitDocument(root, options), nil
}

// node is a scalar, or else a list or dict of children, with keys and values in turn.
type node struct {
	tag      string
	text     string
	style    byte
	children []*node
	flow     bool
	anchor   string
	written  bool
}

func (n *node) isScalar() bool { return n.tag != "!!seq" && n.tag != "!!map" }

type representer struct {
	Options
	seen    map[value.Value]*node
	anchors int
}

func (r *representer) represent(v value.Value, depth int) (*node, error) {
	if depth > maxDepth {
		return nil, errors.New("the value is nested more than " + strconv.Itoa(maxDepth) + " levels deep")
	}
	if r.Tagged != nil {
		if tag, text, ok := r.Tagged(v); ok {
			return &node{tag: tag, text: text, style: '|'}, nil
		}
	}
	switch x := v.(type) {
	case *value.List:
		return r.collection("!!seq", v, x.Items, depth)
	case value.Tuple:
		return r.collection("!!seq", nil, x, depth)
	case *value.Dict:
		return r.collection("!!map", v, r.pairs(x), depth)
	case value.Mapping:
		d, err := value.Materialize(x)
		if err != nil {
			return nil, err
		}
		return r.represent(d, depth)
	case value.Undefined:
		return nil, x
	}
	return r.scalar(v)
}

func (r *representer) pairs(d *value.Dict) []value.Value {
	keys := d.Keys()
	if !r.KeepOrder {
		slices.SortFunc(keys, func(a, b value.Value) int {
			order, _ := value.Compare(a, b) // keys that cannot be ordered are seen below
			return order
		})
		for i := 1; i < len(keys); i++ {
			if _, err := value.Compare(keys[i-1], keys[i]); err != nil {
				keys = d.Keys()
				break
			}
		}
	}
	pairs := make([]value.Value, 0, 2*len(keys))
	for _, key := range keys {
		pairs = append(pairs, key, d.At(key))
	}
	return pairs
}

func (r *representer) collection(tag string, identity value.Value, items []value.Value, depth int) (*node, error) {
	if n := r.seen[identity]; n != nil {
		if n.anchor == "" {
			r.anchors++
			number := strconv.Itoa(r.anchors)
			n.anchor = "id" + strings.Repeat("0", max(0, 3-len(number))) + number
		}
		return n, nil
	}
	n := &node{tag: tag, flow: r.Layout != Block}
	if identity != nil && !r.NoAliases {
		r.seen[identity] = n
	}
	for _, item := range items {
		child, err := r.represent(item, depth+1)
		if err != nil {
			return nil, err
		}
		if r.Layout == FlowLeaves && (!child.isScalar() || child.style != 0) {
			n.flow = false
		}
		n.children = append(n.children, child)
	}
	return n, nil
}

func (r *representer) scalar(v value.Value) (*node, error) {
	n := &node{text: value.Str(v), style: r.Style}
	switch v := v.(type) {
	case nil:
		n.tag, n.text = "!!null", "null"
	case bool:
		n.tag, n.text = "!!bool", strconv.FormatBool(v)
	case int64, *big.Int:
		n.tag = "!!int"
	case float64:
		n.tag, n.text = "!!float", formatFloat(v)
	case value.Time:
		n.tag = "!!timestamp"
	case value.Bytes:
		n.tag, n.text, n.style = "!!binary", base64Lines(v), '|'
	case string, value.Text:
		n.tag = "!!str"
		if !utf8.ValidString(n.text) {
			return nil, errors.New("cannot write text that is not UTF-8 as YAML")
		}
	default:
		return nil, errors.New("cannot represent an object of type " + value.TypeName(v))
	}
	return n, nil
}

func formatFloat(f float64) string {
	text := value.FormatFloat(f)
	switch {
	case math.IsNaN(f):
		return ".nan"
	case math.IsInf(f, 0):
		return strings.Replace(text, "inf", ".inf", 1)
	case !strings.Contains(text, "."):
		return strings.Replace(text, "e", ".0e", 1)
	}
	return text
}

func base64Lines(data []byte) string {
	var out []byte
	for line := range slices.Chunk(data, 57) {
		out = append(base64.StdEncoding.AppendEncode(out, line), '\n')
	}
	return string(out)
}
