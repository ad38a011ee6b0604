package check

import (
	"io/fs"
	"path/filepath"
	"regexp"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/internal/searchpath"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

// Use is a place that names a plugin.
type Use struct {
	Kind, Name string
	Site       catalog.Site
	Definition *catalog.Definition // nil if none answers, or the host itself does
	Pos        value.Pos
	Level      string
	Text       string // the template that names it, or the terms of a with_ keyword
}

// More is what a project has besides its playbooks.
type More struct {
	Variables   []*value.Dict
	Expressions []value.Value
	Folders     []string // of variables
	Templates   []string
}

// Everything is for finding all that a project may use. It also reads the templates, variables and roles that only a run could
// tell to be in use, and it loads no Python plugin that it need not.
func Everything(parts Parts, paths []string, more More) Report {
	c := newChecker(parts)
	c.isWide = true
	c.playbooks(paths)
	for _, layer := range more.Variables {
		c.variables(layer)
	}
	for _, expression := range more.Expressions {
		c.expressions(expression, value.Pos{}, Warning)
	}
	for _, dir := range more.Folders {
		c.varsFolder(dir)
	}
	for _, path := range more.Templates {
		c.templateFile(path, unnamed)
	}
	return c.report()
}

// surroundings reads all that a task could reach by a name that is known only when it runs.
func (c *checker) surroundings(task *playbook.Task) {
	dir := task.Play.Dir
	if task.Role != nil {
		dir = task.Role.Path
	}
	if templates := filepath.Join(dir, "templates"); c.once(templates) {
		c.varsFolder(filepath.Join(dir, "vars"))
		c.varsFolder(filepath.Join(dir, "defaults"))
		_ = filepath.WalkDir(templates+"/", func(path string, entry fs.DirEntry, err error) error { // it need not exist
			if err == nil && !entry.IsDir() && !c.scanned[visit{path: path, level: Error}] {
				c.templateFile(path, unnamed)
			}
			return nil
		})
	}
	search := searchpath.Path{Dirs: task.SearchPath(), Base: task.Play.Dir}
	for _, match := range templateName.FindAllString(value.Repr(value.NewList(task.Args, task.Keywords().At("vars"), task.Keywords().At("loop"))), -1) {
		if path, err := search.Find("templates", match); err == nil {
			c.templateFile(path, unnamed)
		}
	}
	if task.ShortAction != "include_vars" {
		return
	}
	for _, option := range []string{"file", "dir", playbook.RawParams} {
		if name, given := value.AsString(task.Args.At(option)); given && templateTag.ReplaceAllString(name, "") != "" {
			for _, path := range guess(name, dir, task.Play.Dir, filepath.Dir(task.Pos.File)) {
				if option == "dir" {
					c.varsFolder(path)
				} else if isVarsFile(path) {
					c.varsFile(path)
				}
			}
		}
	}
}

var templateName = regexp.MustCompile(`\w[\w./-]*\.j2\b`)

// anyRole follows every role that a name with templates in it could be.
func (c *checker) anyRole(task *playbook.Task, args *value.Dict, name string) {
	for _, tasks := range guess(name+"/tasks", append([]string{filepath.Join(task.Play.Dir, "roles")}, c.loader.RolesPath...)...) {
		guessed := value.NewDict("name", filepath.Dir(tasks))
		if from, given := value.AsString(args.At("tasks_from")); given && !templateTag.MatchString(from) {
			guessed.Set("tasks_from", from)
		}
		if block, err := c.loader.Include(task, guessed, nil); err == nil && c.once(value.Repr(guessed)) {
			c.task(block, Warning)
		}
	}
}
