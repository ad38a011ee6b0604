package action

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/wasible/wasible/host/internal/failure"
	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/internal/datafile"
	"github.com/wasible/wasible/internal/pyre"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

var varsDirOptions = []string{"dir", "depth", "files_matching", "ignore_files", "extensions", "ignore_unknown_extensions"}

func includeVars(_ context.Context, c *Call) (*Result, error) {
	for _, key := range c.Args.Keys() {
		if name := value.Str(key); !slices.Contains(varsDirOptions, name) &&
			!slices.Contains([]string{"file", playbook.RawParams, "name", "hash_behaviour"}, name) {
			return nil, Refusef("%s is not a valid option in include_vars", name)
		}
	}
	if err := checkMayName(c.arg("name"), c.Marks["name"]); err != nil {
		return nil, err
	}
	file := c.arg("file", playbook.RawParams)
	given := func(name string) bool { return c.Args.Has(name) }
	if (given("file") || given(playbook.RawParams)) && slices.ContainsFunc(varsDirOptions, given) {
		return nil, Refusef("You are mixing file only and dir only arguments, these are incompatible")
	}
	if given("extensions") && c.arg("extensions") == nil {
		return nil, Refusef(`Invalid type for "extensions" option, it must be a list`)
	}
	paths, listErr := c.varsPaths(file)
	var err error
	loaded, sources := &value.Dict{}, &value.Dict{}
	for _, path := range paths {
		var more *value.Dict
		if more, err = c.Env.Files.LoadVars(path); err != nil {
			break
		}
		loaded = datafile.Combine(loaded, more.Clone(), false)
		sources.Set(path, more)
	}
	if err := cmp.Or(err, listErr); err != nil {
		result := returns("failed", true, "message", err.Error(), "msg", err.Error(),
			"ansible_included_var_files", value.NewList(sources.Keys()...), "ansible_facts", c.underName(&value.Dict{}))
		result.Blame = failure.BlameFor(err, c.Args)
		return result, nil
	}
	loaded = c.underName(loaded)
	c.Env.Secrets.AddNamed("", loaded)
	shown, marks := vars.Showable(loaded)
	if c.arg("hash_behaviour") == "merge" {
		loaded = c.mergeWithCurrent(loaded)
	}
	result := returns("ansible_included_var_files", paths, "ansible_facts", shown)
	result.Loaded, result.Visible, result.Sources = loaded, loaded, sources
	result.Secret, result.Effect = marks&value.Secret != 0, Effect{IncludeVars, loaded}
	return result, nil
}

func (c *Call) underName(loaded *value.Dict) *value.Dict {
	if name := c.arg("name"); value.Truthy(name) {
		return value.NewDict(name, loaded)
	}
	return loaded
}

func (c *Call) mergeWithCurrent(loaded *value.Dict) *value.Dict {
	merged := loaded.Clone()
	for name, v := range loaded.All() {
		if current, ok := c.Scope.Definition(value.Str(name)); ok {
			merged.Set(name, vars.Merge(current, v))
		}
	}
	return merged
}

func (c *Call) varsPaths(file value.Value) ([]string, error) {
	search := c.Task.Files()
	if dir := c.arg("dir"); dir != nil {
		root := value.Str(dir)
		candidates := []string{filepath.Join(filepath.Dir(c.Task.Pos.File), root)}
		if role := c.Task.Role; role != nil {
			candidates = []string{filepath.Join(role.Path, "vars", root), filepath.Join(role.Path, root)}
		}
		if !filepath.IsAbs(root) {
			exists := func(path string) bool { _, err := os.Stat(path); return err == nil }
			if found := slices.IndexFunc(candidates, exists); found >= 0 || c.Task.Role == nil {
				root = candidates[max(found, 0)]
			}
		}
		depth, _ := vars.Number(cmp.Or(c.arg("depth"), value.Value(int64(0))))
		return c.varsInDir(root, int(depth))
	}
	if !value.Truthy(file) {
		return nil, Refusef("Could not find file: include_vars was given neither a file nor a dir")
	}
	path, err := search.Find("vars", strings.TrimRight(value.Str(file), "\n"))
	if err != nil {
		return nil, err
	}
	return []string{path}, nil
}

// varsInDir lists a folder's files, then those of its subfolders. A depth of 0 has no limit.
func (c *Call) varsInDir(dir string, depth int) (paths []string, err error) {
	entries, err := os.ReadDir(dir)
	if os.IsNotExist(err) {
		return nil, Refusef("%s directory does not exist", dir)
	} else if errors.Is(err, syscall.ENOTDIR) {
		return nil, Refusef("%s is not a directory", dir)
	} else if err != nil {
		return nil, err
	}
	var folders []string
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			if depth != 1 {
				folders = append(folders, path)
			}
			continue
		}
		if wanted, err := c.wantsVarsFile(path); err != nil {
			return paths, err
		} else if wanted {
			paths = append(paths, path)
		}
	}
	for _, folder := range folders {
		more, err := c.varsInDir(folder, max(depth-1, 0))
		paths = append(paths, more...)
		if err != nil {
			return paths, err
		}
	}
	return paths, nil
}

func (c *Call) wantsVarsFile(path string) (bool, error) {
	name := filepath.Base(path)
	if role := c.Task.Role; role != nil && path == filepath.Join(role.Path, "vars", "main.yml") {
		return false, nil
	}
	if pattern := c.arg("files_matching"); value.Truthy(pattern) {
		if matches, err := regexSearch(value.Str(pattern), name); !matches {
			return false, err
		}
	}
	ignored := playbook.Listed(c.arg("ignore_files"))
	if text, ok := c.arg("ignore_files").(string); ok {
		ignored = value.Strings(strings.Fields(text)).Items
	}
	for _, pattern := range ignored {
		if matches, err := regexSearch(value.Str(pattern)+"$", name); matches || err != nil {
			return false, err
		}
	}
	extensions := playbook.Listed(cmp.Or(c.arg("extensions"), value.Value(value.NewList("yaml", "yml", "json"))))
	if slices.Contains(extensions, value.Value(strings.TrimPrefix(filepath.Ext(name), "."))) {
		return true, nil
	}
	if ignore, _ := value.AsBool(c.arg("ignore_unknown_extensions")); ignore {
		return false, nil
	}
	plain := make([]string, len(extensions))
	for i, extension := range extensions {
		plain[i] = value.Str(extension)
	}
	return false, Refusef("%s does not have a valid extension: %s", path, strings.Join(plain, ", "))
}

func regexSearch(pattern, text string) (bool, error) {
	re, err := pyre.Compile(pattern, 0)
	if err != nil {
		return false, err
	}
	match, err := re.Search(text)
	return match != nil, err
}
