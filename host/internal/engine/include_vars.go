package engine

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/journal"
	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/internal/datafile"
	"github.com/wasible/wasible/internal/pyre"
	"github.com/wasible/wasible/internal/yaml"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

var varsDirOptions = []string{"dir", "depth", "files_matching", "ignore_files", "extensions", "ignore_unknown_extensions"}

func (c *call) includeVars(context.Context) (*outcome, error) {
	for _, key := range c.args.Keys() {
		if name := value.Str(key); !slices.Contains(varsDirOptions, name) &&
			!slices.Contains([]string{"file", playbook.RawParams, "name", "hash_behaviour"}, name) {
			return nil, actionErrorf("%s is not a valid option in include_vars", name)
		}
	}
	file := c.arg("file", playbook.RawParams)
	if file != nil && c.arg(varsDirOptions...) != nil {
		return nil, actionError("You are mixing file only and dir only arguments, these are incompatible")
	}
	paths, err := c.varsPaths(file)
	loaded, sources := &value.Dict{}, &value.Dict{}
	for _, path := range paths {
		var more *value.Dict
		if more, err = c.files.LoadVars(path); err != nil {
			break
		}
		if loaded = datafile.Combine(loaded, more.Clone(), false); c.journal != nil {
			sources.Set(path, journal.Digest(more))
		}
	}
	if err != nil {
		return succeeded("failed", true, "message", err.Error(), "msg", err.Error(),
			"ansible_included_var_files", value.NewList(), "ansible_facts", &value.Dict{}), nil
	}
	if name := c.arg("name"); value.Truthy(name) {
		loaded = value.NewDict(name, loaded)
	}
	c.secrets.addPasswordsAmong(loaded)
	shown, marks := showable(loaded)
	if c.arg("hash_behaviour") == "merge" {
		loaded = c.mergeWithCurrent(loaded)
	}
	result := succeeded("ansible_included_var_files", paths, "ansible_facts", shown)
	result.loaded, result.visible, result.secret = loaded, loaded, marks&value.Secret != 0
	result.sources = sources
	return c.withEffect(result, loaded)
}

// showable returns variables as a result holds them: unrendered, and with vaults closed.
func showable(loaded *value.Dict) (value.Value, value.Marks) {
	closed, _ := value.Transform(loaded, func(leaf value.Value) (value.Value, error) {
		if vaulted, ok := leaf.(yaml.Vaulted); ok {
			return value.NewDict("__ansible_vault", vaulted.Ciphertext), nil
		}
		return leaf, nil
	})
	return value.Strip(closed)
}

func (c *call) mergeWithCurrent(loaded *value.Dict) *value.Dict {
	merged := loaded.Clone()
	for name, v := range loaded.All() {
		if current, ok := c.scope.Definition(value.Str(name)); ok {
			merged.Set(name, vars.Merge(current, v))
		}
	}
	return merged
}

func (c *call) varsPaths(file value.Value) ([]string, error) {
	search := taskSearchPath(c.task)
	if dir := c.arg("dir"); dir != nil {
		root := value.Str(dir)
		candidates := []string{filepath.Join(filepath.Dir(c.task.Pos.File), root)}
		if role := c.task.Role; role != nil {
			candidates = []string{filepath.Join(role.Path, "vars", root), filepath.Join(role.Path, root)}
		}
		for _, candidate := range candidates {
			if _, err := os.Stat(candidate); err == nil && !filepath.IsAbs(root) {
				root = candidate
				break
			}
		}
		depth, _ := toNumber(cmp.Or(c.arg("depth"), value.Value(int64(0))))
		return c.varsInDir(root, int(depth))
	}
	if !value.Truthy(file) {
		return nil, actionError("Could not find file: include_vars was given neither a file nor a dir")
	}
	path, err := search.Find("vars", strings.TrimRight(value.Str(file), "\n"))
	if err != nil {
		return nil, err
	}
	return []string{path}, nil
}

// varsInDir lists a folder's files, then those of its subfolders. A depth of 0 has no limit.
func (c *call) varsInDir(dir string, depth int) (paths []string, err error) {
	entries, err := os.ReadDir(dir)
	if os.IsNotExist(err) {
		return nil, actionErrorf("%s directory does not exist", dir)
	} else if err != nil {
		return nil, err
	}
	var nested []string
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			if depth != 1 {
				more, err := c.varsInDir(path, max(depth-1, 0))
				if nested = append(nested, more...); err != nil {
					return nil, err
				}
			}
			continue
		}
		if wanted, err := c.wantsVarsFile(path); err != nil {
			return nil, err
		} else if wanted {
			paths = append(paths, path)
		}
	}
	return append(paths, nested...), nil
}

func (c *call) wantsVarsFile(path string) (bool, error) {
	name := filepath.Base(path)
	if role := c.task.Role; role != nil && path == filepath.Join(role.Path, "vars", "main.yml") {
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
	return false, actionErrorf("%s does not have a valid extension: %s", path, strings.Join(plain, ", "))
}

func regexSearch(pattern, text string) (bool, error) {
	re, err := pyre.Compile(pattern, 0)
	if err != nil {
		return false, err
	}
	match, err := re.Search(text)
	return match != nil, err
}
