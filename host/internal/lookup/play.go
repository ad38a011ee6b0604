package lookup

import (
	"errors"
	"fmt"
	"strings"

	"github.com/wasible/wasible/internal/pyre"
	"github.com/wasible/wasible/sdk/value"
)

func vars(c Context, terms []value.Value, given *value.Dict) ([]value.Value, error) {
	return eachText(terms, func(name string) ([]value.Value, error) {
		v, found, err := c.Var(name)
		if undefined, ok := v.(value.Undefined); ok && err == nil {
			err = undefined
		} else if !found && err == nil {
			err = value.Undefined{Message: "No variable found with this name: " + name}
		}
		if _, undefined := errors.AsType[value.Undefined](err); undefined && given.At("default") != nil && (!found || !c.Rules().PlainTerms) {
			v, err = given.At("default"), nil
		}
		return []value.Value{v}, err
	})
}

func varnames(c Context, terms []value.Value, _ *value.Dict) ([]value.Value, error) {
	return eachText(terms, func(pattern string) ([]value.Value, error) {
		re, err := pyre.Compile(pattern, 0)
		if err != nil {
			return nil, fmt.Errorf(`Unable to use "%s" as a search parameter: %w`, pattern, err)
		}
		var names []value.Value
		for _, name := range c.VarNames() {
			match, err := re.Search(name)
			if err != nil {
				return nil, err
			} else if match != nil {
				c.ReadNames(name)
				names = append(names, name)
			}
		}
		return names, nil
	})
}

func inventoryHostnames(c Context, terms []value.Value, _ *value.Dict) ([]value.Value, error) {
	var patterns []string
	for _, term := range flattenOnce(terms) {
		patterns = append(patterns, value.Str(term))
	}
	// With no comma in it, a pattern may use colons between its parts.
	hosts, err := c.Hosts(strings.Join(patterns, ","))
	if err != nil {
		return nil, nil // Ansible gives no hosts for a pattern that it cannot use
	}
	return value.Strings(hosts).Items, nil
}
