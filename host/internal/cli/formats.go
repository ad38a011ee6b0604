package cli

import (
	"errors"
	"fmt"

	"github.com/pelletier/go-toml/v2"

	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/internal/pyjson"
	"github.com/wasible/wasible/internal/yaml"
	"github.com/wasible/wasible/internal/yamldump"
	"github.com/wasible/wasible/sdk/value"
)

// formatJSON wraps vaulted and unsafe text, so that it is the same when read back.
func formatJSON(data value.Value) (string, error) {
	plain, _ := value.Transform(data, func(leaf value.Value) (value.Value, error) {
		switch leaf := leaf.(type) {
		case yaml.Vaulted:
			return value.NewDict("__ansible_vault", leaf.Ciphertext), nil
		case value.Text:
			if leaf.Marks&value.Trusted != 0 {
				return leaf.S, nil
			}
			return value.NewDict("__ansible_unsafe", leaf.S), nil
		}
		return leaf, nil
	})
	options := pyjson.Options{Indent: "    ", SortKeys: true, Unicode: true}
	text, err := pyjson.Dumps(plain, options)
	if err != nil { // keys of mixed types have no order
		options.SortKeys = false
		return pyjson.Dumps(plain, options)
	}
	return text, nil
}

// formatYAML keeps the tags of vaulted and unsafe text, for the same reason.
func formatYAML(data value.Value) (string, error) {
	type unsafeText struct{ text string }
	plain, _ := value.Transform(data, func(leaf value.Value) (value.Value, error) {
		text, isText := leaf.(value.Text)
		switch {
		case !isText:
			return leaf, nil
		case text.Marks&value.Trusted == 0 && vars.HasTemplate(value.Mark(text, value.Trusted)):
			return unsafeText{text.S}, nil
		}
		return text.S, nil
	})
	return yamldump.Dump(plain, yamldump.Options{NoAliases: true, Tagged: func(v value.Value) (tag, text string, ok bool) {
		if vaulted, ok := v.(yaml.Vaulted); ok {
			return "!vault", vaulted.Ciphertext, true
		}
		unsafe, ok := v.(unsafeText)
		return "!unsafe", unsafe.text, ok
	}})
}

func formatTOML(data value.Value) (string, error) {
	table, err := tomlValue(data)
	if err != nil {
		return "", fmt.Errorf("The source inventory contains a value that cannot be represented in TOML: %w", err)
	}
	text, err := toml.Marshal(table)
	return string(text), err
}

func tomlValue(v value.Value) (out any, err error) {
	if items, ok := value.AsSlice(v); ok {
		array := make([]any, len(items))
		for i := 0; i < len(items) && err == nil; i++ {
			array[i], err = tomlValue(items[i])
		}
		return array, err
	}
	switch v := v.(type) {
	case *value.Dict:
		table := map[string]any{}
		for key, item := range v.All() {
			table[value.Str(key)], err = tomlValue(item)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", value.Str(key), err)
			}
		}
		return table, nil
	case value.Text:
		return v.S, nil
	case value.Time:
		return v.Time, nil
	case string, bool, int64, float64:
		return v, nil
	}
	return nil, errors.New(value.TypeName(v))
}
