package sandbox

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/lock"
	"github.com/wasible/wasible/host/internal/needs"
	"github.com/wasible/wasible/internal/argspec"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// The names under which a grant finds a function's arguments that have none. Ansible's documentation uses the same.
const (
	InputOption = "_input" // of a filter or test
	TermsOption = "_terms" // of a lookup
)

// bind returns the values that fill the module's grant, and notes those that may name files on the controller.
func (r *run) bind(g *gate, raw *value.Dict, checked *argspec.Result, expanded *value.Dict) (*value.Dict, error) {
	given := &value.Dict{}
	if g.trust().IsBelieved() {
		g.written = &value.Dict{}
		for key, v := range checked.Options.All() {
			if r.isChosen(g, key, checked) {
				g.written.Set(key, v)
			}
		}
		for _, name := range checked.Given {
			given.Set(name, expanded.At(name))
		}
		return given, nil
	}
	g.written, g.unbound = operatorsWords(g.definition, r.tasksOwn(g.definition, raw))
	for key, v := range g.written.All() {
		bound := expanded.At(key)
		if !value.Equal(v, checked.Options.At(key)) || v == nil {
			var err error
			if bound, err = g.expandOption(key, v, checked); err != nil {
				return nil, err
			}
		}
		given.Set(key, bound)
	}
	return given, nil
}

// tasksOwn leaves out the options that an outside plugin has chosen in a handover.
func (r *run) tasksOwn(d *catalog.Definition, raw *value.Dict) *value.Dict {
	if r.original == nil {
		return r.asWritten(d, raw)
	}
	own := &value.Dict{}
	for key, v := range raw.All() {
		if r.isUnchanged(key, v) {
			own.Set(key, v)
		}
	}
	return own
}

// asWritten takes the task's bare text back from the option that the manifest has chosen for it.
func (r *run) asWritten(d *catalog.Definition, options *value.Dict) *value.Dict {
	options = options.Clone()
	if r.task.FreeForm && d.FreeForm != "" {
		text, _ := options.Delete(d.FreeForm)
		options.Set(needs.FreeForm, text)
	}
	return options
}

// operatorsWords returns a task's options with nothing of the manifest's in them: no default, no conversion,
// and no alias but those in the lock. It also says, for a refusal, which other aliases the task has used.
func operatorsWords(d *catalog.Definition, task *value.Dict) (words *value.Dict, unbound string) {
	words = task.Clone()
	aliases := needs.Aliases(d.Entry, needs.Split(d.Grant))
	for _, name := range slices.Sorted(maps.Keys(aliases)) {
		for _, alias := range aliases[name] {
			v, used := task.Get(alias)
			if used && slices.Contains(d.GrantAliases[name], alias) {
				words.Set(name, v)
			} else if used {
				unbound += fmt.Sprintf("; %s does not let %q stand for %q, so write %[3]q in the task, or approve it with: wasible plugin add %s",
					lock.Name, alias, name, d.File)
			}
		}
	}
	for name, option := range d.Options {
		if text, isText := words.At(name).(string); isText && option.Type == "list" {
			words.Set(name, value.Strings(strings.Split(text, ",")))
		}
	}
	return words, unbound
}

// callersWords returns the values that fill a function's grant.
func callersWords(kind string, args []value.Value, keywords *value.Dict) *value.Dict {
	words := keywords.Clone()
	if kind == protocol.KindLookup {
		words.Set(TermsOption, value.NewList(args...))
	} else if len(args) > 0 {
		words.Set(InputOption, args[0])
	}
	return words
}
