package failure

import (
	"errors"

	"github.com/wasible/wasible/host/internal/source"
	"github.com/wasible/wasible/internal/argspec"
	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/internal/searchpath"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

// Blame is the part of a task that a failure is put down to. The zero Blame is the module.
type Blame struct {
	Option  string
	Keyword string
	Text    string // within the option's value
	// Known, for an option that does not exist, lists those that do.
	Known []string
}

// BlameFor reads from an error what it is about. args are those of the task, rendered.
func BlameFor(err error, args *value.Dict) Blame {
	if keyword, ok := errors.AsType[*diag.KeywordError](err); ok {
		return Blame{Keyword: keyword.Keyword}
	}
	if option, ok := errors.AsType[*argspec.OptionError](err); ok {
		return Blame{Option: option.Option, Known: option.Known}
	}
	if missing, ok := errors.AsType[*searchpath.NotFoundError](err); ok {
		for name, v := range args.All() {
			if text, _ := v.(string); text == missing.Name {
				return Blame{Option: value.Str(name)}
			}
		}
	}
	return Blame{}
}

// IsZero reports whether nothing more precise than the module is blamed.
func (b Blame) IsZero() bool { return b.Option == "" && b.Keyword == "" }

// culprit is a Blame with its place.
type culprit struct {
	pos     value.Pos
	text    string // within the value there
	unknown string // the name of an option
	known   []string
}

func (at culprit) key() string { return at.pos.String() + "\x00" + at.text + "\x00" + at.unknown }

func (b Blame) locate(task *playbook.Task) culprit {
	if b.Option != "" {
		at := culprit{pos: task.ArgPos(b.Option), text: FirstLine(b.Text), known: b.Known}
		if at.text == "" && at.pos == task.ActionPos() { // in key=value text it has no place of its own
			at.text = b.Option
		}
		if b.Known != nil {
			at.unknown = b.Option
		}
		return at
	}
	for node := range task.Enclosing() {
		if node.Own(b.Keyword) != nil {
			return culprit{pos: node.Keywords().KeyPos(b.Keyword)}
		}
	}
	return culprit{pos: task.ActionPos()}
}

func (x *Explainer) describeCulprit(at culprit) []string {
	lines := x.files.Excerpt(x.files.InValue(at.pos, at.text))
	if nearest := source.Nearest(at.unknown, at.known); nearest != "" && !x.IsVaulted(at.pos.File) {
		lines = append(lines, "did you mean `"+nearest+"`?")
	}
	return lines
}
