package lookup

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/wasible/wasible/internal/searchpath"
	"github.com/wasible/wasible/sdk/value"
)

// fileSearch collects first_found's candidates. A dict among the terms replaces
// every option, for itself and for the terms after it.
type fileSearch struct {
	options    *value.Dict
	candidates []string
}

func firstFound(c Context, terms []value.Value, given *value.Dict) ([]value.Value, error) {
	search := fileSearch{options: given}
	if len(terms) == 0 {
		terms = listOption(given, "files").Items
	}
	if err := search.add(terms); err != nil {
		return nil, err
	}
	subfolder := "files"
	if action := c.LoopAction(); strings.Contains(action, "template") {
		subfolder = "templates"
	} else if strings.Contains(action, "var") {
		subfolder = "vars"
	} else if action == "" && c.Rules().PlainTerms {
		subfolder = "."
	}
	where := c.SearchPath()
	for _, name := range search.candidates {
		if path, err := where.Find(subfolder, name); err == nil {
			return []value.Value{filepath.Clean(path)}, nil
		}
	}
	if skip, _ := value.AsBool(search.options.At("skip")); skip {
		return nil, nil
	}
	return nil, errors.New("No file was found when using first_found.")
}

func (s *fileSearch) add(terms []value.Value) error {
	for _, term := range terms {
		files := term
		switch term := term.(type) {
		case string, value.Undefined:
		case *value.Dict:
			s.options, files = term, listOption(term, "files")
		case *value.List, value.Tuple:
			if err := s.add(iterate(term)); err != nil {
				return err
			}
			continue
		default:
			return fmt.Errorf("Invalid term supplied, can handle string, mapping or list of strings but got: <class '%s'> for %s",
				value.TypeName(term), value.Str(term))
		}
		dirs := []string{""}
		if paths := listOption(s.options, "paths"); len(paths.Items) > 0 {
			dirs = splitNames(paths, ",:;")
		}
		for _, dir := range dirs {
			for _, name := range splitNames(files, ",;") {
				s.candidates = append(s.candidates, searchpath.Join(dir, name))
			}
		}
	}
	return nil
}

func listOption(given *value.Dict, name string) *value.List {
	if _, isText := given.At(name).(string); isText {
		return value.NewList(readOptions("first_found", given).list(name)...)
	}
	return value.NewList(spread(given.At(name))...)
}

// splitNames leaves out names that are empty or that use an undefined variable.
func splitNames(v value.Value, separators string) []string {
	var names []string
	switch v := v.(type) {
	case nil, value.Undefined:
	case *value.List, value.Tuple:
		for _, item := range iterate(v) {
			names = append(names, splitNames(item, separators)...)
		}
	default:
		for name := range strings.FieldsFuncSeq(value.Str(v), func(r rune) bool { return strings.ContainsRune(separators, r) }) {
			names = append(names, name)
		}
	}
	return names
}
