package sources

import (
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/templating"
	"github.com/wasible/wasible/internal/yaml"
	"github.com/wasible/wasible/inventory"
	"github.com/wasible/wasible/sdk/value"
)

// groupMark begins the name of a group where a plugin's operation takes a host's.
const groupMark = "group "

// controller has the extra variables as its own. A host's or a group's are those that the sources set on it, not rendered.
type controller struct {
	*templating.Controller
	extraVars *value.Dict
	passwords *passwords
	written   written // takes note of the files that are loaded
	view      *inventory.View
	dir       string // that a vars plugin is asked about
}

// Controller answers a plugin that runs outside any task.
func (p *Plugins) Controller(view *inventory.View) catalog.Controller { return p.controller(view) }

func (p *Plugins) controller(view *inventory.View) *controller {
	return &controller{
		Controller: p.parts.Templates.ControllerWith(p.parts.ExtraVars, value.NewDict("ansible_verbosity", p.parts.Verbosity)),
		extraVars:  p.parts.ExtraVars, passwords: p.passwordsIn(view), written: written{}, view: view,
	}
}

// SearchPath makes the folder of an imported playbook the project's too.
func (c *controller) SearchPath() []string {
	if c.dir == "" {
		return nil
	}
	return []string{c.dir}
}

func (c *controller) varsOf(host string) *value.Dict {
	if host == "" {
		return c.extraVars
	}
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
	vars := c.varsOf(host)
	for name, v := range vars.All() {
		if !c.FeedsPassword(value.Str(name)) && (host == "" || !isVaulted(v)) {
			names = append(names, value.Str(name))
		}
	}
	return names, vars != nil || host == ""
}

// isVaulted finds an inline vault. A password that a play will define may be made from it.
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
	c.written.note(v)
	plain, _ := value.Strip(v)
	return plain, err
}

// PasswordFiles implements catalog.Controller.
func (c *controller) PasswordFiles() []string {
	return slices.Concat(c.Controller.PasswordFiles(), c.passwords.keys)
}

// Passwords gives all at once, since the gate always asks for the caller's own too.
func (c *controller) Passwords(host string) []string {
	if host != "" {
		return nil
	}
	return slices.Concat(c.Controller.Passwords(""), c.passwords.texts)
}

// FeedsPassword implements catalog.Controller.
func (c *controller) FeedsPassword(name string) bool {
	return c.passwords.madeFrom[name] || c.Controller.FeedsPassword(name)
}
