package check

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/wasible/wasible/internal/jinja"
	"github.com/wasible/wasible/internal/searchpath"
	"github.com/wasible/wasible/internal/vault"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

// A reading is how a template file comes to be checked.
type reading struct {
	level  string
	syntax jinja.FileOptions
	// isGuess is set where the file may be no template at all, or have other delimiters.
	isGuess bool
}

// unnamed is for a file that no task is known to name.
var unnamed = reading{level: Warning, isGuess: true}

// templates checks the template files that a task's option names.
func (c *checker) templates(task *playbook.Task, names value.Value, level string) {
	how := reading{level: level}
	how.syntax = jinja.Delimiters(func(option string) string {
		text, _ := value.AsString(task.Args.At(option))
		if templateTag.MatchString(text) {
			how.isGuess = true
			return ""
		}
		return text
	})
	search := searchpath.Path{Dirs: task.SearchPath(), Base: task.Play.Dir}
	for _, written := range playbook.Listed(names) {
		name := value.Str(written)
		if jinja.IsTemplate(name) {
			c.anyTemplate(task, name, reading{Warning, how.syntax, true})
		} else if path, err := search.Find("templates", name); err == nil {
			c.templateFile(path, how)
		}
	}
}

// anyTemplate checks every file that a name with templates in it could be.
func (c *checker) anyTemplate(task *playbook.Task, name string, how reading) {
	dir := task.Play.Dir
	if task.Role != nil {
		dir = task.Role.Path
	}
	paths := guess(name, filepath.Join(dir, "templates"))
	if strings.HasPrefix(name, "{{") {
		paths = append(paths, guess("*/"+filepath.Base(templateTag.ReplaceAllString(name, "*")), filepath.Join(dir, "templates"))...)
	}
	for _, path := range paths {
		c.templateFile(path, how)
	}
	if len(paths) == 0 {
		c.add(Note, "include", name, task.Pos, "", "not followed: the template '%s' is known only when it runs", name)
	}
}

var nestedTemplate = regexp.MustCompile(`\{%[-+]?\s*(?:include|import|from|extends)\s+['"]([^'"]+)['"]`)

// A visit stands for a reading of a file in checker.scanned.
type visit struct {
	path, level, delimiters string
	isGuess                 bool
}

func (c *checker) templateFile(path string, how reading) {
	if !c.once(visit{path, how.level, how.syntax.BlockStart + how.syntax.VariableStart + how.syntax.CommentStart, how.isGuess}) {
		return
	}
	source, err := os.ReadFile(path)
	if err != nil || vault.IsEncrypted(source) {
		return // a folder that a guess matched, or a vault
	}
	uses, err := c.parts.Jinja.Check(string(source), how.syntax)
	if problem, ok := errors.AsType[*jinja.Error](err); ok && how.isGuess {
		c.add(Note, "syntax", "", value.Pos{File: path, Line: problem.Line}, "", "if this file is a template with the usual delimiters, it does not parse: %v", problem.Err)
	} else if ok {
		c.add(Warning, "syntax", "", value.Pos{File: path, Line: problem.Line}, "", unparsed, problem.Err)
	}
	for _, mention := range uses.Mentions {
		c.function(mention.Kind, mention.Name, string(source), value.Pos{File: path, Line: mention.Line}, how.level)
	}
	for _, match := range nestedTemplate.FindAllSubmatch(source, -1) {
		c.templateFile(filepath.Join(filepath.Dir(path), string(match[1])), how)
	}
}
