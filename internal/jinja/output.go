package jinja

import (
	"math/big"
	"strings"

	"github.com/wasible/wasible/internal/jinja/py"
	"github.com/wasible/wasible/internal/pyliteral"
	"github.com/wasible/wasible/sdk/value"
)

// typing is how the pieces of output become a value.
type typing uint8

const (
	asText    typing = iota
	asLiteral        // text that looks like a list, dict or bool becomes one
	asNative         // jinja2_native
	asIs             // one piece is the result, and text stays text
)

func (e *Environment) typing(convert bool) typing {
	switch {
	case e.Rules.KeepsTypes:
		return asIs
	case e.Native:
		return asNative
	case convert:
		return asLiteral
	}
	return asText
}

// output collects what a template, macro or block prints. The first piece is
// kept as a value for as long as it is the only one.
type output struct {
	pieces int
	first  value.Value
	text   strings.Builder
	// muted is set after extends, when only the parent prints.
	muted bool
	asIs  bool
}

func (o *output) write(v value.Value) error {
	o.pieces++
	switch o.pieces {
	case 1:
		o.first = v
		return nil
	case 2:
		if err := o.append(o.first); err != nil {
			return err
		}
	}
	return o.append(v)
}

func (o *output) append(v value.Value) error {
	text := toText
	if o.asIs {
		text = pieceText
	}
	s, err := text(v)
	if o.text.Len()+len(s) > py.MaxText {
		return py.ErrTextTooLong
	}
	o.text.WriteString(s)
	return err
}

func toText(v value.Value) (string, error) {
	switch v := v.(type) {
	case string:
		return v, nil
	case value.Bytes:
		return string(v), nil
	}
	return py.Str(v)
}

// print outputs the value of {{ }}.
func (r *renderer) print(v value.Value) (err error) {
	if r.typing == asIs {
		return r.printAsIs(v)
	}
	switch x := v.(type) {
	case nil:
		if r.typing != asNative {
			v = ""
		}
	case value.Undefined:
		return x
	case py.Range, *py.View:
		var items []value.Value
		if items, err = py.Items(v); err != nil {
			return err
		}
		v = value.NewList(items...)
	}
	if r.typing == asText {
		if v, err = toText(v); err != nil {
			return err
		}
	}
	return r.out.write(v)
}

// capture returns what run prints.
func (r *renderer) capture(run func() error) (value.Value, error) {
	outer := r.out
	r.out = &output{asIs: r.typing == asIs}
	err := run()
	inner := r.out
	r.out = outer
	if err != nil {
		return r.passing(nil, err)
	}
	v, err := r.typing.join(inner)
	if r.typing == asLiteral {
		v = r.adopt(v) // as if it had been printed and read back
	}
	return v, err
}

func (t typing) join(o *output) (value.Value, error) {
	switch {
	case o.pieces == 0 && t >= asNative:
		return nil, nil // None
	case o.pieces == 1 && t == asIs:
		return o.first, nil
	case o.pieces != 1:
		return t.read(o.text.String()), nil
	}
	switch v := o.first.(type) {
	case string:
		if t == asText || t == asLiteral && !looksLikeLiteral(v) {
			return o.first, nil
		}
		return t.read(v), nil
	case value.Text:
		if v.Marks == Verbatim && t != asText {
			return v, nil
		}
		return t.read(v.S), nil
	case bool, *value.List, *value.Dict, value.Mapping:
		// Printing these and reading them back would mostly give the same value.
		out, literal, err := py.Printable(v)
		switch {
		case err != nil || literal && t != asText:
			return out, err
		case t != asNative:
			return t.read(value.Repr(out)), nil
		}
	}
	if t == asNative {
		return o.first, nil
	}
	s, err := toText(o.first)
	return t.read(s), err
}

func looksLikeLiteral(s string) bool {
	return s != "" && (s[0] == '[' || s[0] == '{' || s == "True" || s == "False")
}

// read turns printed text into the value that it spells, if the typing allows.
func (t typing) read(s string) value.Value {
	switch {
	case t == asLiteral && looksLikeLiteral(s):
		if v, err := (pyliteral.Dialect{JSONNames: true, NoSets: true}).Eval(s); err == nil {
			return v
		}
	case t == asNative && s != "" && s[0] != ' ' && s[0] != '\t':
		if v, err := (pyliteral.Dialect{NoSets: true}).Eval(s); err == nil {
			if text, isString := v.(string); isString {
				return s[:1] + text + s[:1] // the quotes are kept
			}
			return v
		}
	}
	return s
}

// typed is render, but a lone variable that is a number or None is not printed.
func (r *renderer) typed(t *template) (value.Value, error) {
	if t.lone != "" {
		v, found, err := r.variable(t.lone)
		if err != nil {
			return nil, err
		}
		switch v.(type) {
		case nil, bool, int64, float64, *big.Int:
			if definitions, ok := r.scope.(Definitions); found && (!ok || !definitions.IsTemplated(t.lone)) {
				return v, nil
			}
		}
	}
	return r.render(t)
}

// render runs the main template. Text ends in as many newlines as the source, or more.
func (r *renderer) render(t *template) (value.Value, error) {
	r.out, r.main.asIs = &r.main, r.typing == asIs
	if err := r.run(t, &r.root); err != nil {
		return nil, err
	}
	v, err := r.typing.join(r.out)
	if err != nil {
		return nil, err
	}
	if s, isText := value.AsString(v); isText && (r.typing != asIs || !isOmit(s)) {
		if missing := trailingNewlines(t.src) - trailingNewlines(s); missing > 0 {
			return s + strings.Repeat(t.config.Newline, missing), nil
		}
	} else if r.typing == asNative {
		return py.ExportDefined(v)
	}
	return v, nil
}

func trailingNewlines(s string) int { return len(s) - len(strings.TrimRight(s, "\n")) }
