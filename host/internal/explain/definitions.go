package explain

import (
	"slices"

	"github.com/wasible/wasible/host/internal/scope"
	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/internal/yaml"
	"github.com/wasible/wasible/sdk/value"
)

// definitionKey tells definitions apart. A line of a file is one definition, however many ways lead to it.
type definitionKey struct {
	pos   value.Pos
	level string // where there is no line
	part  int
}

// seenDefinition is a definition as one task sees it.
type seenDefinition struct {
	*Definition
	layer    int
	replaced bool // by a later part of its own layer
}

// LacksPath is the Problem of a definition without the key or index that was asked for.
const LacksPath = "has no such part"

// definitionsIn returns the variable's definitions in layers, highest first, and adds new ones to the report.
func (q *inquiry) definitionsIn(layers []namedLayer, atRunTime string) (found []seenDefinition) {
	for i, layer := range layers {
		parts := layer.parts
		if !layer.vars.Has(q.name) {
			continue
		} else if len(parts) == 0 {
			parts = []*value.Dict{layer.vars}
		}
		replaced := false
		for n, part := range slices.Backward(parts) {
			if !part.Has(q.name) {
				continue
			}
			key := definitionKey{pos: part.KeyPos(q.name)}
			if key.pos.Line == 0 || key.pos.File == ExtraVarsSource {
				key.level, key.part = layer.level.Name, n
			}
			if q.known[key] == nil {
				q.known[key] = q.newDefinition(layer, part, atRunTime)
			}
			found, replaced = append(found, seenDefinition{q.known[key], i, replaced}), true
		}
	}
	q.rank(found)
	return found
}

// ExtraVarsSource stands for a file in the places of variables that -e gave as text.
const ExtraVarsSource = "--extra-vars"

func (q *inquiry) newDefinition(layer namedLayer, part *value.Dict, atRunTime string) *Definition {
	d := &Definition{Level: layer.level, Pos: part.KeyPos(q.name), AtRunTime: atRunTime}
	if layer.tier == scope.TierPrompts {
		d.AtRunTime = "asked when the play starts"
	}
	written := q.withSecretsMarked(part).At(q.name)
	d.Written.Secret = q.parts.Explainer.IsVaulted(d.Pos.File)
	if final, ok := written.(vars.Rendered); ok {
		written = value.Mark(final.Value, final.Marks)
		d.Written.Secret = d.Written.Secret || final.Marks&value.Secret != 0
	}
	if _, isComputed := written.(vars.Lazy); isComputed {
		d.Written.Problem = "worked out by wasible"
		return d
	} else if undefined, ok := written.(value.Undefined); ok {
		d.Written.Problem = undefined.Message
		return d
	}
	for i := 0; i < len(q.path) && !isTemplated(written); i++ {
		dict, _ := written.(*value.Dict)
		var found bool
		written, found = q.path[i : i+1].In(written)
		if !found {
			d.Written.Problem = LacksPath
			return d
		}
		if pos := dict.KeyPos(q.path[i]); pos.File == d.Pos.File {
			d.Pos = pos
		}
	}
	d.Written.Value, _ = value.Transform(written, func(leaf value.Value) (value.Value, error) {
		marks := value.Marks(0)
		switch typed := leaf.(type) {
		case yaml.Vaulted:
			leaf, marks = "!vault", value.Secret
			if text, err := q.parts.Files.Open(typed); err == nil {
				leaf = text
			}
		case vars.Rendered:
			leaf, marks = typed.Value, typed.Marks
		case value.Text:
			leaf, marks = typed.S, typed.Marks
		}
		d.Written.Secret = d.Written.Secret || marks&value.Secret != 0
		return leaf, nil
	})
	return d
}

func isTemplated(v value.Value) bool {
	_, isText := v.(value.Text)
	return isText && vars.HasTemplate(v)
}

// rank puts each new definition below the one that this task saw above it.
// Among those that no one task sees together, the number of the level decides.
func (q *inquiry) rank(found []seenDefinition) {
	at := 0
	for _, s := range found {
		all := q.report.Definitions
		if i := slices.Index(all, s.Definition); i >= 0 {
			at = max(at, i+1)
			continue
		}
		for at < len(all) && all[at].Level.Number >= s.Level.Number &&
			!slices.ContainsFunc(found, func(other seenDefinition) bool { return other.Definition == all[at] }) {
			at++
		}
		q.report.Definitions = slices.Insert(all, at, s.Definition)
		at++
	}
}
