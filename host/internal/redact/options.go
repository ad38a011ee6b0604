package redact

import (
	"cmp"
	"slices"
	"strings"

	"github.com/wasible/wasible/sdk/value"
)

// NoLogOption is what Ansible puts in place of the value of a module's no_log option.
const NoLogOption = "VALUE_SPECIFIED_IN_NO_LOG_PARAMETER"

// WithoutOptions returns d without secrets, the values of a module's no_log options.
// A value that is one of them becomes whole, and within a longer text they become Mask.
func WithoutOptions(d *value.Dict, secrets []string, whole string) *value.Dict {
	if d == nil || len(secrets) == 0 {
		return d
	}
	hidden, _ := value.Transform(d, func(leaf value.Value) (value.Value, error) { // the function returns no error
		switch leaf := leaf.(type) {
		case nil, bool:
			return leaf, nil
		case value.Bytes:
			return value.Bytes(TextWithout(string(leaf), secrets)), nil
		}
		text := value.Str(leaf)
		masked := TextWithout(text, secrets)
		_, isText := value.AsString(leaf)
		switch {
		case masked == text:
			return leaf, nil
		case isText && !slices.Contains(secrets, text):
			return masked, nil
		}
		return whole, nil
	})
	return hidden.(*value.Dict)
}

// Arguments returns a task's rendered arguments as they may be shown. One that was made from a secret is masked whole.
func (s *Set) Arguments(args *value.Dict, marks map[string]value.Marks, noLogOptions []string) *value.Dict {
	shown := &value.Dict{}
	for key, v := range args.All() {
		name := value.Str(key)
		v, _ = value.Strip(v)
		if marks[name]&value.Secret != 0 && !s.IsPlain(v) {
			v = Mask
		}
		shown.Set(name, withoutAssignments(v))
	}
	return s.forPeople().Data(WithoutOptions(shown, noLogOptions, Mask))
}

// TextWithout masks exactly these secrets in text.
func TextWithout(text string, secrets []string) string {
	// Longer ones go first, in case one holds another.
	for _, secret := range slices.SortedFunc(slices.Values(secrets), func(a, b string) int { return cmp.Compare(len(b), len(a)) }) {
		text = strings.ReplaceAll(text, secret, Mask)
	}
	return text
}
