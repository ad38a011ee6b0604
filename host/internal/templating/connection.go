package templating

import (
	"regexp"
	"strings"

	"github.com/wasible/wasible/host/internal/connvars"
	"github.com/wasible/wasible/host/internal/vars"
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
	for _, name := range connvars.Passwords() {
		// One that cannot be rendered cannot be part of another value either.
		if v, _, err := aside.Var(host, name); err == nil && v != nil {
			all = append(all, value.Str(v))
		}
	}
	return all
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
