package sources

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/templating"
	"github.com/wasible/wasible/internal/yaml"
	"github.com/wasible/wasible/inventory"
	"github.com/wasible/wasible/sdk/value"
)

// A runner calls one plugin. Calls take turns, so that all reach the same instance.
type runner struct {
	parts      *Parts
	definition *catalog.Definition

	mu        sync.Mutex
	seen      inventory.Version // of the inventory that the instance and passwords are of
	passwords passwords
	written   written
	warned    bool // of text that looks like a template
	runsAt    map[inventory.Stage]bool
}

// call tells the plugin of the inventory's hosts and groups if they have changed, or isFresh. The caller holds r.mu.
func (r *runner) call(request *value.Dict, view *inventory.View, isFresh bool) (value.Value, error) {
	ctx := context.Background()
	if err := r.definition.Load(ctx); err != nil {
		return nil, err
	}
	if version := view.Version(); version != r.seen || isFresh {
		r.seen, r.passwords = version, passwordsIn(view)
		request.Set("inventory", encodeContent(view.Content()))
	}
	c := &controller{Controller: r.parts.Templates.ControllerWith(r.parts.ExtraVars), runner: r, view: view}
	c.dir, _ = request.At("path").(string)
	answer, err := r.definition.Call(ctx, catalog.Caller{Controller: c}, nil, request)
	if err != nil {
		r.seen = inventory.Version{} // the instance may be gone
		return nil, fmt.Errorf("%s has failed: %w", r.definition, err)
	}
	return answer, nil
}

// groupMark begins the name of a group where a plugin's operation takes a host's.
const groupMark = "group "

// controller has the extra variables as its own. A host's or a group's are those that the sources set on it, not rendered.
type controller struct {
	*templating.Controller
	runner *runner
	view   *inventory.View
	dir    string // that a vars plugin is asked about
}

// SearchPath makes the folder of an imported playbook the project's too.
func (c *controller) SearchPath() []string {
	if c.dir == "" {
		return nil
	}
	return []string{c.dir}
}

func (c *controller) varsOf(host string) *value.Dict {
	name, isGroup := strings.CutPrefix(host, groupMark)
	return c.view.Vars(inventory.Entity{Name: name, IsGroup: isGroup})
}

// Var implements catalog.Controller.
func (c *controller) Var(host, name string) (value.Value, bool, error) {
	if host == "" {
		return c.Controller.Var(host, name)
	}
	v, found := c.varsOf(host).Get(name)
	plain, _ := value.Strip(v)
	return plain, found && !isVaulted(v), nil
}

// VarNames implements catalog.Controller.
func (c *controller) VarNames(host string) (names []string, found bool) {
	if host == "" {
		return c.Controller.VarNames(host)
	}
	vars := c.varsOf(host)
	for name, v := range vars.All() {
		if !c.FeedsPassword(value.Str(name)) && !isVaulted(v) {
			names = append(names, value.Str(name))
		}
	}
	return names, vars != nil
}

// isVaulted finds an inline vault. A password that group_vars will define may be made from it, and those are not read yet.
func isVaulted(v value.Value) (found bool) {
	eachLeaf(v, func(leaf value.Value) {
		_, is := leaf.(yaml.Vaulted)
		found = found || is
	})
	return found
}

func eachLeaf(v value.Value, visit func(value.Value)) {
	_, _ = value.Transform(v, func(leaf value.Value) (value.Value, error) { // it fails only as this does
		visit(leaf)
		return leaf, nil
	})
}

// LoadFile implements catalog.Controller.
func (c *controller) LoadFile(path string) (value.Value, error) {
	v, err := c.LoadMarked(path)
	c.runner.written.note(v)
	plain, _ := value.Strip(v)
	return plain, err
}

// Passwords gives all at once, since the gate always asks for the caller's own too.
func (c *controller) Passwords(host string) []string {
	if host != "" {
		return nil
	}
	return slices.Concat(c.Controller.Passwords(""), c.runner.passwords.texts)
}

// FeedsPassword implements catalog.Controller.
func (c *controller) FeedsPassword(name string) bool {
	return c.runner.passwords.madeFrom[name] || c.Controller.FeedsPassword(name)
}
