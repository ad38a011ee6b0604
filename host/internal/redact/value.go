package redact

import (
	"encoding/base64"
	"math/big"
	"slices"
	"strings"

	"github.com/wasible/wasible/sdk/value"
)

func asText(v value.Value) (string, bool) {
	if bytes, ok := v.(value.Bytes); ok {
		return string(bytes), true
	}
	return value.AsString(v)
}

func isNumber(v value.Value) bool {
	switch v.(type) {
	case int64, float64, *big.Int:
		return true
	}
	return false
}

// Value returns v with the secrets in its values masked. Keys stay, and v itself is not changed.
func (s *Set) Value(v value.Value) value.Value {
	if !s.inUse.Load() {
		return v
	}
	switch v := v.(type) {
	case *value.Dict:
		return s.dict(v)
	case *value.List:
		return value.NewList(each(v.Items, s.Value)...)
	case value.Tuple:
		return value.Tuple(each(v, s.Value))
	}
	if text, ok := asText(v); ok {
		if masked := s.Text(text); masked != text {
			return masked
		}
	} else if isNumber(v) {
		if text := value.Str(v); len(text) >= minLength && s.Text(text) == Mask {
			return Mask
		}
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

func (s *Set) dict(d *value.Dict) *value.Dict {
	if d == nil || !s.inUse.Load() {
		return d
	}
	out := d.Clone()
	for key, item := range d.All() {
		switch key {
		case "diff":
			item = s.diff(item)
		case "cmd":
			item = s.pieces(item, " ")
		case "content":
			item = s.content(item, d.At("encoding") == "base64")
		case "stdout_lines", "stderr_lines":
			item = s.pieces(item, "\n")
		default:
			item = s.Value(item)
		}
		out.Set(key, item)
	}
	return out
}

// content masks a file that slurp has read.
func (s *Set) content(v value.Value, isBase64 bool) value.Value {
	if text, ok := asText(v); ok && isBase64 {
		if file, err := base64.StdEncoding.DecodeString(text); err == nil && s.Text(string(file)) != string(file) {
			return Mask
		}
	}
	return s.Value(v)
}

// pieces masks a list that was made by splitting text, perhaps in the middle of a secret.
func (s *Set) pieces(v value.Value, separator string) value.Value {
	join := func(v value.Value) string {
		items, _ := value.AsSlice(v)
		texts := make([]string, len(items))
		for i, item := range items {
			texts[i] = value.Str(item)
		}
		return strings.Join(texts, separator)
	}
	masked, whole := s.Value(v), join(v)
	if together := s.Text(whole); together != whole && together != join(masked) {
		return value.Strings(strings.Split(together, separator))
	}
	return masked
}

// diff masks a result's diff: one dict or a list of them.
func (s *Set) diff(v value.Value) value.Value {
	if !s.inUse.Load() {
		return v
	}
	if parts, ok := value.AsSlice(v); ok {
		return value.NewList(each(parts, s.diff)...)
	}
	change, ok := v.(*value.Dict)
	if !ok {
		return s.Value(v)
	}
	out := s.dict(change)
	before, hasBefore := asText(change.At("before"))
	if after, hasAfter := asText(change.At("after")); hasBefore && hasAfter {
		out.Set("before", s.replaced(before, after))
	}
	return out
}

// replaced masks the old side of a diff. A line that gives way to a secret holds the
// old secret, which no vault knows any more. It is marked, or the change would not show.
func (s *Set) replaced(before, after string) string {
	oldLines, newLines := strings.Split(before, "\n"), strings.Split(after, "\n")
	wasThere, stays := map[string]bool{}, map[string]string{}
	for _, line := range oldLines {
		wasThere[line] = true
	}
	var leads []string // what stands before the secret on each new line
	for i, masked := range strings.Split(s.Text(after), "\n") {
		line := newLines[i]
		stays[line] = masked
		if lead, _, _ := strings.Cut(masked, Mask); masked != line && !wasThere[line] && !slices.Contains(leads, lead) {
			leads = append(leads, lead)
		}
	}
	shown := strings.Split(s.Text(before), "\n")
	for i, line := range oldLines {
		if masked, ok := stays[line]; ok {
			shown[i] = masked
			continue
		}
		for _, lead := range leads {
			if line != "" && strings.HasPrefix(shown[i], lead) {
				shown[i] = lead + Mask
			}
		}
		if shown[i] != line {
			shown[i] += " (old)"
		}
	}
	return strings.Join(shown, "\n")
}
