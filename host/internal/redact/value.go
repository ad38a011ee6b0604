package redact

import (
	"encoding/base64"
	"math/big"
	"strings"

	"github.com/wasible/wasible/sdk/value"
)

// masker masks the secrets of a set for one kind of reader.
type masker struct {
	set   *Set
	least kind
}

func (s *Set) forPeople() masker   { return masker{s, vaulted} }
func (s *Set) forPrograms() masker { return masker{s, unlogged} }

// Value returns a copy of v with the secrets in its values masked. Keys stay.
func (s *Set) Value(v value.Value) value.Value { return s.forPeople().Value(v) }

func asText(v value.Value) (string, bool) {
	if bytes, ok := v.(value.Bytes); ok {
		return string(bytes), true
	}
	return value.AsString(v)
}

// scalarText gives the text of a string or a number.
func scalarText(v value.Value) (string, bool) {
	switch v.(type) {
	case int64, float64, *big.Int:
		return value.Str(v), true
	}
	return asText(v)
}

func (m masker) Text(text string) string { return withMasks(text, m.set.toMask(text, m.least)) }

func (m masker) Value(v value.Value) value.Value { return m.named("", v) }

func (m masker) named(name string, v value.Value) value.Value {
	item := func(item value.Value) value.Value {
		if _, isRecord := item.(*value.Dict); isRecord {
			return m.Value(item)
		}
		return m.named(name, item)
	}
	switch v := v.(type) {
	case *value.Dict:
		if m.set.isUnlogged(v) {
			return value.NewDict("censored", Censored)
		}
		return m.dict(name, v)
	case *value.List:
		return value.NewList(each(v.Items, item)...)
	case value.Tuple:
		return value.Tuple(each(v, item))
	}
	text, isScalar := scalarText(v)
	if _, isText := asText(v); isScalar && isNamedSecret(name, text) {
		return Mask
	} else if masked := m.Text(text); masked != text && (isText || (masked == Mask && len(text) >= minNamedLength)) {
		return masked
	}
	return v
}

func each(items []value.Value, mask func(value.Value) value.Value) []value.Value {
	out := make([]value.Value, len(items))
	for i, item := range items {
		out[i] = mask(item)
	}
	return out
}

// Data masks a task's own result, which is not censored for being like that of a no_log task.
func (m masker) Data(d *value.Dict) *value.Dict { return m.dict("", d) }

func (m masker) dict(name string, d *value.Dict) *value.Dict {
	if d == nil {
		return nil
	}
	out, keepsName := d.Clone(), namesAll(name)
	for key, item := range d.All() {
		if !keepsName {
			name = fieldName(d, key)
		}
		switch name {
		case "diff":
			item = m.Diff(item)
		case "cmd":
			item = withoutAssignments(m.pieces(item, " "))
		case "content":
			item = m.content(item, d.At("encoding") == "base64")
		case "stdout_lines", "stderr_lines":
			item = m.pieces(item, "\n")
		default:
			item = m.named(name, item)
		}
		out.Set(key, item)
	}
	return out
}

// content masks a file that slurp has read.
func (m masker) content(v value.Value, isBase64 bool) value.Value {
	if text, ok := asText(v); ok && isBase64 && m.set.inUse.Load() {
		if file, err := base64.StdEncoding.DecodeString(text); err == nil && m.Text(string(file)) != string(file) {
			return Mask
		}
	}
	return m.Value(v)
}

// pieces masks a list that was made by splitting text, perhaps in the middle of a secret.
func (m masker) pieces(v value.Value, separator string) value.Value {
	masked := m.Value(v)
	if _, isList := value.AsSlice(v); !isList || !m.set.inUse.Load() {
		return masked
	}
	if again := acrossPieces(joinItems(v, separator), joinItems(masked, separator), separator, m.Text); again != nil {
		return value.Strings(again)
	}
	return masked
}

// Words masks each word of a command, and the secrets that span several of them.
func Words(words []string, mask func(string) string) []string {
	masked := make([]string, len(words))
	for i, word := range words {
		masked[i] = mask(word)
	}
	if again := acrossPieces(strings.Join(words, " "), strings.Join(masked, " "), " ", mask); again != nil {
		return again
	}
	return masked
}

// acrossPieces masks a text as a whole and splits it again. It returns nil if masking piece by piece has done as much.
func acrossPieces(whole, piecewise, separator string, mask func(string) string) []string {
	together := mask(whole)
	if together == whole || together == piecewise {
		return nil
	}
	return strings.Split(together, separator)
}

// withoutAssignments masks --password=word in a command, though the word is too plain to be masked elsewhere.
func withoutAssignments(command value.Value) value.Value {
	masked, _ := value.Transform(command, func(leaf value.Value) (value.Value, error) { // the function returns no error
		if text, ok := leaf.(string); ok {
			return withMasks(text, assignments(text)), nil
		}
		return leaf, nil
	})
	return masked
}

func joinItems(v value.Value, separator string) string {
	var texts []string
	eachText(v, func(text string) { texts = append(texts, text) })
	return strings.Join(texts, separator)
}
