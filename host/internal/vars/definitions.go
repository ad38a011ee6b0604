package vars

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/wasible/wasible/host/internal/reshape"
	"github.com/wasible/wasible/internal/yaml"
	"github.com/wasible/wasible/sdk/value"
)

// TrustedDict defines variables whose values wasible has worked out, and which are never rendered.
func TrustedDict(pairs ...value.Value) *value.Dict {
	d := value.NewDict(pairs...)
	for _, key := range d.Keys() {
		if _, isLazy := d.At(key).(Lazy); !isLazy {
			d.Set(key, Trusted(d.At(key)))
		}
	}
	return d
}

// Kept makes a rendered value the definition of a variable. As in Ansible, tuples
// become lists, and trusted text that still holds a template is rendered again when it is used, before 2.19.
func (s *Scope) Kept(rendered Rendered) value.Value {
	rendered.Value = reshape.Copy(rendered.Value, nil)
	if rendered.Marks&value.Trusted == 0 || s.Rules().KeepsTypes {
		return rendered
	}
	marked, _ := value.Transform(rendered.Value, func(leaf value.Value) (value.Value, error) {
		if _, isVerbatim := leaf.(value.Text); isVerbatim {
			return Rendered{Value: leaf, Marks: rendered.Marks}, nil
		}
		return value.Mark(leaf, rendered.Marks), nil
	})
	if HasTemplate(marked) {
		return marked
	}
	return rendered
}

// Showable returns a definition as a result holds it: not rendered, with plain strings, and with vaults closed.
func Showable(definition value.Value) (value.Value, value.Marks) {
	closed, _ := value.Transform(definition, func(leaf value.Value) (value.Value, error) {
		if vaulted, ok := leaf.(yaml.Vaulted); ok {
			return value.NewDict("__ansible_vault", vaulted.Ciphertext), nil
		}
		return leaf, nil
	})
	return value.Strip(closed)
}

// MarkedSecret returns a definition in which every value is secret, numbers too.
func MarkedSecret(definition value.Value) value.Value {
	marked, _ := value.Transform(definition, func(leaf value.Value) (value.Value, error) {
		switch leaf := leaf.(type) {
		case value.Text:
			return value.Text{S: leaf.S, Marks: leaf.Marks | value.Secret}, nil
		case Rendered:
			return Rendered{Value: leaf.Value, Marks: leaf.Marks | value.Secret}, nil
		case string:
			return value.Text{S: leaf, Marks: value.Secret}, nil
		case yaml.Vaulted:
			return leaf, nil
		}
		return Rendered{Value: leaf, Marks: value.Trusted | value.Secret}, nil
	})
	return marked
}

// Number reads a number as a keyword or an option may give it, also with a percent sign.
func Number(v value.Value) (float64, error) {
	n, err := strconv.ParseFloat(strings.TrimSuffix(strings.TrimSpace(value.Str(v)), "%"), 64)
	if err != nil {
		return 0, fmt.Errorf("%s is not a number", value.Repr(v))
	}
	return n, nil
}
