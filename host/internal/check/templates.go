package check

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/wasible/wasible/internal/jinja"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

// text checks the templates in a value. pos is where the value starts.
func (c *checker) text(v value.Value, pos value.Pos, level string) {
	switch v := v.(type) {
	case value.Text:
		if v.Marks&value.Trusted != 0 && jinja.IsTemplate(v.S) {
			c.parse(c.parts.Jinja.CheckInline, v.S, pos, level)
		}
	case *value.List:
		for _, item := range v.Items {
			c.text(item, pos, level)
		}
	case *value.Dict:
		for key, item := range v.All() {
			at := v.KeyPos(key)
			if at.File == "" {
				at = pos
			}
			c.text(item, at, level)
		}
	}
}

func (c *checker) expressions(conditions value.Value, pos value.Pos, level string) {
	for _, condition := range playbook.Listed(conditions) {
		if text, ok := bare(condition); ok {
			c.parse(c.parts.Jinja.CheckCondition, text, pos, level)
		} else {
			c.text(condition, pos, level)
		}
	}
}

// printed checks debug's var, whose backslashes are those of a template and not of a condition.
func (c *checker) printed(written value.Value, pos value.Pos, level string) {
	if text, ok := bare(written); ok {
		c.parse(c.parts.Jinja.CheckInline, "{{ "+text+" }}", pos, level)
	}
}

// bare returns an expression that the operator wrote without braces.
func bare(v value.Value) (string, bool) {
	text, _ := v.(value.Text)
	return text.S, text.Marks&value.Trusted != 0 && text.S != "" && !jinja.IsTemplate(text.S)
}

const unparsed = "this template does not parse: %v"

// parse checks one template or expression of a YAML file.
func (c *checker) parse(parser func(string) (jinja.Uses, error), source string, pos value.Pos, level string) {
	uses, err := parser(source)
	if problem, ok := errors.AsType[*jinja.Error](err); ok {
		err = problem.Err
	}
	if err != nil {
		c.add(Warning, "syntax", "", pos, "", unparsed, err) // it may never be rendered
	}
	for _, mention := range uses.Mentions {
		c.function(mention.Kind, mention.Name, source, pos, level)
	}
}

// once reports whether this is the first time that something is seen.
func (c *checker) once(thing any) bool {
	seen := c.scanned[thing]
	c.scanned[thing] = true
	return !seen
}

func (c *checker) variables(layer *value.Dict) {
	if c.once(layer) {
		c.layers = append(c.layers, layer)
		c.text(layer, layer.Pos(), Error)
		c.connection(layer.At("ansible_connection"), layer.KeyPos("ansible_connection"))
	}
}

func (c *checker) varsFile(path string) {
	data, err := c.LoadFile(path)
	if layer, ok := data.(*value.Dict); ok {
		c.variables(layer)
	} else if err != nil {
		c.failed(Note, "syntax", value.Pos{File: path}, err)
	}
}

func (c *checker) varsFiles(play *playbook.Play) {
	for _, entry := range playbook.Listed(play.Root.Own("vars_files")) {
		for _, name := range playbook.Listed(entry) {
			for _, path := range guess(value.Str(name), play.Dir, filepath.Join(play.Dir, "vars")) {
				c.varsFile(path)
			}
		}
	}
}

func (c *checker) varsFolder(dir string) {
	if !c.once(dir) {
		return
	}
	// The trailing slash follows a link; a folder that is not there has nothing to check.
	_ = filepath.WalkDir(dir+"/", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && isVarsFile(path) {
			c.varsFile(path)
		}
		return nil
	})
}

func isVarsFile(path string) bool {
	return slices.Contains([]string{"", ".yml", ".yaml", ".json"}, filepath.Ext(path))
}
