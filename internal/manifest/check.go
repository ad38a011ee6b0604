package manifest

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wasible/wasible/sdk/protocol"
)

var optionTypes = []string{"", "str", "bool", "int", "float", "path", "list", "dict", "raw", "json", "jsonarg", "bytes", "bits"}

// Check reports the first thing in a manifest that the host could not act on.
func Check(m *protocol.Manifest) error {
	if m.Protocol != protocol.Version {
		return fmt.Errorf("the plugin speaks protocol %d, and this wasible speaks %d", m.Protocol, protocol.Version)
	}
	if !isName(m.Name, "-") {
		return fmt.Errorf("the name %q must be letters, digits, '_' and '-'", m.Name)
	}
	for _, kind := range Kinds {
		entries := *Entries(m, kind)
		for _, name := range slices.Sorted(maps.Keys(entries)) {
			if err := checkEntry(m, kind, name, entries[name]); err != nil {
				return fmt.Errorf("%s %q: %w", kind, name, err)
			}
		}
	}
	return nil
}

func isName(s, punctuation string) bool {
	const word = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
	return s != "" && strings.Trim(s, word+punctuation) == ""
}

func checkEntry(m *protocol.Manifest, kind, name string, e *protocol.Entry) error {
	if !isName(name, "-") {
		return errors.New("a name must be letters, digits, '_' and '-'")
	}
	for _, other := range append([]string{m.Collection, e.Collection}, e.Aliases...) {
		if other != "" && !isName(other, "-.") {
			return fmt.Errorf("%q is not a valid alias or collection", other)
		}
	}
	for _, form := range []string{e.Input, e.Output} {
		if form != "" && (e.Export == "" || form != "text" && form != "json") {
			return errors.New("input and output go with export, and are text or json")
		}
	}
	if _, listed := e.Options[e.FreeForm]; e.FreeForm != "" && !listed && !e.Open {
		return fmt.Errorf("free_form names %q, which is not an option", e.FreeForm)
	}
	if kind != protocol.KindModule && e.Traits != (protocol.Traits{}) {
		return errors.New("only a module has traits such as read_only")
	}
	if e.DefaultsOf != "" && m.Modules[e.DefaultsOf] == nil {
		return fmt.Errorf("defaults_of names %q, which is not a module of this plugin", e.DefaultsOf)
	}
	if kind == protocol.KindModule {
		if err := checkSpec(&e.Spec); err != nil {
			return err
		}
	}
	return CheckNeeds(&e.Needs)
}

func checkSpec(spec *protocol.Spec) error {
	for _, rule := range spec.RequiredIf {
		if len(rule) != 3 && len(rule) != 4 {
			return errors.New("required_if takes [option, value, [options]] and optionally true")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(spec.Options)) {
		if err := checkOption(spec.Options[name]); err != nil {
			return fmt.Errorf("option %q: %w", name, err)
		}
	}
	return nil
}

func checkOption(o *protocol.Option) error {
	for _, typ := range []string{o.Type, o.Elements} {
		if !slices.Contains(optionTypes, typ) {
			return fmt.Errorf("unknown type %q", typ)
		}
	}
	if o.Type == "" || o.Type == "str" {
		for _, v := range append(slices.Clone(o.Choices), o.Default) {
			if _, isBool := v.(bool); isBool {
				return errors.New("it is text, so quote yes, no, true and false in its default and choices")
			}
		}
	}
	if o.DefaultFrom != "" && (o.Type != "" && o.Type != "str" || o.Required || o.NoLog || len(o.Choices) > 0) {
		return errors.New("default_from is for plain text that is optional: it cannot go with another type, required, no_log or choices")
	}
	for name, sub := range o.Options {
		if sub.DefaultFrom != "" || sub.Sensitive {
			return fmt.Errorf("option %q: default_from and sensitive are for a module's own options, not for suboptions", name)
		}
	}
	return checkSpec(&o.Spec)
}

// CheckNeeds reports the first malformed pattern in a need or a grant.
func CheckNeeds(n *protocol.Needs) error {
	for _, command := range slices.Concat(n.Exec, n.Controller.Exec) {
		if rest := slices.Index(command.Argv, "..."); len(command.Argv) == 0 || rest == 0 || rest > 0 && rest < len(command.Argv)-1 {
			return fmt.Errorf("the command %q needs a program first, and \"...\" only last", command.Argv)
		}
	}
	for _, pattern := range slices.Concat(n.Read, n.Write, n.Controller.Write) {
		if pattern == "" || !strings.Contains("/{~*", pattern[:1]) {
			return fmt.Errorf("the path %q must start with /, ~, ** or {option}", pattern)
		}
	}
	return nil
}
