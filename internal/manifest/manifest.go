package manifest

import (
	"fmt"
	"os"

	"github.com/wasible/wasible/internal/yaml"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// Kinds lists the kinds of entry in the order in which they are shown.
var Kinds = []string{protocol.KindModule, protocol.KindFilter, protocol.KindTest, protocol.KindLookup}

// Entries returns the field of m that holds the entries of one kind.
func Entries(m *protocol.Manifest, kind string) *map[string]*protocol.Entry {
	switch kind {
	case protocol.KindModule:
		return &m.Modules
	case protocol.KindFilter:
		return &m.Filters
	case protocol.KindTest:
		return &m.Tests
	}
	return &m.Lookups
}

// Load reads a manifest from a YAML file.
func Load(file string) (*protocol.Manifest, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	return FromYAML(data, file)
}

// FromYAML reads a manifest as an author writes it. Embed checks it.
func FromYAML(data []byte, file string) (*protocol.Manifest, error) {
	v, err := yaml.Load(data, file, 0)
	if err != nil {
		return nil, err
	}
	var m protocol.Manifest
	if err := FromValue(v, &m); err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return &m, nil
}

// FromValue fills a message from data that has the shape of its wire form.
func FromValue(v value.Value, m protocol.Message) error {
	wire, err := protocol.AppendValue(nil, v)
	if err != nil {
		return err
	}
	return protocol.ParseStrict(wire, m)
}

// ToValue is the reverse of FromValue.
func ToValue(m protocol.Message) (value.Value, error) {
	wire, err := protocol.Append(nil, m)
	if err != nil {
		return nil, err
	}
	return protocol.ParseValue(wire)
}

func parse(text []byte) (*protocol.Manifest, error) {
	var m protocol.Manifest
	err := protocol.ParseStrict(text, &m)
	// A later protocol's new fields are not the cause worth reporting.
	if err == nil || m.Protocol > protocol.Version {
		err = Check(&m)
	}
	if err != nil {
		return nil, fmt.Errorf("bad manifest: %w", err)
	}
	return &m, nil
}
