package check

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/wasible/wasible/internal/jinja"
	"github.com/wasible/wasible/internal/searchpath"
	"github.com/wasible/wasible/internal/vault"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

// text checks the templates in a value. pos is where the value starts.
func (c *checker) text(v value.Value, pos value.Pos, level string) {
	switch v := v.(type) {
	case value.Text:
		if v.Marks&value.Trusted != 0 && jinja.IsTemplate(v.S) {
			c.source(v.S, pos, level, false)
		}
	case *value.List:
		for _, item := range v.Items {
			c.text(item, pos, level)
		}
	case *value.Dict:
		for key, item := range v.All() {
			at := v.KeyPos(key)
			if at.File == "" {
				at = pos
			}
			c.text(item, at, level)
		}
	}
}

func (c *checker) expressions(conditions value.Value, pos value.Pos, level string) {
	for _, condition := range playbook.Listed(conditions) {
		if text, ok := condition.(value.Text); ok && !jinja.IsTemplate(text.S) && text.S != "" {
			text.S = "{{ " + text.S + " }}"
			condition = text
		}
		c.text(condition, pos, level)
	}
}

// source checks one template. Lines count from pos if it is a file of its own.
func (c *checker) source(source string, pos value.Pos, level string, isFile bool) {
	if !isFile {
		// In a task, a backslash inside a string stands for itself.
		source = strings.NewReplacer(`\'`, `\'`, `\"`, `\"`, `\`, `\\`).Replace(source)
	}
	uses, err := c.parts.Jinja.Check(source)
	if problem, ok := errors.AsType[*jinja.Error](err); ok {
		err = problem.Err
		if isFile {
			pos.Line = problem.Line
		}
	}
	if err != nil {
		// It may never be rendered, or be rendered with other delimiters.
		c.add(Warning, "syntax", "", pos, "", "this template does not parse: %v", err)
	}
	for _, mention := range uses.Mentions {
		if isFile {
			pos.Line = mention.Line
		}
		c.function(mention.Kind, mention.Name, pos, level)
	}
}

// once reports whether this is the first time that something is seen.
func (c *checker) once(thing any) bool {
	seen := c.scanned[thing]
	c.scanned[thing] = true
	return !seen
}

func (c *checker) variables(layer *value.Dict) {
	if c.once(layer) {
		c.text(layer, layer.Pos(), Error)
		c.connection(layer.At("ansible_connection"), layer.KeyPos("ansible_connection"))
	}
}

func (c *checker) varsFile(path string) {
	data, err := c.LoadFile(path)
	if layer, ok := data.(*value.Dict); ok {
		c.variables(layer)
	} else if err != nil {
		c.failed(Note, "syntax", value.Pos{File: path}, err)
	}
}

func (c *checker) varsFiles(play *playbook.Play) {
	for _, entry := range playbook.Listed(play.Root.Own("vars_files")) {
		for _, name := range playbook.Listed(entry) {
			for _, path := range guess(value.Str(name), play.Dir, filepath.Join(play.Dir, "vars")) {
				c.varsFile(path)
			}
		}
	}
}

func (c *checker) varsFolder(dir string) {
	if !c.once(dir) {
		return
	}
	// The trailing slash follows a link; a folder that is not there has nothing to check.
	_ = filepath.WalkDir(dir+"/", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && isVarsFile(path) {
			c.varsFile(path)
		}
		return nil
	})
}

func isVarsFile(path string) bool {
	return slices.Contains([]string{"", ".yml", ".yaml", ".json"}, filepath.Ext(path))
}

// templates checks the template files that a task's option names.
func (c *checker) templates(task *playbook.Task, names value.Value, level string) {
	search := searchpath.Path{Dirs: task.SearchPath(), Base: task.Play.Dir}
	for _, written := range playbook.Listed(names) {
		name := value.Str(written)
		if !jinja.IsTemplate(name) {
			if path, err := search.Find("templates", name); err == nil {
				c.templateFile(path, level)
			}
			continue
		}
		dir := task.Play.Dir
		if task.Role != nil {
			dir = task.Role.Path
		}
		paths := guess(name, filepath.Join(dir, "templates"))
		if strings.HasPrefix(name, "{{") {
			paths = append(paths, guess("*/"+filepath.Base(templateTag.ReplaceAllString(name, "*")), filepath.Join(dir, "templates"))...)
		}
		for _, path := range paths {
			c.templateFile(path, level)
		}
		if len(paths) == 0 {
			c.add(Note, "include", name, task.Pos, "", "not followed: the template '%s' is known only when it runs", name)
		}
	}
}

var nestedTemplate = regexp.MustCompile(`\{%[-+]?\s*(?:include|import|from|extends)\s+['"]([^'"]+)['"]`)

func (c *checker) templateFile(path, level string) {
	if !c.once(level + path) {
		return
	}
	source, err := os.ReadFile(path)
	if err != nil || vault.IsEncrypted(source) {
		return // a folder that a guess matched, or a vault
	}
	c.source(string(source), value.Pos{File: path, Line: 1}, level, true)
	for _, match := range nestedTemplate.FindAllSubmatch(source, -1) {
		c.templateFile(filepath.Join(filepath.Dir(path), string(match[1])), level)
	}
}
