// Package lookup holds the built-in lookups. They see plain strings and return
// a list; wantlist, errors and joining with commas are the caller's business.
//
//   - lookup.go, options.go: the table of lookups, what they may ask of the run, and their options.
//   - The other files hold one lookup, or a family of them.
package lookup

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/wasible/wasible/internal/fqcn"
	"github.com/wasible/wasible/internal/generation"
	"github.com/wasible/wasible/internal/searchpath"
	"github.com/wasible/wasible/sdk/value"
)

// Context is what a lookup sees of the task that calls it.
type Context interface {
	// Context ends when the task is cancelled or runs out of time.
	Context() context.Context
	// Var returns a variable, rendered. If rendering meets an undefined value,
	// the error is or wraps a value.Undefined.
	Var(name string) (v value.Value, found bool, err error)
	VarNames() []string
	// ReadNames notes that those of some variables go into the result.
	ReadNames(names ...string)
	SearchPath() searchpath.Path
	// LoopAction is the task's action if a with_ keyword made the call, else "".
	LoopAction() string
	Rules() *generation.Rules
	// ReadFile returns a file's content, decrypted if it is a vault.
	ReadFile(path string) ([]byte, error)
	RenderFile(path string, how Template) (value.Value, error)
	// Hosts lists the inventory's hosts that match a pattern, whatever the limit.
	Hosts(pattern string) ([]string, error)
	// Setting returns a setting by its name in ansible-config, such as DEFAULT_FORKS.
	Setting(name string) (v value.Value, origin string, found bool)
	// Filter calls a filter, whose input is args[0].
	Filter(name string, args []value.Value, options *value.Dict) (value.Value, error)
	// Secret says that the lookup's result holds this secret.
	Secret(text string)
	Warn(text string)
	// Stderr takes what a command prints on standard error, until it is closed.
	Stderr() io.WriteCloser
}

// Template says how the template lookup wants a file rendered. Its last newline is kept.
type Template struct {
	Name                       string      // of the file, as the lookup was given it
	Vars                       *value.Dict // above the task's own
	VariableStart, VariableEnd string
	CommentStart, CommentEnd   string
	// ConvertData turns output that reads as a list, dict or boolean into one.
	ConvertData bool
	// Native asks for native types, if the jinja2_native setting is on too.
	Native     bool
	TrimBlocks bool
}

// Func is a lookup. An error that is a value.Undefined counts as an undefined variable.
type Func func(c Context, terms []value.Value, options *value.Dict) ([]value.Value, error)

var builtin = map[string]Func{
	"config":              config,
	"csvfile":             csvfile,
	"dict":                dict,
	"env":                 env,
	"file":                file,
	"fileglob":            fileglob,
	"first_found":         firstFound,
	"indexed_items":       indexedItems,
	"ini":                 ini,
	"inventory_hostnames": inventoryHostnames,
	"items":               items,
	"lines":               lines,
	"list":                list,
	"nested":              nested,
	"password":            password,
	"pipe":                pipe,
	"random_choice":       randomChoice,
	"sequence":            sequence,
	"subelements":         subelements,
	"template":            template,
	"together":            together,
	"unvault":             unvault,
	"url":                 fetchURL,
	"varnames":            varnames,
	"vars":                vars,
}

var communityGeneral = map[string]Func{
	"cartesian":     cartesian,
	"flattened":     flattened,
	"random_string": randomString,
}

// Names returns the full name of every lookup.
func Names() (names []string) {
	for name := range builtin {
		names = append(names, fqcn.Join(fqcn.Builtin, name))
	}
	for name := range communityGeneral {
		names = append(names, "community.general."+name)
	}
	return names
}

// Find returns a lookup by its short or full name.
func Find(name string) (Func, bool) {
	if short, ok := strings.CutPrefix(name, "community.general."); ok {
		run, found := communityGeneral[short]
		return run, found
	}
	name = fqcn.Short(name)
	if run, found := builtin[name]; found {
		return run, true
	}
	run, found := communityGeneral[name]
	return run, found
}

// LoopTerms turns the rendered value of a with_NAME keyword into terms.
func LoopTerms(name string, v value.Value, rules *generation.Rules) ([]value.Value, error) {
	if terms, ok := value.AsSlice(v); ok {
		return terms, nil
	}
	if !isMapping(v) || rules.PlainTerms {
		return []value.Value{v}, nil
	}
	name = strings.TrimPrefix(fqcn.Short(name), "community.general.")
	switch name {
	case "dict":
		return []value.Value{v}, nil
	case "indexed_items", "flattened", "list":
		return nil, errors.New("with_" + name + " expects a list")
	}
	return iterate(v), nil
}
