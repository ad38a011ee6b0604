package check

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/native"
	"github.com/wasible/wasible/host/internal/scope"
	"github.com/wasible/wasible/internal/argspec"
	"github.com/wasible/wasible/internal/fqcn"
	"github.com/wasible/wasible/internal/jinja"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

var conditionKeywords = []string{"when", "changed_when", "failed_when", "until"}

func (c *checker) play(play *playbook.Play) {
	if !slices.Contains(c.playDirs, play.Dir) {
		c.playDirs = append(c.playDirs, play.Dir)
	}
	c.variables(play.Vars)
	c.varsFiles(play)
	for _, folder := range []string{"group_vars", "host_vars"} {
		c.varsFolder(filepath.Join(play.Dir, folder))
	}
	c.task(play.Root, Error)
	for i := 0; i < len(play.Handlers()); i++ { // includes add more
		c.task(play.Handlers()[i], Warning)
	}
}

// task checks a task or block. level is what something missing in it counts as.
func (c *checker) task(task *playbook.Task, level string) {
	c.keywords(task, level)
	if len(playbook.Listed(task.Own("when"))) > 0 {
		level = Warning
	}
	layers := task.Layers()
	for _, layer := range slices.Concat(layers.Params, layers.Vars, layers.Defaults) {
		c.variables(layer)
	}
	if role := task.Completes; role != nil {
		c.varsFolder(filepath.Join(role.Path, "vars"))
	}
	for _, child := range slices.Concat(task.Block, task.Rescue, task.Always) {
		c.task(child, level)
	}
	if task.Action == "" {
		return
	}
	c.tasks[task.Pos] = true
	c.module(task, level)
	if c.isWide {
		c.surroundings(task)
	}
	c.text(task.Args, task.Pos, level)
	c.text(task.ArgsTemplate, task.Pos, level)
	if task.LoopWith != "" {
		c.function(protocol.KindLookup, task.LoopWith, value.Repr(value.NewList(task.Own("loop"))), task.Keywords().KeyPos("loop"), level)
	}
	switch task.ShortAction {
	case "assert":
		c.expressions(task.Args.At("that"), task.Args.KeyPos("that"), level)
	case "debug":
		c.printed(task.Args.At("var"), task.Args.KeyPos("var"), level)
	case "include_tasks", "include_role":
		c.include(task, level)
	}
}

func (c *checker) keywords(task *playbook.Task, level string) {
	keywords := task.Keywords()
	for key, written := range keywords.All() {
		name, pos := value.Str(key), keywords.KeyPos(key)
		if pos.File == "" {
			pos = task.Pos
		}
		if name == "connection" {
			c.connection(written, pos)
		}
		switch {
		case slices.Contains(conditionKeywords, name):
			c.expressions(written, pos, level)
		case !slices.Contains(strings.Fields("name vars block rescue always tasks pre_tasks post_tasks handlers roles"), name):
			c.text(written, pos, level)
		}
	}
}

func (c *checker) module(task *playbook.Task, level string) {
	if jinja.IsTemplate(task.Action) {
		c.add(Note, "module", task.Action, task.Pos, "", "not followed: the module's name is a template")
		return
	}
	definition, err := c.find(Use{Kind: protocol.KindModule, Name: task.Action, Site: scope.SiteOf(task), Pos: task.Pos, Level: level})
	if err != nil {
		advice := adviceToInstall(task.Action)
		if known, _ := c.Environment.Module(task.Action, task); !known {
			level, advice = Error, "Check the spelling, or add a plugin that has it: wasible plugin add FILE"
		}
		c.notFound(Use{Kind: protocol.KindModule, Name: task.Action, Pos: task.Pos, Level: level}, advice, err)
	}
	if definition == nil {
		return
	}
	if !definition.HasManifest() { // an allowed module, which this machine may lack
		if err := definition.Runner.Loader.Load(context.Background()); err != nil {
			c.add(level, "module", task.Action, task.Pos, "", "%v", err)
		}
	}
	for key := range task.Args.All() {
		name, pos := value.Str(key), task.Args.KeyPos(key)
		if pos.File == "" {
			pos = task.Pos
		}
		advice := func() string {
			return cmp.Or(c.parts.Catalog.InstalledHas(definition, name, scope.SiteOf(task)), "See its options: wasible doc "+task.Action)
		}
		level, unless := level, ""
		if mayBeOmitted(task.Args.At(key)) {
			level, unless = Note, " (which matters only when it is not omitted)"
		}
		if option := definition.Options[name]; option != nil && option.Unsupported != "" {
			if given, _ := value.Strip(task.Args.At(key)); !value.Equal(given, option.Default) {
				c.add(level, "option", name, pos, advice(), "the option '%s' of %s is not supported%s: %s", name, task.Action, unless, option.Unsupported)
			}
		} else if name != playbook.RawParams && !definition.Open && !argspec.Knows(&definition.Spec, key) {
			c.add(level, "option", name, pos, advice(), "%s has no option '%s'%s", task.Action, name, unless)
		}
	}
	for _, option := range definition.Needs.Render {
		c.templates(task, task.Args.At(option), level)
	}
}

var omission = regexp.MustCompile(`(?s)\{\{.*\bomit\b.*\}\}`)

// mayBeOmitted is true of an option that a role passes on only if its user has set it.
func mayBeOmitted(written value.Value) bool {
	text, _ := value.AsString(written)
	return omission.MatchString(text)
}

func (c *checker) function(kind, name, text string, pos value.Pos, level string) {
	use := Use{Kind: kind, Name: name, Pos: pos, Level: level, Text: text}
	if _, err := c.find(use); err != nil && !c.awaitsPackage(use) {
		advice := "Add a plugin that has it (wasible plugin add FILE), or write one (wasible plugin new)"
		if collection, _ := fqcn.Split(fqcn.Short(name)); collection != "" && c.parts.Python.CollectionDir(collection, ".") == "" {
			advice = adviceToInstall(name)
		}
		c.notFound(use, advice, err)
	}
}

// find fails if a name would fail in a run. The definition is nil for what no plugin carries out.
func (c *checker) find(use Use) (found *catalog.Definition, err error) {
	kind, name := use.Kind, use.Name
	if kind == protocol.KindModule {
		found, err = c.parts.Catalog.Module(name, use.Site)
	} else {
		found, err = c.parts.Catalog.Function(kind, name)
	}
	use.Definition = found
	c.uses = append(c.uses, use)
	if found != nil || err != nil || native.Has(kind, name) || native.Has(kind, fqcn.Short(name)) {
		return found, err
	}
	return nil, fmt.Errorf("wasible has no %s '%s'", kind, name)
}
