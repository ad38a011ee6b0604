package galaxy

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/internal/yaml"
	"github.com/wasible/wasible/sdk/value"
)

// Role is a role to install.
type Role struct{ Name, Source, SCM, Version string }

// Collection is a collection to install. Kind is galaxy, git, url, file, dir or subdirs.
type Collection struct {
	Kind     string
	Name     string // for the galaxy kind
	Source   string // a path or URL; for the galaxy kind, a server or ""
	Versions string // a range; for git, a branch, tag or commit
}

// Requirements is the content of a requirements.yml.
type Requirements struct {
	Roles       []Role
	Collections []Collection
}

// ReadRequirements reads a file with roles and collections, or with a plain list of roles.
func ReadRequirements(file string) (Requirements, error) { return readRequirements(file, nil) }

func readRequirements(file string, including []string) (all Requirements, err error) {
	pos := value.Pos{File: file}
	if slices.Contains(including, file) {
		return all, diag.Errorf(pos, "the file includes itself")
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return all, fmt.Errorf("cannot read the requirements file: %w", err)
	}
	content, err := yaml.Load(data, file, 0)
	if err != nil {
		return all, err
	}
	sections, isDict := content.(*value.Dict)
	if content == nil {
		return all, diag.Errorf(pos, "No requirements found in file")
	} else if !isDict {
		sections = value.NewDict("roles", content)
	}
	for key, section := range sections.All() {
		items, isList := value.AsSlice(section)
		if key != "roles" && key != "collections" || !isList && section != nil {
			return all, diag.Errorf(cmp.Or(sections.KeyPos(key), pos), "expected only lists named roles and collections, but found %s", value.Str(key))
		}
		for _, item := range items {
			if err := all.add(item, key == "roles", append(including, file)); err != nil {
				entry, _ := item.(*value.Dict)
				return all, diag.Errorf(cmp.Or(entry.Pos(), pos), "%w", err)
			}
		}
	}
	return all, nil
}

// Add adds a role or a collection as the command line gives it.
func (r *Requirements) Add(text string, isRole bool) error { return r.add(text, isRole, nil) }

func (r *Requirements) add(item value.Value, isRole bool, including []string) error {
	entry, _ := item.(*value.Dict)
	switch {
	case isRole && entry.Has("include"):
		included, err := readRequirements(field(entry, "include"), including)
		r.Roles = append(r.Roles, included.Roles...)
		return err
	case isRole:
		role, err := parseRole(item)
		r.Roles = append(r.Roles, role)
		return err
	}
	collection, err := parseCollection(item)
	r.Collections = append(r.Collections, collection)
	return err
}

// field is the text of the first of keys that has a value.
func field(d *value.Dict, keys ...string) string {
	for _, key := range keys {
		if v := d.At(key); v != nil && v != "" {
			return value.Str(v)
		}
	}
	return ""
}

// parseRole reads a dict, or text of the form [SCM+]SOURCE[,VERSION[,NAME]].
func parseRole(item value.Value) (Role, error) {
	entry, _ := item.(*value.Dict)
	spec, isText := value.AsString(item)
	if !isText {
		spec = field(entry, "src", "role", "name")
	}
	parts := strings.Split(strings.TrimSpace(spec), ",")
	if parts[0] == "" || len(parts) > 3 {
		return Role{}, fmt.Errorf("Invalid role line (%s). Proper format is 'role_name[,version[,name]]'", redact(spec))
	}
	parts = append(parts, "", "")
	role := Role{Source: parts[0], SCM: field(entry, "scm"), Version: cmp.Or(field(entry, "version"), parts[1])}
	if scm, source, ok := strings.Cut(role.Source, "+"); ok && (scm == "git" || scm == "hg") {
		role.SCM, role.Source = scm, source
	} else if isURL(role.Source) && strings.Contains(role.Source, "github.com") && !strings.HasSuffix(role.Source, ".tar.gz") {
		role.SCM = cmp.Or(role.SCM, "git")
	}
	if entry.Has("src") {
		role.Name = field(entry, "role", "name")
	}
	role.Name = cmp.Or(role.Name, parts[2], nameFromSource(role.Source))
	return role, nil
}

func nameFromSource(source string) string {
	if !strings.ContainsAny(source, "/@") {
		return source
	}
	return strings.TrimSuffix(strings.TrimSuffix(path.Base(source), ".git"), ".tar.gz")
}

var (
	collectionName = regexp.MustCompile(`^[A-Za-z_]\w*\.[A-Za-z_]\w*$`)
	nameAndRange   = regexp.MustCompile(`^(\w+\.\w+)\s*(?::(.*)|([<>=!].*))$`)
)

// IsCollectionName reports whether name has the form namespace.name.
func IsCollectionName(name string) bool { return collectionName.MatchString(name) }

// parseCollection reads a dict, or text: NAME[:RANGE], a path, a URL, or git+URL[#FOLDER][,VERSION].
func parseCollection(item value.Value) (Collection, error) {
	entry, _ := item.(*value.Dict)
	name, isText := value.AsString(item)
	if !isText {
		name = field(entry, "name", "source")
	}
	if value.Truthy(entry.At("signatures")) {
		return Collection{}, errors.New("signatures are not supported")
	}
	c := Collection{Kind: field(entry, "type"), Source: field(entry, "source"), Versions: field(entry, "version")}
	if m := nameAndRange.FindStringSubmatch(name); m != nil && c.Kind != "git" {
		name, c.Versions = m[1], m[2]+m[3]
	}
	location := name
	if IsCollectionName(name) && c.Source != "" && (c.Kind != "" || !isURL(c.Source)) {
		location = c.Source
	}
	c.Kind = cmp.Or(c.Kind, kindOf(location))
	switch c.Kind {
	case "galaxy":
		c.Name = name
		if IsCollectionName(name) {
			return c, nil
		}
		return c, fmt.Errorf("%q is not a collection's name (namespace.name), a file, a folder or a URL", redact(name))
	case "git":
		url, version, _ := strings.Cut(strings.TrimPrefix(location, "git+"), ",")
		c.Source, c.Versions = url, strings.TrimPrefix(cmp.Or(version, c.Versions), anyVersion)
	case "url", "file", "dir", "subdirs":
		c.Source = location
	default:
		return c, fmt.Errorf("the type of a collection must be galaxy, git, url, file, dir or subdirs, not %s", c.Kind)
	}
	return c, nil
}

func kindOf(location string) string {
	switch {
	case strings.HasPrefix(location, "git+") || strings.HasPrefix(location, "git@"):
		return "git"
	case isURL(location):
		return "url"
	case isFile(location) || strings.HasPrefix(location, "file://"):
		return "file"
	case isDir(location) && !IsCollectionName(location):
		return "dir"
	}
	return "galaxy"
}
