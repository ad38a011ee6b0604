package engine

import (
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/wasible/wasible/host/internal/lookup"
	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/internal/jinja"
	"github.com/wasible/wasible/sdk/value"
)

// templateUse says who renders a file, and whether the result may be more than text.
type templateUse struct{ lookup, typed bool }

// renderFile renders a template file. extra ranks above the scope's variables.
func (c *caller) renderFile(scope *vars.Scope, path string, extra *value.Dict, options jinja.FileOptions, use templateUse) (vars.Settled, error) {
	scope = scope.With(c.templateVariables(path)).With(extra)
	return scope.Evaluate(func(e *vars.Evaluation) (value.Value, error) {
		read := func(path string) (string, error) {
			data, secret, err := c.files.ReadFile(path)
			if secret {
				e.Read(value.Secret)
			}
			return string(data), err
		}
		source, err := read(path)
		if err != nil {
			return nil, err
		}
		options.Name = path
		options.Load = func(name string) (string, error) {
			if !slices.Contains(strings.Split(name, "/"), "..") {
				for _, dir := range taskSearchPath(c.task).IncludeDirs(path, use.lookup) {
					if info, err := os.Stat(filepath.Join(dir, name)); err == nil && !info.IsDir() {
						return read(filepath.Join(dir, name))
					}
				}
			}
			return "", fs.ErrNotExist
		}
		if use.typed {
			return c.renderer.Jinja.RenderValue(source, e, options)
		}
		return c.renderer.Jinja.Render(source, e, options)
	})
}

var controllerName = sync.OnceValue(func() string {
	name, _ := os.Hostname() // only for a comment in a file
	return name
})

func (c *caller) templateVariables(path string) *value.Dict {
	var modified time.Time
	var uid string
	if info, err := os.Stat(path); err == nil {
		modified = info.ModTime()
		if stat, ok := info.Sys().(*syscall.Stat_t); ok {
			uid = strconv.Itoa(int(stat.Uid))
		}
	}
	owner := func() string {
		if account, err := user.LookupId(uid); err == nil {
			return account.Username
		}
		return uid
	}
	managed := func(e *vars.Evaluation) value.Value {
		text := c.config.String("DEFAULT_MANAGED_STR")
		if strings.Contains(text, "%") {
			if dated, err := applyFilter(e.Scope, "strftime", []value.Value{text, modified.Unix()}, nil); err == nil {
				text = value.Str(dated)
			}
		}
		if !strings.ContainsAny(text, "{}") {
			return text
		}
		// The fields become variables, so that a file's name is never a template.
		text = strings.NewReplacer("{{", "{", "}}", "}", "{host}", "{{ template_host }}", "{uid}", "{{ template_uid }}",
			"{file}", "{{ template_path }}").Replace(text)
		rendered, err := e.Scope.Render(value.Text{S: text, Marks: value.Trusted})
		if err != nil {
			return value.Undefined{Message: fmt.Sprintf("ansible_managed: %v", err)}
		}
		e.Read(rendered.Marks)
		return rendered.Value
	}
	return settle(
		"ansible_managed", vars.Lazy(managed), "template_host", controllerName(), "template_path", path,
		"template_fullpath", path, "template_mtime", value.Time{Time: modified}, "template_run_date", value.Time{Time: time.Now()},
		"template_uid", vars.Lazy(func(*vars.Evaluation) value.Value { return owner() }), "template_destpath", nil,
	)
}

// RenderFile is the template lookup's way to render.
func (c *lookupContext) RenderFile(path string, how lookup.Template) (value.Value, error) {
	extra := &value.Dict{}
	for name, v := range how.Vars.All() {
		extra.Set(name, vars.Settled{Value: v})
	}
	typed := how.ConvertData
	if c.renderer.Jinja.Native {
		typed = how.Native
	}
	rendered, err := c.renderFile(c.evaluation.Scope, path, extra, jinja.FileOptions{
		VariableStart: how.VariableStart, VariableEnd: how.VariableEnd, CommentStart: how.CommentStart, CommentEnd: how.CommentEnd,
	}, templateUse{lookup: true, typed: typed})
	c.evaluation.Read(rendered.Marks)
	return rendered.Value, err
}
