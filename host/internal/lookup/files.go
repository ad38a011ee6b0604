package lookup

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/wasible/wasible/internal/searchpath"
	"github.com/wasible/wasible/sdk/value"
)

// findOrWarn returns "" for a file that is not on the search path.
func findOrWarn(c Context, subfolder, name string) string {
	path, err := c.SearchPath().Find(subfolder, name)
	if err != nil {
		c.Warn("Unable to find '" + name + "' in expected paths")
	}
	return path
}

func file(c Context, terms []value.Value, given *value.Dict) ([]value.Value, error) {
	o := readOptions("file", given)
	return eachText(terms, func(name string) ([]value.Value, error) {
		path, err := c.SearchPath().Find("files", name)
		if err != nil {
			return nil, fmt.Errorf("The 'file' lookup had an issue accessing the file '%s'. file not found%s", name, searched(err))
		}
		data, err := c.ReadFile(path)
		if err != nil {
			return nil, fmt.Errorf("The 'file' lookup had an issue accessing the file '%s'. %w", name, err)
		}
		text := string(data)
		if o.flag("lstrip", false) {
			text = strings.TrimLeftFunc(text, unicode.IsSpace)
		}
		if o.flag("rstrip", true) {
			text = strings.TrimRightFunc(text, unicode.IsSpace)
		}
		return []value.Value{text}, nil
	})
}

// searched names the places that a search tried, for the end of a message.
func searched(err error) string {
	if missing, ok := errors.AsType[*searchpath.NotFoundError](err); ok && len(missing.Tried) > 0 {
		var tried []string
		for _, path := range missing.Tried {
			if !slices.Contains(tried, path) {
				tried = append(tried, path)
			}
		}
		return ", searched: " + strings.Join(tried, ", ")
	}
	return ""
}

func unvault(c Context, terms []value.Value, _ *value.Dict) ([]value.Value, error) {
	return eachText(terms, func(name string) ([]value.Value, error) {
		path, err := c.SearchPath().Find("files", name)
		if err != nil {
			return nil, fmt.Errorf(`Unable to find file matching "%s"%s`, name, searched(err))
		}
		data, err := c.ReadFile(path)
		return []value.Value{string(data)}, err
	})
}

func template(c Context, terms []value.Value, given *value.Dict) ([]value.Value, error) {
	o := readOptions("template", given)
	how := Template{
		Vars:          o.dict("template_vars"),
		VariableStart: o.text("variable_start_string", "{{"),
		VariableEnd:   o.text("variable_end_string", "}}"),
		CommentStart:  o.text("comment_start_string", "{#"),
		CommentEnd:    o.text("comment_end_string", "#}"),
		ConvertData:   o.flag("convert_data", true),
		Native:        o.flag("jinja2_native", false),
		TrimBlocks:    o.flag("trim_blocks", true),
	}
	if o.err != nil {
		return nil, o.err
	}
	return eachText(terms, func(name string) ([]value.Value, error) {
		path, err := c.SearchPath().Find("templates", name)
		if err != nil {
			return nil, fmt.Errorf("the template file %s could not be found for the lookup%s", name, searched(err))
		}
		how.Name = name
		rendered, err := c.RenderFile(path, how)
		return []value.Value{rendered}, err
	})
}

// fileglob matches file names in the first folder that has any. Folders are not patterns.
func fileglob(c Context, terms []value.Value, _ *value.Dict) ([]value.Value, error) {
	return eachText(terms, func(term string) ([]value.Value, error) {
		dir, pattern := filepath.Split(term)
		var dirs []string
		if dir != "" {
			if dir != "/" {
				dir = strings.TrimRight(dir, "/")
			}
			dirs = []string{findOrWarn(c, "files", dir)}
		} else {
			search := c.SearchPath()
			for _, root := range slices.Concat(search.Dirs, []string{search.Base}) {
				dirs = append(dirs, searchpath.Join(root, "files"), root)
			}
		}
		for _, dir := range dirs {
			if matches := matchFiles(dir, pattern); len(matches) > 0 {
				return matches, nil
			}
		}
		return nil, nil
	})
}

func matchFiles(dir, pattern string) []value.Value {
	entries, _ := os.ReadDir(dir) // a folder that cannot be read matches nothing
	glob := strings.NewReplacer(`\`, `\\`, "[!", "[^", "[^", `[\^`, "[]", `[\]`, "-]", `\-]`, "[-", `[\-`).Replace(pattern)
	var matches []value.Value
	for _, entry := range entries {
		name := entry.Name()
		matched, _ := filepath.Match(glob, name) // Python takes a broken pattern literally
		hidden := name[0] == '.' && !strings.HasPrefix(pattern, ".")
		if hidden || !matched && name != pattern {
			continue
		}
		path := searchpath.Join(dir, name)
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			matches = append(matches, path)
		}
	}
	return matches
}
