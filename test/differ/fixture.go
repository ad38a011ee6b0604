package main

import (
	"bytes"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/wasible/wasible/sdk/protocol"
)

// commonFile holds the pools, and anchors that every other fixture file may use.
const commonFile = "common.yml"

// fixture is what the generator knows of a module beyond its option spec. README.md describes the fields.
type fixture struct {
	Weight  int
	Action  string
	Bare    float64
	Become  float64
	Diff    float64
	Chances map[string]float64
	Values  map[string][]any
	Starts  [][]string
	Setting setting `yaml:",inline"`

	module string
	spec   *protocol.Entry
}

// setting is the part of a fixture that all its pairs share, and that their outcomes depend on.
type setting struct {
	Debs     []string
	Host     string
	Project  string
	Before   string
	Probe    string
	Clear    string
	Skip     []string
	Vars     map[string]any
	Sets     []string
	Alone    bool
	SameHost bool `yaml:"same_host"`
}

type fixtureFile struct {
	Anchors []any
	Local   []any
	Pools   map[string][]any
	Modules map[string]*fixture
}

// loadFixtures returns the fixtures by their keys, MODULE or MODULE/USE, each with its spec and the pools that apply.
func loadFixtures(folder fs.FS) (map[string]*fixture, error) {
	common, err := fs.ReadFile(folder, commonFile)
	if err != nil {
		return nil, err
	}
	specs, err := builtinSpecs()
	if err != nil {
		return nil, err
	}
	names, err := fs.Glob(folder, "*.yml")
	if err != nil {
		return nil, err
	}
	fixtures := map[string]*fixture{}
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return name == commonFile }) {
		text, err := fs.ReadFile(folder, name)
		if err != nil {
			return nil, err
		}
		var file fixtureFile
		decoder := yaml.NewDecoder(bytes.NewReader(slices.Concat(common, text)))
		decoder.KnownFields(true)
		if err := decoder.Decode(&file); err != nil {
			return nil, fmt.Errorf("%s, read after %s: %w", name, commonFile, err)
		}
		for key, f := range file.Modules {
			f.module, _, _ = strings.Cut(key, "/")
			f.complete(specs[f.module], file.Pools)
			fixtures[key] = f
		}
	}
	return fixtures, nil
}

func (f *fixture) complete(spec *protocol.Entry, pools map[string][]any) {
	if f.Action == "" {
		f.Action = f.module
	}
	// The engine's own actions have no manifest, and an open module takes options that its manifest lacks.
	if spec == nil {
		spec = &protocol.Entry{Spec: protocol.Spec{Options: map[string]*protocol.Option{}}}
	}
	f.spec = spec
	for name := range f.Values {
		if spec.Options[name] == nil {
			spec.Options[name] = &protocol.Option{}
		}
	}
	if f.Values == nil {
		f.Values = map[string][]any{}
	}
	for name, option := range spec.Options {
		if _, given := f.Values[name]; given {
			continue
		}
		f.Values[name] = valuesOfSpec(option)
		if f.Values[name] == nil {
			f.Values[name] = pools[name]
		}
	}
}
