package check

import (
	"cmp"
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

var templateTag = regexp.MustCompile(`(?s)\{\{.*?\}\}|\{%.*%\}`)

// guess returns the files below dirs that a name with templates in it could be.
func guess(name string, dirs ...string) (paths []string) {
	pattern := templateTag.ReplaceAllString(strings.TrimSpace(name), "*")
	for _, dir := range dirs {
		// What stands for a leading folder, such as role_path, is tried as dir itself.
		for _, pattern := range []string{pattern, strings.TrimPrefix(pattern, "*/")} {
			matches, _ := filepath.Glob(filepath.Join(dir, pattern)) // a bad pattern matches nothing
			paths = append(paths, matches...)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// include follows a dynamic include. Where its name depends on the host, every
// file that the name could match is checked, as if under a condition.
func (c *checker) include(task *playbook.Task, level string) {
	written := task.Args.Clone()
	written.Delete("apply")
	rendered, err := c.Render(written, task)
	args, _ := rendered.(*value.Dict)
	plain, _ := value.Strip(written)
	if err == nil {
		c.follow(task, args, level, false)
		if value.Equal(plain, args) {
			return
		}
	}
	args, _ = plain.(*value.Dict)
	key := "tasks_from"
	if task.ShortAction == "include_tasks" {
		key = "file"
		if !args.Has(key) {
			key = playbook.RawParams
		}
	}
	name := value.Str(cmp.Or(args.At("name"), args.At("role"), args.At(key)))
	var paths []string
	if task.ShortAction == "include_tasks" {
		dirs := []string{filepath.Dir(task.Pos.File)}
		if task.Role != nil {
			dirs = append(dirs, filepath.Join(task.Role.Path, "tasks"))
		}
		paths = guess(name, dirs...)
	} else if templateTag.MatchString(name) {
		if c.isWide {
			c.anyRole(task, args, name)
		}
	} else if from := args.At(key); from != nil {
		for _, dir := range append([]string{filepath.Join(task.Play.Dir, "roles")}, c.loader.RolesPath...) {
			paths = append(paths, guess(value.Str(from)+"*", filepath.Join(dir, name, "tasks"))...)
		}
	}
	paths = slices.DeleteFunc(paths, func(path string) bool { return filepath.Ext(path) != ".yml" && filepath.Ext(path) != ".yaml" })
	for _, path := range paths {
		args.Set(key, path)
		c.follow(task, args, Warning, true)
	}
	if err != nil && len(paths) == 0 {
		c.add(Note, "include", name, task.Pos, "", "not followed: what '%s' includes is known only when it runs", name)
	} else if err != nil {
		c.add(Note, "include", name, task.Pos, "", "'%s' is known only when it runs; the %d files that it could match were checked", name, len(paths))
	}
}

func (c *checker) follow(task *playbook.Task, args *value.Dict, level string, guessed bool) {
	key := value.Repr(args)
	if task.ShortAction == "include_tasks" {
		key = task.IncludedFile(args)
	}
	if c.included[level+key] {
		return
	}
	c.included[level+key] = true
	block, err := c.loader.Include(task, args, nil)
	problem, _ := errors.AsType[*diag.Error](err)
	switch {
	case err == nil:
		c.task(block, level)
	case guessed:
		c.add(Note, "include", "", task.Pos, "", "not followed: %v", err)
	case problem != nil && problem.Exit == diag.ExitParse:
		c.failed(level, "syntax", task.Pos, err)
	default:
		c.failed(level, "include", task.Pos, err)
	}
}
