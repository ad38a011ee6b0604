// Package config reads ansible.cfg and the ANSIBLE_* variables.
//
// Settings go by the names in core.go and plugins.go. A getter panics on any
// other name, which is a mistake in the program and never in its input.
package config

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/sdk/value"
)

type kind int

const (
	text kind = iota
	password
	boolean
	integer
	list       // a, b
	path       // relative to the file that gives it
	pathList   // a, b
	searchPath // a:b
)

// unset is the default of a setting that has none.
const unset = "\x00"

type setting struct {
	name     string
	kind     kind
	fallback string
	env      string // variables, split by spaces
	ini      string // section.key, or a key of [defaults], split by spaces
}

var settings = slices.Concat(coreSettings, pluginSettings)

const (
	defaultOrigin = "default"
	fileSetting   = "CONFIG_FILE" // the file in use, listed among the settings
)

type entry struct {
	value  value.Value
	origin string
	place  string // origin with the line, for messages
	secret bool
}

// Config holds every setting. It is safe for concurrent reads.
type Config struct {
	// File is the ansible.cfg in use, or "".
	File string
	// Warnings name what was ignored, and are for the caller to show.
	Warnings []string

	ini     iniFile
	getenv  func(string) (string, bool)
	entries map[string]entry
}

// Load finds ansible.cfg as Ansible does, and reads it and the environment.
func Load() (*Config, error) {
	file, warnings := discover()
	c, err := Read(file, os.LookupEnv)
	if err == nil {
		c.Warnings = append(warnings, c.Warnings...)
	}
	return c, err
}

// Defaults returns the settings as they are with no file and no variables.
func Defaults() *Config {
	c, _ := Read("", func(string) (string, bool) { return "", false }) // only input can fail
	return c
}

// Read reads the given file, or none if it is "", and the given environment.
func Read(file string, getenv func(string) (string, bool)) (*Config, error) {
	c := &Config{File: file, getenv: getenv, entries: make(map[string]entry, len(settings))}
	c.entries[fileSetting] = entry{}
	if file != "" {
		c.entries[fileSetting] = entry{value: file}
		data, err := os.ReadFile(file)
		if err != nil {
			return nil, diag.Optionsf("%w", err)
		}
		if c.ini, err = parseINI(string(data), file); err != nil {
			return nil, err
		}
	}
	for _, s := range settings {
		if err := c.resolve(s); err != nil {
			return nil, err
		}
		if err := c.check(s); err != nil {
			return nil, err
		}
	}
	return c, nil
}

func (c *Config) resolve(s setting) error {
	raw, e, found := c.find(s)
	if found {
		base := ""
		if e.origin == c.File {
			base = filepath.Dir(c.File)
			if s.kind == text || s.kind == password {
				raw = unquote(raw)
			}
		}
		var valid bool
		e.value, valid = c.convert(s.kind, raw, base)
		switch {
		case e.origin == "env: NO_COLOR": // by that convention, any text at all turns colour off
			e.value = true
		case valid:
		case s.kind == boolean:
			c.Warnings = append(c.Warnings, fmt.Sprintf("%s: %q is not a boolean, so %s is off", e.place, raw, s.name))
		case raw == "" && e.origin != c.File:
			found = false
		default:
			return diag.Optionsf("Invalid type for configuration option setting: %s (from %s): %q is not an integer", s.name, e.place, raw)
		}
	}
	if !found {
		e = entry{value: c.defaultOf(s), origin: defaultOrigin}
	}
	e.secret = s.kind == password
	c.entries[s.name] = e
	return nil
}

func (c *Config) find(s setting) (raw string, e entry, found bool) {
	for _, name := range slices.Backward(strings.Fields(s.env)) {
		raw, found = c.getenv(name)
		if found && (raw != "" || name != "NO_COLOR") {
			return raw, entry{origin: "env: " + name, place: "env: " + name}, true
		}
	}
	for _, name := range slices.Backward(strings.Fields(s.ini)) {
		if option, ok := c.ini.get(splitKey(name)); ok {
			return option.text, entry{origin: c.File, place: value.Pos{File: c.File, Line: option.line}.String()}, true
		}
	}
	return "", entry{}, false
}

func (c *Config) defaultOf(s setting) value.Value {
	if s.fallback == unset {
		return nil
	}
	raw := s.fallback
	if rest, ok := strings.CutPrefix(raw, "$ANSIBLE_HOME"); ok {
		raw = c.String("ANSIBLE_HOME") + rest
	}
	v, _ := c.convert(s.kind, raw, "")
	return v
}

func (c *Config) convert(k kind, raw, base string) (v value.Value, valid bool) {
	switch k {
	case boolean:
		b, valid := value.AsBool(raw)
		return b, valid || raw == ""
	case integer:
		n, err := strconv.ParseInt(strings.TrimSpace(raw), 10, 64)
		return n, err == nil
	case path:
		if raw == "" {
			return nil, true
		}
		return c.resolvePath(raw, base), true
	case list, pathList, searchPath:
		separator := ","
		if k == searchPath {
			separator = ":"
		}
		items := value.NewList()
		for item := range strings.SplitSeq(raw, separator) {
			item = strings.TrimSpace(item)
			switch {
			case item == "":
			case k == list:
				items.Items = append(items.Items, unquote(item))
			default:
				items.Items = append(items.Items, c.resolvePath(item, base))
			}
		}
		return items, true
	}
	return raw, true
}

func unquote(s string) string {
	if n := len(s); n > 1 && s[0] == s[n-1] && (s[0] == '"' || s[0] == '\'') && s[n-2] != '\\' {
		return s[1 : n-1]
	}
	return s
}

func (c *Config) entry(name string) entry {
	e, ok := c.entries[name]
	if !ok {
		panic("config: no setting is named " + name)
	}
	return e
}

// String returns a text or path setting, or "" if it has no value.
func (c *Config) String(name string) string {
	if v := c.entry(name).value; v != nil {
		return value.Str(v)
	}
	return ""
}

// Bool returns a boolean setting.
func (c *Config) Bool(name string) bool { return c.entry(name).value == true }

// Int returns an integer setting, or 0 if it has no value.
func (c *Config) Int(name string) int {
	n, _ := c.entry(name).value.(int64)
	return int(n)
}

// List returns a list setting. Paths in it are absolute.
func (c *Config) List(name string) []string {
	items, _ := value.AsSlice(c.entry(name).value)
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = value.Str(item)
	}
	return texts
}

// Enable turns a boolean setting on for a feature that depends on it. It must come before any concurrent read.
func (c *Config) Enable(name string) {
	e := c.entry(name)
	e.value = true
	c.entries[name] = e
}

// Given reports whether the file or the environment gave the setting.
func (c *Config) Given(name string) bool { return c.Origin(name) != defaultOrigin }

// Origin is "default", "env: NAME" or the path of the file.
func (c *Config) Origin(name string) string { return c.entry(name).origin }

// IsSecret reports whether a setting is a password.
func (c *Config) IsSecret(name string) bool { return c.entry(name).secret }

// Lookup returns a setting by a name that may come from the user.
func (c *Config) Lookup(name string) (v value.Value, known bool) {
	e, known := c.entries[name]
	return e.value, known
}

// Names lists the settings in order, with or without those of plugins.
func (c *Config) Names(withPlugins bool) []string {
	names := []string{fileSetting}
	for i, s := range settings {
		if withPlugins || i < len(coreSettings) {
			names = append(names, s.name)
		}
	}
	slices.Sort(names)
	return names
}

// Option reads a setting outside the table, such as a Galaxy server's, from
// the variable ANSIBLE_SECTION_KEY or from the file.
func (c *Config) Option(section, key string) string {
	if v, ok := c.getenv(strings.ToUpper("ANSIBLE_" + strings.ReplaceAll(section, ".", "_") + "_" + key)); ok {
		return v
	}
	option, _ := c.ini.get(section, key)
	return unquote(option.text)
}

// Own returns a key of the section [wasible], which Ansible ignores, and where it stands.
func (c *Config) Own(key string) (text, place string) {
	option, _ := c.ini.get("wasible", key)
	return unquote(option.text), value.Pos{File: c.File, Line: option.line}.String()
}

// ForPlugin returns SECTION.KEY of the file as text, or one of the table's settings by its name. It has no passwords.
func (c *Config) ForPlugin(name string) (v value.Value, file string, found bool) {
	if !strings.Contains(name, ".") {
		v, found = c.Lookup(name)
		return v, c.File, found && !c.IsSecret(name)
	}
	option, found := c.ini.get(splitKey(name))
	isSecret := slices.ContainsFunc(settings, func(s setting) bool {
		return c.IsSecret(s.name) && slices.Contains(strings.Fields(s.ini), strings.TrimPrefix(name, "defaults."))
	})
	return unquote(option.text), c.File, found && !isSecret
}

// IsOwnSource reports whether one of the settings here comes from an environment variable, or from a key given as SECTION.KEY.
func IsOwnSource(name string) bool {
	return slices.ContainsFunc(settings, func(s setting) bool {
		return slices.Contains(strings.Fields(s.env), name) ||
			strings.Contains(name, ".") && slices.Contains(strings.Fields(s.ini), strings.TrimPrefix(name, "defaults."))
	})
}

// Describe gives a setting's type, default and sources.
func (c *Config) Describe(name string) *value.Dict {
	s := setting{kind: path, fallback: unset}
	if i := slices.IndexFunc(settings, func(s setting) bool { return s.name == name }); i >= 0 {
		s = settings[i]
	}
	env, ini := value.NewList(), value.NewList()
	for name := range strings.FieldsSeq(s.env) {
		env.Items = append(env.Items, value.NewDict("name", name))
	}
	for name := range strings.FieldsSeq(s.ini) {
		section, key := splitKey(name)
		ini.Items = append(ini.Items, value.NewDict("key", key, "section", section))
	}
	typeNames := []string{"string", "string", "boolean", "integer", "list", "path", "pathlist", "pathspec"}
	return value.NewDict("default", c.defaultOf(s), "env", env, "ini", ini, "type", typeNames[s.kind])
}

// splitKey leaves dots to the section, as in community.sops.binary.
func splitKey(name string) (section, key string) {
	if dot := strings.LastIndex(name, "."); dot >= 0 {
		return name[:dot], name[dot+1:]
	}
	return "defaults", name
}
