package templating

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/config"
	"github.com/wasible/wasible/host/internal/connvars"
	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/inventory"
	"github.com/wasible/wasible/sdk/value"
)

// Passwords returns those of a host and of the run. Reading them does not make the plugin's result secret.
func (c *Controller) Passwords(host string) []string {
	options := &c.templates.options
	all := options.Connections.Passwords()
	if keyring := options.Files.Keyring; keyring != nil {
		for _, secret := range keyring.Secrets {
			all = append(all, secret.Password)
		}
	}
	aside := c.templates.Controller(c.evaluation.Scope.Evaluation())
	for _, name := range connvars.Credentials() {
		// One that cannot be rendered cannot be part of another value either.
		if v, _, err := aside.Var(host, name); err == nil && v != nil {
			all = append(all, value.Str(v))
		}
	}
	return append(all, c.inventorySecrets().all...)
}

// PasswordFiles returns the files that lookups read for the task's passwords, and the keys of all hosts.
func (c *Controller) PasswordFiles() []string {
	return slices.Concat(c.passwordSources().files, c.inventorySecrets().keys)
}

// sources are what rendering the task's passwords reads.
type sources struct {
	files     []string
	variables map[string]bool
}

func (c *Controller) passwordSources() *sources {
	if c.sources != nil {
		return c.sources
	}
	read := &sources{variables: map[string]bool{}}
	c.sources = read
	scope := c.evaluation.Scope.Detached()
	caller := *scope.Caller
	if caller.Opened != nil {
		return read // the plugin that asks is one of those lookups
	}
	caller.Opened = func(path string) { read.files = append(read.files, path) }
	caller.Asked, scope.Caller = func(name string) { read.variables[name] = true }, &caller
	for _, name := range connvars.Credentials() {
		_, _, _ = scope.Get(name) // one that cannot be rendered opens nothing
	}
	return read
}

// knownPasswords are those of all hosts of one inventory.
type knownPasswords struct {
	inventory *inventory.Inventory
	hosts     int
	all, keys []string
}

// inventorySecrets are worked out once. No lookup but env runs, since most of these hosts may never be reached.
func (c *Controller) inventorySecrets() *knownPasswords {
	scope := c.evaluation.Scope.Detached()
	caller := *scope.Caller
	if caller.OnlyEnvLookup {
		return &knownPasswords{}
	}
	caller.OnlyEnvLookup, caller.Asked, scope.Caller = true, nil, &caller
	e := scope.Evaluation()
	hostvars, _, _ := e.Lookup("hostvars")
	view, ok := hostvars.(value.Mapping)
	if !ok {
		return &knownPasswords{}
	}
	hosts := view.Keys()
	if known := c.templates.passwords.Load(); known != nil && known.inventory == caller.Inventory && known.hosts == len(hosts) {
		return known
	}
	valuesOf := func(names []string) []string {
		all := map[string]bool{}
		for _, host := range hosts {
			for _, name := range names {
				if v, _, err := hostVar(e, host, name); err == nil && v != nil {
					all[value.Str(v)] = true
				}
			}
		}
		return slices.Collect(maps.Keys(all))
	}
	known := &knownPasswords{inventory: caller.Inventory, hosts: len(hosts), all: valuesOf(connvars.Credentials())}
	for _, key := range valuesOf(connvars.Spellings("ansible_private_key_file")) {
		if key != "" {
			known.keys = append(known.keys, config.AbsPath(key))
		}
	}
	c.templates.passwords.Store(known)
	return known
}

var (
	expression = regexp.MustCompile(`(?s)\{\{.*?\}\}|\{%.*?%\}`)
	// byMapping reads a variable through hostvars or vars.
	byMapping     = regexp.MustCompile(`\b(?:hostvars(?:\[[^\]]*\]|\.\w+)|vars)(?:\.|\[['"])(\w+)(?:['"]\])?`)
	bareSubscript = regexp.MustCompile(`[\w\]]\[\s*(\w+)\s*\]`)
	// noInput is what gives a template none of its text: literals, subscripts, attributes and the names of filters.
	noInput = regexp.MustCompile(`'[^']*'|"[^"]*"|\b(?:\[[^\]]*\])+|[.|]\s*\w+`)
)

// FeedsPassword reports whether the template of one of the task's passwords is made from a variable, at any remove.
// The text shows the branches that are not taken, and rendering shows what a lookup or filter reads. A subscript only picks.
func (c *Controller) FeedsPassword(name string) bool {
	inputs, pending := map[string]bool{}, slices.Clone(connvars.Credentials())
	var subscripts []string
	for i := 0; i < len(pending); i++ {
		definition, _ := c.evaluation.Scope.Definition(pending[i])
		code := strings.Join(expression.FindAllString(strings.Join(vars.Templates(definition), " "), -1), " ")
		for _, subscript := range bareSubscript.FindAllStringSubmatch(code, -1) {
			subscripts = append(subscripts, subscript[1])
		}
		for _, input := range word.FindAllString(noInput.ReplaceAllString(byMapping.ReplaceAllString(code, " $1 "), " "), -1) {
			if !inputs[input] {
				inputs[input], pending = true, append(pending, input)
			}
		}
	}
	feeds := inputs[name] || c.passwordSources().variables[name] && !slices.Contains(subscripts, name)
	// These often say where a password is kept, and are no secret.
	return feeds && !strings.HasPrefix(name, "inventory_") && !strings.HasPrefix(name, "ansible_") && name != "playbook_dir"
}

var word = regexp.MustCompile(`\w+`)

// ShapesConnection follows every word of the templates, so it also finds a name in ansible_facts.NAME or hostvars[HOST]['NAME'].
func (c *Controller) ShapesConnection(name string) bool {
	if c.connectionWords == nil {
		c.connectionWords = map[string]bool{}
		for variable := range connvars.Names() {
			c.noteWordsOf(variable)
		}
	}
	return c.connectionWords[name] || c.connectionWords["ansible_facts"] && c.connectionWords[strings.TrimPrefix(name, "ansible_")]
}

func (c *Controller) noteWordsOf(variable string) {
	definition, _ := c.evaluation.Scope.Definition(variable)
	for _, name := range word.FindAllString(strings.Join(vars.Templates(definition), " "), -1) {
		if !c.connectionWords[name] {
			c.connectionWords[name] = true
			c.noteWordsOf(name)
		}
	}
}
