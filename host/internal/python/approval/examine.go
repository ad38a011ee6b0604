package approval

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/wasible/wasible/host/internal/python"
	"github.com/wasible/wasible/host/internal/python/interpreter"
	"github.com/wasible/wasible/host/internal/python/packages"
	"github.com/wasible/wasible/sdk/protocol"
)

// An Obstacle keeps a plugin from running.
type Obstacle int

// The obstacles, from the least to the worst.
const (
	None         Obstacle = iota
	NeedsPackage          // one that may be pure Python
	NeedsHost             // it failed to load for another reason, which a host or a grant may remove
	OnlyOutside           // it needs a C extension
	Broken                // it has a syntax error, was stopped, or is not as pinned
)

// An Exam is what loading one plugin in the sandbox has shown.
type Exam struct {
	*python.Plugin
	// Description is never nil.
	Description *interpreter.Description
	Obstacle    Obstacle
	// Problem says what the obstacle is, and Advice the way round it. Both may hold the plugin's own words.
	Problem, Advice string
	// Wanted are the well-known distributions that it looks for, and that are not installed.
	Wanted []string

	imports imports
}

// Examine loads plugins side by side, and returns their exams in the same order.
func Examine(plugins []*python.Plugin) []*Exam {
	exams := make([]*Exam, len(plugins))
	var all sync.WaitGroup
	turns := make(chan struct{}, min(runtime.GOMAXPROCS(0), 8)) // each has an interpreter's memory
	for i, plugin := range plugins {
		turns <- struct{}{}
		all.Go(func() {
			defer func() { <-turns }()
			exams[i] = examine(plugin)
		})
	}
	all.Wait()
	return exams
}

func examine(plugin *python.Plugin) *Exam {
	e := &Exam{Plugin: plugin}
	var err error
	if e.Description, err = plugin.Describe(); err != nil {
		e.Description = &interpreter.Description{Failure: err.Error()}
		e.Obstacle, e.Problem = ObstacleOf(err), "cannot be loaded: "+err.Error()
		e.Obstacle = cmp.Or(e.Obstacle, Broken)
		return e
	}
	e.imports = importsOf(plugin, e.Description)
	if e.Description.Failure != "" {
		e.explainFailure()
	} else {
		e.explainLacks()
	}
	if e.Obstacle != Broken && plugin.InspectsInterpreter() {
		e.Obstacle, e.Problem, e.Advice, e.Wanted = OnlyOutside, python.InspectsInterpreter, e.wayOut(), nil
	}
	return e
}

// ObstacleOf tells what an error in finding or loading a plugin comes to, or returns None if it is of no known kind.
func ObstacleOf(err error) Obstacle {
	switch pin, isPin := errors.AsType[packages.PinError](err); {
	case isPin && pin.IsMissing:
		return NeedsPackage
	case isPin:
		return Broken
	case errors.Is(err, python.ErrOtherLanguage):
		return OnlyOutside
	}
	return None
}

// Title names the plugin at the start of a sentence.
func (e *Exam) Title() string { return "the Python " + noun(e.Key.Kind) + " " + e.Key.Name }

func (e *Exam) explainFailure() {
	failure, lacking := e.Description.Failure, e.Description.Lacking
	e.Obstacle, e.Problem = NeedsHost, "cannot be loaded: "+failure
	switch top := topOf(lacking); {
	case e.Description.HasSyntaxError():
		e.Obstacle = Broken
	case lacking == "":
	case strings.HasPrefix(lacking, "ansible.module_utils") && len(e.View().Search.Cores()) == 0:
		e.Obstacle, e.Wanted = NeedsPackage, []string{packages.CoreName}
	case top == "ansible" && !strings.HasPrefix(lacking, "ansible.module_utils"):
		e.Obstacle, e.Advice = OnlyOutside, e.wayOut()
	case e.needsC(lacking):
		e.Obstacle, e.Problem, e.Advice = OnlyOutside, "cannot be loaded: it imports "+lacking+needsExtension, e.wayOut()
	default:
		e.Obstacle = NeedsPackage
		e.want(lacking)
	}
	for _, name := range slices.Sorted(maps.Keys(e.imports.named)) {
		if e.Obstacle == NeedsPackage && e.imports.named[name] {
			e.want(name) // one round then fetches what the first failure hides
		}
	}
}

const needsExtension = ", which needs a C extension and so cannot run in the sandbox"

// explainLacks is for a plugin that loads. Most catch a failed import, and complain only when a task needs it.
func (e *Exam) explainLacks() {
	var native, unpinned []string
	for _, name := range slices.Sorted(maps.Keys(e.imports.named)) {
		isOwn := e.imports.named[name]
		if !slices.ContainsFunc(e.Description.Missing, func(missing string) bool { return topOf(missing) == name }) ||
			e.imports.loaded[name] || e.imports.loaded[replacedBy[name]] {
			continue
		}
		switch copies, _ := e.View().Search.Libraries(name); {
		case e.needsC(name):
			if (isOwn || packages.IsKnownToNeedC(name)) && !slices.Contains(optionalC, name) {
				native = append(native, name)
			}
		case len(copies) > 0:
			unpinned = append(unpinned, name)
		default:
			e.want(name)
		}
	}
	if absent := slices.Concat(e.Wanted, unpinned); len(native) > 0 {
		e.Obstacle, e.Problem, e.Advice = OnlyOutside, "imports "+strings.Join(native, " or ")+needsExtension, e.wayOut()
	} else if len(absent) > 0 {
		e.Obstacle, e.Problem = NeedsPackage, fmt.Sprintf("looks for the package %s, which it does not have yet", strings.Join(absent, ", "))
		e.Advice = "Add it with: wasible plugin add " + absent[0]
	}
}

func (e *Exam) want(module string) {
	distribution := wellKnown[topOf(module)]
	if copies, _ := e.View().Search.Libraries(topOf(module)); distribution != "" && len(copies) == 0 && !slices.Contains(e.Wanted, distribution) {
		e.Wanted = append(e.Wanted, distribution)
	}
}

func (e *Exam) needsC(module string) bool {
	if packages.IsKnownToNeedC(topOf(module)) {
		return true
	}
	found, _ := e.View().Module(module) // an error has been met in loading it
	return found.Lack == packages.NeedsCLack
}

func (e *Exam) wayOut() string {
	if e.Key.Kind == protocol.KindModule {
		return "To run it outside the sandbox: wasible plugin allow " + e.Definition.FullName
	}
	return "Only a module can run outside the sandbox. Do without it, or write your own: wasible plugin new"
}

func topOf(module string) string {
	top, _, _ := strings.Cut(module, ".")
	return top
}
