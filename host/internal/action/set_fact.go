package action

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

func setFact(_ context.Context, c *Call) (*Result, error) {
	cacheable, err := c.flag("cacheable", false)
	if err != nil {
		return nil, err
	}
	if c.Args.Has("cacheable") && c.arg("cacheable") == nil {
		return nil, refuseOption("cacheable", "The value 'None' is not a valid boolean for cacheable")
	}
	facts, definitions := &value.Dict{}, &value.Dict{}
	for key, v := range c.Args.All() {
		if key == "cacheable" {
			continue
		}
		name, err := c.variableName(value.Str(key))
		if err != nil {
			return nil, err
		}
		if text, ok := v.(string); ok && !c.Env.NativeTypes &&
			slices.Contains([]string{"true", "false", "yes", "no"}, strings.ToLower(text)) {
			v, _ = value.AsBool(text)
		}
		definitions.Set(name, c.Scope.Kept(vars.Rendered{Value: v, Marks: c.Marks[value.Str(key)]}))
		plain, _ := value.Strip(v)
		if cacheable && (vars.Rendered{Marks: c.Marks[value.Str(key)]}).CheckMaySteer() != nil {
			c.Scope.NotePluginFact(name) // its copy among the facts has no marks
		}
		facts.Set(name, plain)
	}
	if facts.Len() == 0 {
		return nil, Refusef("No key/value pairs provided, at least one is required for this action to succeed")
	}
	c.Env.Secrets.AddNamed("", facts)
	result := returns("ansible_facts", facts)
	result.Visible = definitions
	result.Effect = Effect{SetFacts, value.NewDict("definitions", definitions)}
	if cacheable {
		result.Effect.Values.Set("cached", facts)
	}
	return result, nil
}

var plainName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// variableName renders a key that the task itself wrote, and checks it.
func (c *Call) variableName(key string) (string, error) {
	var marks value.Marks
	if !c.Task.Args.Has(key) { // it came with its value, as from args
		marks = c.Marks[key]
	} else if strings.Contains(key, "{") {
		rendered, err := c.Scope.Render(value.Text{S: key, Marks: value.Trusted})
		if err != nil {
			return "", err
		}
		key, marks = value.Str(rendered.Value), rendered.Marks
	}
	if err := checkMayName(key, marks); err != nil {
		return "", err
	}
	if c.Scope.Rules().PlainVariableNames {
		if !plainName.MatchString(key) || slices.Contains(strings.Fields("true false none True False None not"), key) {
			return "", Refusef("Invalid variable name '%s'.", key)
		}
	} else if !playbook.IsVariableName(key) {
		return "", Refusef("The variable name '%s' is not valid. Variables must start with a letter or underscore "+
			"character, and contain only letters, numbers and underscores.", key)
	}
	return key, nil
}

// checkMayName keeps a plugin from choosing the name of a variable, since any may be one that a connection's is made from.
func checkMayName(name value.Value, marks value.Marks) error {
	if err := (vars.Rendered{Marks: marks}).CheckMaySteer(); err != nil {
		return Refusef("the name %q: %s", value.Str(name), err)
	}
	return nil
}
