package plugintest

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/internal/manifest"
	"github.com/wasible/wasible/internal/yaml"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

const casesVersion = 1

// scratchMark stands for the case's own folder.
const scratchMark = "{tmp}"

type testCase struct {
	name, kind, entry    string
	args                 []value.Value
	options, files, vars *value.Dict

	expect        value.Value
	expects       bool
	fails         *string
	varies        []value.Value
	alwaysChanges bool
}

func loadCases(path string) ([]*testCase, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	v, err := yaml.Load(data, path, 0)
	if err != nil {
		return nil, err
	}
	top, _ := v.(*value.Dict)
	items, _ := value.AsSlice(top.At("cases"))
	if top.At("version") != int64(casesVersion) || len(items) == 0 || top.Len() != 2 {
		return nil, diag.Errorf(value.Pos{File: path}, "a file of cases has two keys: \"version: %d\", and \"cases\", a list", casesVersion)
	}
	var cases []*testCase
	for _, item := range items {
		fields, ok := item.(*value.Dict)
		if !ok {
			return nil, diag.Errorf(top.KeyPos("cases"), "a case is a mapping, not %s", value.Repr(item))
		}
		c, err := parseCase(fields)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(cases, func(other *testCase) bool { return other.name == c.name }) {
			return nil, diag.Errorf(fields.Pos(), "two cases are named %q", c.name)
		}
		cases = append(cases, c)
	}
	return cases, nil
}

func parseCase(fields *value.Dict) (*testCase, error) {
	c := &testCase{}
	for key, v := range fields.All() {
		if err := c.set(value.Str(key), v); err != nil {
			return nil, diag.Errorf(fields.KeyPos(key), "%s: %w", value.Str(key), err)
		}
	}
	var problem string
	_, expectsDict := c.expect.(*value.Dict)
	switch isModule := c.kind == protocol.KindModule; {
	case c.name == "" || c.kind == "":
		problem = "a case needs a name, and one of module, filter, test and lookup"
	case isModule && (len(c.args) > 0 || c.expects && !expectsDict):
		problem = "a module takes no args, and its expect is a mapping"
	case !isModule && c.expects == (c.fails != nil):
		problem = "a " + c.kind + "'s case needs either expect or fails"
	case !isModule && (c.alwaysChanges || len(c.varies) > 0):
		problem = "always_changes and varies are for modules"
	default:
		return c, nil
	}
	return nil, diag.Errorf(fields.Pos(), "%s", problem)
}

func (c *testCase) set(key string, v value.Value) error {
	ok := true
	switch key {
	case "name":
		c.name, ok = v.(string)
	case "args":
		c.args, ok = value.AsSlice(v)
	case "options":
		c.options, ok = v.(*value.Dict)
	case "vars":
		c.vars, ok = v.(*value.Dict)
	case "files":
		c.files, ok = v.(*value.Dict)
		for name, content := range c.files.All() {
			if _, isText := content.(string); !isText || !filepath.IsLocal(value.Str(name)) {
				return fmt.Errorf("%s must be a path within %s, with text as its content", value.Repr(name), scratchMark)
			}
		}
	case "expect":
		c.expect, c.expects = v, true
	case "fails":
		c.fails = new("")
		*c.fails, ok = v.(string)
	case "varies":
		c.varies, ok = value.AsSlice(v)
	case "always_changes":
		c.alwaysChanges, ok = v.(bool)
	default:
		if !slices.Contains(manifest.Kinds, key) {
			return errors.New("unknown key")
		} else if c.kind != "" {
			return errors.New("the case already names a " + c.kind)
		}
		c.kind = key
		c.entry, ok = v.(string)
	}
	if !ok {
		return fmt.Errorf("it cannot be of type %s", value.TypeName(v))
	}
	return nil
}

// setting is what a case puts in place before it runs, and so what a recording of it rests on.
func (c *testCase) setting() value.Value {
	return value.NewDict("files", c.files.Clone(), "vars", c.vars.Clone())
}

// inScratch puts the case's folder in place of its mark.
func inScratch[T value.Value](v T, scratch string) T {
	placed, _ := value.Transform(v, func(leaf value.Value) (value.Value, error) { // the function returns no error
		if text, ok := leaf.(string); ok {
			return strings.ReplaceAll(text, scratchMark, cmp.Or(scratch, scratchMark)), nil
		}
		return leaf, nil
	})
	same, _ := placed.(T)
	return same
}
