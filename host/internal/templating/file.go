package templating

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

	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/internal/jinja"
	"github.com/wasible/wasible/sdk/value"
)

// file is a template file, and how to render it.
type file struct {
	name, path string // as the task wrote it, and as it was found
	syntax     jinja.FileOptions
	extra      *value.Dict // variables that rank above the scope's
	forLookup  bool
	typed      bool // the result may be more than text
}

func (t *Templates) renderFile(scope *vars.Scope, f file) (vars.Rendered, error) {
	scope = scope.With(t.fileVariables(f)).With(f.extra)
	return scope.Evaluate(func(e *vars.Evaluation) (value.Value, error) {
		source, err := t.readTemplate(e, f.path)
		if err != nil {
			return nil, err
		}
		f.syntax.Name = f.path
		f.syntax.Load = func(name string) (string, error) { return t.readIncluded(e, f, name) }
		if f.typed {
			return t.Renderer.Jinja.RenderValue(string(source), e, f.syntax)
		}
		return t.Renderer.Jinja.Render(string(source), e, f.syntax)
	})
}

func (t *Templates) readTemplate(e *vars.Evaluation, path string) ([]byte, error) {
	source, err := t.readFile(e, path)
	if err != nil {
		return nil, err
	}
	return source, t.options.Files.CheckTrusted(path)
}

// readFile makes the evaluation secret if the file is a vault.
func (t *Templates) readFile(e *vars.Evaluation, path string) ([]byte, error) {
	data, secret, err := t.options.Files.ReadFile(path)
	if secret {
		e.Read(value.Secret)
	}
	return data, err
}

func (t *Templates) readIncluded(e *vars.Evaluation, from file, name string) (string, error) {
	if slices.Contains(strings.Split(name, "/"), "..") {
		return "", fs.ErrNotExist
	}
	for _, dir := range e.Scope.Caller.Task.Files().IncludeDirs(from.path, from.forLookup) {
		if info, err := os.Stat(filepath.Join(dir, name)); err == nil && !info.IsDir() {
			data, err := t.readTemplate(e, filepath.Join(dir, name))
			return string(data), err
		}
	}
	return "", fs.ErrNotExist
}

var controllerName = sync.OnceValue(func() string {
	name, _ := os.Hostname() // only for a comment in a file
	return name
})

// fileVariables are those in which a template learns about its own file.
func (t *Templates) fileVariables(f file) *value.Dict {
	var modified time.Time
	var uid string
	if info, err := os.Stat(f.path); err == nil {
		modified = info.ModTime()
		if stat, ok := info.Sys().(*syscall.Stat_t); ok {
			uid = strconv.Itoa(int(stat.Uid))
		}
	}
	owner := func(*vars.Evaluation) value.Value {
		if account, err := user.LookupId(uid); err == nil {
			return account.Username
		}
		return uid
	}
	variables := vars.TrustedDict(
		"ansible_managed", vars.Lazy(func(e *vars.Evaluation) value.Value { return t.managed(e, modified) }),
		"template_host", controllerName(), "template_uid", vars.Lazy(owner), "template_destpath", nil,
		"template_mtime", value.Time{Time: modified}, "template_run_date", value.Time{Time: time.Now()},
	)
	// A host may have chosen the name.
	variables.Set("template_path", vars.Rendered{Value: f.name})
	variables.Set("template_fullpath", vars.Rendered{Value: f.path})
	return variables
}

// managed is the value of ansible_managed.
func (t *Templates) managed(e *vars.Evaluation, modified time.Time) value.Value {
	text := t.managedText
	if strings.Contains(text, "%") {
		if dated, err := e.Scope.ApplyFilter("strftime", []value.Value{text, modified.Unix()}, nil); err == nil {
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
