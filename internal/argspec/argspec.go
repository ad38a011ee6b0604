// Package argspec checks options against a spec, as Ansible does for modules and roles.
package argspec

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// Result is the outcome of Validate.
type Result struct {
	// Options are typed, under their main names, with defaults filled in.
	Options *value.Dict
	// Given are the main names of the options that the caller set.
	Given []string
	// Secrets are the texts within no_log options, even if there are errors.
	Secrets  []string
	Warnings []string
	// Errors are *OptionError, in Ansible's order. A module reports only the first.
	Errors []error
}

// OptionError is something wrong with a task's options.
type OptionError struct {
	// Option is the top-level option at fault, as the task wrote it, or "" if no one is.
	Option string
	// Unknown says that there is no such option. Known then has those that there are, and their aliases.
	Unknown bool
	Known   []string
	Message string
}

func (e *OptionError) Error() string { return e.Message }

type validator struct {
	Result
	written   map[string]string // a top-level option's main name → the name that the task used
	stray     *OptionError      // for the first unknown option
	module    string
	unknown   []string
	supported string // the options that the first of the unknown ones could have been
}

// Validate checks given, which it does not change. The name is the module's, or "" for a role.
func Validate(name string, spec protocol.Spec, given *value.Dict) Result {
	v := validator{module: name, written: map[string]string{}}
	v.Options, v.Given = v.level(&spec, given, nil)
	if len(v.unknown) > 0 {
		slices.Sort(v.unknown)
		message := strings.Join(slices.Compact(v.unknown), ", ") + ". Supported parameters include: " + v.supported + "."
		if name != "" {
			message = "Unsupported parameters for (" + name + ") module: " + message
		}
		v.stray.Message = message
		v.Errors = append(v.Errors, v.stray)
	}
	return v.Result
}

// Knows reports whether key is an option of spec or an alias of one.
func Knows(spec *protocol.Spec, key value.Value) bool {
	name, _ := key.(string)
	if spec.Options[name] != nil {
		return true
	}
	for _, option := range spec.Options {
		if slices.Contains(option.Aliases, name) {
			return true
		}
	}
	return false
}

// A trail names the options that enclose a suboption.
type trail []string

func (t trail) String() string { return strings.Join(t, " -> ") }

func (t trail) dotted(name string) string { return strings.Join(append(slices.Clone(t), name), ".") }

// blame adds an error about the option name, which may be "".
func (v *validator) blame(within trail, name, message string) {
	v.Errors = append(v.Errors, &OptionError{Option: v.topLevel(within, name), Message: message})
}

func (v *validator) topLevel(within trail, name string) string {
	if len(within) > 0 {
		name = within[0]
	}
	return v.written[name]
}

// fail is blame for the outcome of a check, which is "" if it has passed.
func (v *validator) fail(within trail, name, message string) {
	if message == "" {
		return
	}
	if len(within) > 0 {
		message += " found in " + within.String()
	}
	v.blame(within, name, message)
}

func (v *validator) level(spec *protocol.Spec, given *value.Dict, within trail) (options *value.Dict, set []string) {
	names := slices.Sorted(maps.Keys(spec.Options))
	options = v.underMainNames(spec, names, given, within)
	v.noteUnknown(spec, names, given, within)
	clash, first := checkExclusive(spec, options)
	v.fail(within, first, clash)
	var missing []string
	for _, name := range names {
		switch option := spec.Options[name]; {
		case options.Has(name):
			set = append(set, name)
		case option.Default != nil:
			options.Set(name, option.Default)
		case option.Required:
			missing = append(missing, name)
		}
	}
	if len(missing) > 0 {
		v.fail(within, "", "missing required arguments: "+strings.Join(missing, ", "))
	}
	for _, name := range names {
		v.convertOption(name, spec.Options[name], options, within)
	}
	for _, name := range names {
		v.fail(within, name, checkChoices(name, spec.Options[name], options))
	}
	for _, check := range []func(*protocol.Spec, *value.Dict) string{checkTogether, checkOneOf, checkRequiredIf, checkRequiredBy} {
		v.fail(within, "", check(spec, options))
	}
	for _, name := range names {
		v.descend(name, spec.Options[name], options, within)
	}
	return options, set
}

func (v *validator) underMainNames(spec *protocol.Spec, names []string, given *value.Dict, within trail) *value.Dict {
	options := &value.Dict{}
	for _, name := range names {
		option := spec.Options[name]
		for _, alias := range slices.Concat([]string{name}, option.Aliases) {
			x, ok := given.Get(alias)
			if !ok {
				continue
			}
			if options.Has(name) {
				v.Warnings = append(v.Warnings, "Both option "+within.dotted(name)+" and its alias "+within.dotted(alias)+" are set.")
			}
			options.Set(name, x)
			if len(within) == 0 {
				v.written[name] = alias
			}
		}
		if option.NoLog {
			v.noteSecrets(options.At(name))
		}
	}
	return options
}

func (v *validator) noteSecrets(x value.Value) {
	_, _ = value.Transform(x, func(leaf value.Value) (value.Value, error) { // the function returns no error
		if _, isBool := leaf.(bool); !isBool && value.Truthy(leaf) {
			v.Secrets = append(v.Secrets, asText(leaf))
		}
		return leaf, nil
	})
}

func (v *validator) noteUnknown(spec *protocol.Spec, names []string, given *value.Dict, within trail) {
	for key := range given.All() {
		if Knows(spec, key) {
			continue
		}
		if v.unknown == nil {
			v.supported = describeOptions(spec, names)
			v.stray = &OptionError{Option: v.topLevel(within, "")}
			if len(within) == 0 {
				v.stray = &OptionError{Option: value.Str(key), Unknown: true, Known: slices.Concat(names, aliasesOf(spec))}
			}
		}
		v.unknown = append(v.unknown, within.dotted(value.Str(key)))
	}
}

func aliasesOf(spec *protocol.Spec) []string {
	var aliases []string
	for _, option := range spec.Options {
		aliases = append(aliases, option.Aliases...)
	}
	slices.Sort(aliases)
	return aliases
}

func describeOptions(spec *protocol.Spec, names []string) string {
	text := strings.Join(names, ", ")
	if aliases := aliasesOf(spec); len(aliases) > 0 {
		text += " (" + strings.Join(aliases, ", ") + ")"
	}
	return text
}

func (v *validator) convertOption(name string, option *protocol.Option, options *value.Dict, within trail) {
	x, ok := options.Get(name)
	if !ok || x == nil && !option.Required && option.Default == nil {
		return
	}
	var foundIn string
	if len(within) > 0 {
		foundIn = " found in '" + within.String() + "'"
	}
	converted, err := convert(option.Type, x)
	if err != nil {
		if foundIn != "" {
			foundIn += "."
		}
		v.blame(within, name, fmt.Sprintf("argument '%s' is of type %s%s and %v", name, class(x), foundIn, err))
		return
	}
	if list, ok := converted.(*value.List); ok && option.Elements != "" {
		items := make([]value.Value, len(list.Items))
		for i, item := range list.Items {
			if items[i], err = convert(option.Elements, item); err != nil {
				v.blame(within, name, fmt.Sprintf("Elements value for option '%s'%s is of type %s and %v", name, foundIn, class(item), err))
			}
		}
		converted = value.NewList(items...)
	}
	options.Set(name, converted)
	if option.Unsupported != "" && !isDefault(option, converted) {
		v.blame(within, name, fmt.Sprintf("wasible does not support the option '%s' of %s: %s", within.dotted(name), v.module, option.Unsupported))
	}
}

// isDefault also takes false or an empty value for an option that has no default.
func isDefault(option *protocol.Option, x value.Value) bool {
	if option.Default == nil {
		_, isNumber := x.(int64)
		return !isNumber && !value.Truthy(x)
	}
	want, err := convert(option.Type, option.Default)
	return err == nil && value.Equal(x, want)
}

func (v *validator) descend(name string, option *protocol.Option, options *value.Dict, within trail) {
	if len(option.Options) == 0 {
		return
	}
	within = append(slices.Clone(within), name)
	switch x := options.At(name).(type) {
	case *value.Dict:
		checked, _ := v.level(&option.Spec, x, within)
		options.Set(name, checked)
	case *value.List:
		items := slices.Clone(x.Items)
		for i, item := range items {
			if dict, ok := item.(*value.Dict); ok {
				items[i], _ = v.level(&option.Spec, dict, within)
			}
		}
		options.Set(name, value.NewList(items...))
	}
}
