// Package facts holds setup, gather_facts and mount_facts.
package facts

import (
	"errors"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/wasible/wasible/plugins/internal/survey"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// Register adds the family's modules.
func Register() {
	plugin.Module("setup", setup)
	plugin.Module("gather_facts", gatherFacts)
	plugin.Module("mount_facts", mountFacts)
}

// host is what a collector asks. Collectors are steps of a survey.
type host struct {
	*survey.Survey
	filters     []string
	factPath    string
	interpreter string
	timeout     float64
	warnings    []string
}

func gatherFacts(t *plugin.Task) error {
	results, _ := t.Do(protocol.Op{Op: protocol.OpVar, Name: "ansible_facts_modules"},
		protocol.Op{Op: protocol.OpEnv, Name: "ANSIBLE_FACTS_MODULES", Controller: true})
	configured := results[0].Value
	if env, _ := results[1].Value.(*value.Dict); configured == nil {
		configured = env.At("ANSIBLE_FACTS_MODULES")
	}
	modules, isList := value.AsSlice(configured)
	if text, ok := configured.(string); ok && !isList {
		modules = value.Strings(strings.Split(text, ",")).Items
	}
	for _, module := range modules {
		name := strings.TrimSpace(value.Str(module))
		if !slices.Contains([]string{"smart", "setup", "ansible.builtin.setup", "ansible.legacy.setup"}, name) {
			return errors.New("ansible_facts_modules names " + name + ", but gather_facts runs only setup; give it a task of its own")
		}
	}
	if err := setup(t); err != nil {
		return err
	}
	facts, _ := t.Result.At("ansible_facts").(*value.Dict)
	facts.Set(protocol.GatheredFact, true)
	return nil
}

func setup(t *plugin.Task) error {
	chosen, err := chooseCollectors(t.Strings("gather_subset"))
	if err != nil {
		return err
	}
	h := &host{Survey: survey.New(&t.Host), filters: t.Strings("filter"), factPath: t.String("fact_path"), timeout: float64(t.Int("gather_timeout"))}
	interpreter, _ := t.Var("ansible_python_interpreter") // inside a batch, it would cut the round trip in two
	h.interpreter, _ = interpreter.(string)
	found := make([]*value.Dict, len(chosen))
	steps := make([]func(), len(chosen))
	for i, c := range chosen {
		steps[i] = func() {
			found[i] = value.NewDict()
			if collect := onMac[c.name]; collect != nil && h.isMac() {
				collect(h, found[i])
			} else {
				c.collect(h, found[i])
			}
		}
	}
	if err := h.Run(steps...); err != nil {
		return err
	}
	facts := value.NewDict()
	keep := func(name string, v value.Value) {
		if h.passes(name) {
			facts.Set(name, v)
		}
	}
	for i, c := range chosen {
		for name, v := range found[i].All() {
			keep(c.prefix()+strings.ReplaceAll(value.Str(name), "-", "_"), v)
		}
	}
	keep("gather_subset", t.Strings("gather_subset"))
	keep("module_setup", true)
	for _, warning := range h.warnings {
		t.Warn(warning)
	}
	t.Set("ansible_facts", facts)
	return nil
}

func (h *host) passes(fact string) bool {
	return len(h.filters) == 0 || slices.ContainsFunc(h.filters, func(filter string) bool {
		filter = strings.ReplaceAll(filter, "[!", "[^")
		whole, _ := path.Match(filter, fact)
		short, _ := path.Match("ansible_"+filter, fact)
		return filter == "" || whole || short
	})
}

// wants reports whether the filter keeps one of these facts, so that costly ones can be left out.
func (h *host) wants(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return h.passes("ansible_" + strings.ReplaceAll(name, "-", "_")) })
}

func (h *host) warn(text string) {
	if !slices.Contains(h.warnings, text) {
		h.warnings = append(h.warnings, text)
	}
}

func (h *host) environment() *value.Dict {
	env, _ := h.Ask(protocol.Op{Op: protocol.OpEnv, Name: "*"}).Value.(*value.Dict)
	return env
}

func (h *host) getenv(name string) string {
	text, _ := h.environment().At(name).(string)
	return text
}

func (h *host) identity() protocol.Identity {
	if identity := h.Ask(protocol.Op{Op: protocol.OpIdentity}).Identity; identity != nil {
		return *identity
	}
	return protocol.Identity{UID: -1}
}

func number(text string) int64 {
	n, _ := strconv.ParseInt(text, 10, 64)
	return n
}

// field is the nth word of text, or "".
func field(text string, n int) string {
	if words := strings.Fields(text); n < len(words) {
		return words[n]
	}
	return ""
}

// after is the word that follows key, or "".
func after(words []string, key string) string {
	if i := slices.Index(words, key); i >= 0 && i+1 < len(words) {
		return words[i+1]
	}
	return ""
}

func orNone(text string) value.Value {
	if text == "" {
		return nil
	}
	return text
}

func setIf(d *value.Dict, name, text string) {
	if text != "" {
		d.Set(name, text)
	}
}

func appendTo(d *value.Dict, name string, item value.Value) {
	items, _ := value.AsSlice(d.At(name))
	d.Set(name, value.NewList(append(items, item)...))
}

func baseNames(paths []string) []string {
	names := make([]string, len(paths))
	for i, name := range paths {
		names[i] = path.Base(name)
	}
	return names
}

// below returns the paths that lie in dir.
func below(paths []string, dir string) []string {
	var inside []string
	for _, name := range paths {
		if len(name) > len(dir) && name[len(dir)] == '/' && strings.HasPrefix(name, dir) {
			inside = append(inside, name)
		}
	}
	return inside
}

// labelled yields the two sides of each "label: text" line.
func labelled(text string) func(yield func(label, text string) bool) {
	return func(yield func(string, string) bool) {
		for line := range strings.Lines(text) {
			if label, rest, found := strings.Cut(line, ":"); found && !yield(strings.TrimSpace(label), strings.TrimSpace(rest)) {
				return
			}
		}
	}
}
