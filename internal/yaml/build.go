package yaml

import (
	"slices"

	yamlv3 "gopkg.in/yaml.v3"

	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/sdk/value"
)

// builder turns the nodes of one document into values.
type builder struct {
	file     string
	anchored map[anchorUse]*anchoredValue
	size     int // values so far, with aliases expanded
	aliased  int // the part of size that aliases added
	depth    int
	deepest  int

	onDuplicate OnDuplicate
}

// An anchor is built again when an alias under !unsafe needs other marks.
type anchorUse struct {
	node  *yamlv3.Node
	marks value.Marks
}

type anchoredValue struct {
	value        value.Value
	size, height int
	done         bool
}

// bytesPerValue weighs long text, so that aliases cannot multiply it freely.
const bytesPerValue = 64

func build(document *yamlv3.Node, file string, marks value.Marks, onDuplicate OnDuplicate) (value.Value, error) {
	b := builder{onDuplicate: onDuplicate, file: file, anchored: map[anchorUse]*anchoredValue{}}
	return b.node(document.Content[0], marks)
}

func (b *builder) pos(n *yamlv3.Node) value.Pos {
	return value.Pos{File: b.file, Line: n.Line, Col: n.Column}
}

func (b *builder) node(n *yamlv3.Node, marks value.Marks) (value.Value, error) {
	pos := b.pos(n)
	if n.Kind == yamlv3.AliasNode {
		n = n.Alias
	}
	if n.Anchor == "" {
		return b.content(n, marks)
	}
	use := anchorUse{n, marks}
	if known := b.anchored[use]; known != nil {
		return known.value, b.reuse(known, pos)
	}
	known := &anchoredValue{}
	b.anchored[use] = known
	sizeBefore, deepestBefore := b.size, b.deepest
	b.deepest = b.depth
	v, err := b.content(n, marks)
	*known = anchoredValue{value: v, size: b.size - sizeBefore, height: b.deepest - b.depth, done: true}
	b.deepest = max(b.deepest, deepestBefore)
	return v, err
}

func (b *builder) reuse(known *anchoredValue, pos value.Pos) error {
	b.size += known.size
	b.aliased += known.size
	b.deepest = max(b.deepest, b.depth+known.height)
	switch {
	case !known.done:
		return diag.Parsef(pos, "an alias refers to the value that holds it")
	case b.aliased > maxAliased:
		return diag.Parsef(pos, "aliases expand to more than %d values", maxAliased)
	case b.deepest > maxDepth:
		return tooDeep(pos)
	}
	return nil
}

func (b *builder) content(n *yamlv3.Node, marks value.Marks) (value.Value, error) {
	b.size += 1 + len(n.Value)/bytesPerValue
	tag := ""
	if n.Style&yamlv3.TaggedStyle != 0 {
		tag = n.Tag
	}
	if tag == "!unsafe" {
		marks &^= value.Trusted
	}
	if n.Kind == yamlv3.ScalarNode {
		return scalar(n, tag, marks, b.pos(n))
	}
	b.depth++
	defer func() { b.depth-- }()
	b.deepest = max(b.deepest, b.depth)
	if b.depth > maxDepth {
		return nil, tooDeep(b.pos(n))
	}
	switch isMapping := n.Kind == yamlv3.MappingNode; {
	case isMapping && slices.Contains([]string{"", "!unsafe", "!!map", "!!python/dict"}, tag):
		return b.mapping(n, marks)
	case isMapping && tag == "!!set":
		d, err := b.mapping(n, marks)
		return value.NewList(d.Keys()...), err
	case !isMapping && slices.Contains([]string{"", "!unsafe", "!!seq"}, tag):
		return b.sequence(n, marks)
	case !isMapping && (tag == "!!omap" || tag == "!!pairs"):
		return b.pairs(n, marks)
	}
	return nil, unknownTag(tag, b.pos(n))
}

func unknownTag(tag string, pos value.Pos) error {
	return diag.Parsef(pos, "could not determine a constructor for the tag '%s'", tag)
}

func (b *builder) sequence(n *yamlv3.Node, marks value.Marks) (*value.List, error) {
	items := make([]value.Value, len(n.Content))
	for i, child := range n.Content {
		var err error
		if items[i], err = b.node(child, marks); err != nil {
			return nil, err
		}
	}
	return value.NewList(items...), nil
}

func (b *builder) pairs(n *yamlv3.Node, marks value.Marks) (*value.List, error) {
	list, err := b.sequence(n, marks)
	if err != nil {
		return nil, err
	}
	for i, item := range list.Items {
		d, _ := item.(*value.Dict)
		if d.Len() != 1 {
			return nil, diag.Parsef(b.pos(n.Content[i]), "each item of %s must be a mapping with one key", n.Tag)
		}
		for key, v := range d.All() {
			list.Items[i] = value.Tuple{key, v}
		}
	}
	return list, nil
}

func isMergeKey(n *yamlv3.Node) bool { return n.Tag == "!!merge" }

// mapping sets merged keys first, wherever << stands, so that its own keys win.
func (b *builder) mapping(n *yamlv3.Node, marks value.Marks) (*value.Dict, error) {
	d := &value.Dict{}
	d.SetPos(b.pos(n))
	for pair := range slices.Chunk(n.Content, 2) {
		if isMergeKey(pair[0]) {
			if err := b.merge(d, pair[1], marks); err != nil {
				return nil, err
			}
		}
	}
	merged := d.Clone()
	for pair := range slices.Chunk(n.Content, 2) {
		if isMergeKey(pair[0]) {
			continue
		}
		key, err := b.node(pair[0], 0)
		if err != nil {
			return nil, err
		}
		if !value.Hashable(key) {
			hint := ""
			if n.Style&pair[0].Style&yamlv3.FlowStyle != 0 {
				hint = unquotedTemplateHint
			}
			return nil, diag.Parsef(b.pos(pair[0]), "Syntax Error while loading YAML: found unhashable key%s", hint)
		}
		if b.onDuplicate != nil && d.Has(key) && !merged.Has(key) {
			if err := b.onDuplicate(key, b.pos(pair[0])); err != nil {
				return nil, err
			}
		}
		v, err := b.node(pair[1], marks)
		if err != nil {
			return nil, err
		}
		d.SetAt(key, v, b.pos(pair[0]))
	}
	return d, nil
}

func (b *builder) merge(into *value.Dict, n *yamlv3.Node, marks value.Marks) error {
	v, err := b.node(n, marks)
	if err != nil {
		return err
	}
	sources, isList := value.AsSlice(v)
	if !isList {
		sources = []value.Value{v}
	}
	for _, source := range slices.Backward(sources) {
		d, ok := source.(*value.Dict)
		if !ok {
			return diag.Parsef(b.pos(n), "expected a mapping or list of mappings for merging, but found %s", value.TypeName(source))
		}
		into.Update(d)
	}
	return nil
}
