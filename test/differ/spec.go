package main

import (
	"io/fs"
	"slices"

	"github.com/wasible/wasible/internal/manifest"
	"github.com/wasible/wasible/plugins"
	"github.com/wasible/wasible/sdk/protocol"
)

// builtinSpecs reads the modules' entries from the packs, by name and by alias.
func builtinSpecs() (map[string]*protocol.Entry, error) {
	packs, err := fs.Glob(plugins.Packs(), "*.wasm")
	if err != nil {
		return nil, err
	}
	specs := map[string]*protocol.Entry{}
	for _, pack := range packs {
		wasm, err := fs.ReadFile(plugins.Packs(), pack)
		if err != nil {
			return nil, err
		}
		m, err := manifest.Read(wasm)
		if err != nil {
			return nil, err
		}
		for name, entry := range m.Modules {
			specs[name] = entry
			for _, alias := range entry.Aliases {
				specs[alias] = entry
			}
		}
	}
	return specs, nil
}

// valuesOfSpec returns the values that an option's spec alone suggests, if any.
func valuesOfSpec(option *protocol.Option) []any {
	values := slices.Clone(option.Choices)
	switch option.Type {
	case "bool":
		values = []any{true, false, true, false, "yes", "no"}
		if on, ok := option.Default.(bool); ok {
			values = append(values, !on, !on, !on)
		}
	case "int":
		if option.Default != nil {
			values = append(values, option.Default)
		}
	}
	return values
}
