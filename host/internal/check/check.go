// Package check finds what a project uses that wasible lacks. It needs no host, and runs
// no lookup, no script and no plugin. A Python plugin is only loaded, in the sandbox and with no grant.
package check

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/python"
	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/internal/jinja"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

// The levels of a finding.
const (
	Error   = "error"   // the run fails, or may, whatever the conditions
	Warning = "warning" // the run fails only if a condition or a notification lets the task run, or until a module is allowed outside the sandbox
	Note    = "note"    // something could not be followed, or only awaits approval or a package
)

// Finding is one problem at one place.
type Finding struct {
	Level   string `json:"level"`
	Kind    string `json:"kind"` // module, option, filter, test, lookup, connection, plugin, syntax or include
	Name    string `json:"name,omitempty"`
	File    string `json:"file"`
	Line    int    `json:"line"`
	Message string `json:"message"`
	Advice  string `json:"advice,omitempty"`
}

// Report is all that was found in some playbooks.
type Report struct {
	Version  int       `json:"version"`
	OK       bool      `json:"ok"` // no finding is an error
	Tasks    int       `json:"tasks"`
	Findings []Finding `json:"findings"`
	// Generation says which ansible-core the project was held to, and why.
	Generation string `json:"generation"`

	Uses      []Use         `json:"-"`
	PlayDirs  []string      `json:"-"`
	Variables []*value.Dict `json:"-"`
}

// Parts are what a check works with. Their templates should not reach the project's own code.
type Parts struct {
	Loader  playbook.Loader
	Jinja   *jinja.Environment
	Catalog *catalog.Catalog
	Python  *python.Plugins
	// Unnamed, if set, returns the inventory, vars and callback plugins. It is called once the playbooks have been read.
	Unnamed func() []*python.Plugin
}

type checker struct {
	playbook.Environment
	parts  Parts
	loader playbook.Loader

	found    map[Finding]bool
	tasks    map[value.Pos]bool
	scanned  map[any]bool // variables, and the paths of templates and folders
	included map[string]bool
	uses     []Use
	playDirs []string
	layers   []*value.Dict
	isWide   bool // as for Everything
}

// Playbooks checks playbooks and all that they lead to.
func Playbooks(parts Parts, paths []string) Report {
	c := newChecker(parts)
	c.playbooks(paths)
	c.python()
	return c.report()
}

func newChecker(parts Parts) *checker {
	c := &checker{
		parts: parts, loader: parts.Loader,
		found: map[Finding]bool{}, tasks: map[value.Pos]bool{}, scanned: map[any]bool{}, included: map[string]bool{},
	}
	c.Environment, c.loader.Env = c.loader.Env, c
	return c
}

func (c *checker) playbooks(paths []string) {
	for _, path := range paths {
		plays, err := c.loader.Load(path)
		if err != nil {
			c.failed(Error, "syntax", value.Pos{File: path}, err)
		}
		for _, play := range plays {
			c.play(play)
		}
	}
}

// Module lets every name load, so that one run lists all that are missing.
func (c *checker) Module(name string, at *playbook.Task) (known, freeForm bool) {
	known, freeForm = c.Environment.Module(name, at)
	return true, freeForm || !known
}

// AddPlugins goes on past a plugin that may not run.
func (c *checker) AddPlugins(dir string) error {
	if err := c.Environment.AddPlugins(dir); err != nil {
		c.failed(Error, "plugin", value.Pos{File: dir}, err)
	}
	return nil
}

func (c *checker) add(level, kind, name string, pos value.Pos, advice, format string, args ...any) {
	c.found[Finding{level, kind, name, pos.File, pos.Line, fmt.Sprintf(format, args...), advice}] = true
}

func (c *checker) failed(level, kind string, pos value.Pos, err error) {
	if placed, ok := errors.AsType[*diag.Error](err); ok && placed.Pos.File != "" {
		pos, err = placed.Pos, placed.Err
	}
	c.add(level, kind, "", pos, "", "%v", err)
}

func (c *checker) report() Report {
	report := Report{Version: 1, OK: true, Tasks: len(c.tasks), Findings: []Finding{}, Uses: c.uses, PlayDirs: c.playDirs, Variables: c.layers}
	for finding := range maps.Keys(c.found) {
		// A task may be reached both under a condition and without one.
		certain := finding
		certain.Level = Error
		if finding.Level == Error || !c.found[certain] {
			report.Findings = append(report.Findings, finding)
			report.OK = report.OK && finding.Level != Error
		}
	}
	slices.SortFunc(report.Findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Message, b.Message))
	})
	return report
}
