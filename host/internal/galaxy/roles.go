package galaxy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/wasible/wasible/internal/yaml"
	"github.com/wasible/wasible/internal/yamldump"
	"github.com/wasible/wasible/sdk/value"
)

const installInfo = "meta/.galaxy_install_info"

// InstallRoles installs roles, and those that they depend on, into dir.
func (in *Installer) InstallRoles(ctx context.Context, roles []Role, dir string) error {
	return in.withScratch(func() error {
		requested, done := len(roles), map[string]bool{}
		for i := 0; i < len(roles); i++ {
			role := roles[i]
			if done[role.Name] {
				continue
			}
			done[role.Name] = true
			dependencies, err := in.installRole(ctx, role, dir, in.ForceDeps || in.Force && i < requested)
			if err != nil {
				err = fmt.Errorf("%s was NOT installed successfully: %w", role.Name, err)
				if !in.IgnoreErrors {
					return err
				}
				in.Warn(err.Error())
			}
			for _, dependency := range dependencies {
				// A bare name is a role of the user's own project.
				if !done[dependency.Name] && (dependency.SCM != "" || strings.Contains(dependency.Name+dependency.Source, ".")) {
					in.sayf("- adding dependency: %s", dependency.Name)
					roles = append(roles, dependency)
				}
			}
		}
		return nil
	})
}

func (in *Installer) installRole(ctx context.Context, role Role, dir string, force bool) (dependencies []Role, err error) {
	dest, err := rolePath(dir, role.Name)
	if err != nil {
		return nil, err
	}
	switch version, installed := installedVersion(dest); {
	case installed && !force && role.Version != "" && role.Version != version:
		in.Warn(fmt.Sprintf("- %s (%s) is already installed - use --force to change version to %s", role.Name, version, role.Version))
		return nil, nil
	case installed && !force:
		in.sayf("- %s is already installed, skipping.", role.label())
		return in.dependenciesOf(dest)
	case isDir(dest) && !force:
		return nil, fmt.Errorf("the specified role %s appears to already exist. Use --force to replace it.", role.Name)
	case isDir(dest) && !isRole(dest):
		return nil, fmt.Errorf("%s doesn't appear to contain a role; remove it by hand to put the role there", dest)
	}
	source, err := in.fetchRole(ctx, &role)
	if err == nil {
		source, err = findRoleFolder(source)
	}
	if err == nil {
		dependencies, err = in.dependenciesOf(source)
	}
	if err != nil {
		return nil, err
	}
	in.sayf("- extracting %s to %s", role.Name, dest)
	err = place(source, dest, func(name string) bool { return name == ".git" && !in.KeepGit }, func(root *os.Root) error {
		info, err := yamldump.Dump(value.NewDict("install_date", time.Now().UTC().Format(time.ANSIC), "version", role.Version), yamldump.Options{})
		return errors.Join(err, root.WriteFile(installInfo, []byte(info), 0o644))
	})
	if err != nil {
		return nil, err
	}
	in.sayf("- %s was installed successfully", role.label())
	return dependencies, nil
}

func (r Role) label() string {
	if r.Version == "" {
		return r.Name
	}
	return r.Name + " (" + r.Version + ")"
}

// rolePath refuses a name that leaves dir: a dependency's name comes from a stranger.
func rolePath(dir, name string) (string, error) {
	if !filepath.IsLocal(name) || filepath.Clean(name) == "." {
		return "", fmt.Errorf("%q cannot be the name of a role", name)
	}
	return filepath.Join(dir, name), nil
}

// fetchRole returns a folder with the role in it, and fills in the version that a server chose.
func (in *Installer) fetchRole(ctx context.Context, role *Role) (string, error) {
	switch {
	case role.SCM == "git":
		return in.clone(ctx, role.Source, role.Version)
	case role.SCM != "":
		return "", fmt.Errorf("scm %s is not supported", role.SCM)
	case isURL(role.Source):
		in.sayf("- downloading role from %s", redact(role.Source))
		return in.download(ctx, &Server{}, role.Source, "")
	case isFile(role.Source) || strings.HasPrefix(role.Source, "file://"):
		return in.unpack(role.Source)
	case strings.Contains(role.Source, "/") && isDir(role.Source):
		return role.Source, nil
	case strings.Contains(role.Source, "/"):
		return "", fmt.Errorf("there is no file or folder %s; for a git repository, put git+ before it", redact(role.Source))
	}
	failure := fmt.Errorf("sorry, %s was not found on any Galaxy server", role.Source)
	for _, server := range in.Servers {
		address, version, err := in.findRole(ctx, server, *role)
		if errors.Is(err, errNotFound) {
			continue
		} else if err != nil && server.down != nil {
			failure = err
			in.passOver(server, len(in.Servers), err)
			continue
		} else if err != nil {
			return "", err
		}
		role.Version = version
		in.sayf("- downloading role from %s", redact(address))
		return in.download(ctx, server, address, "")
	}
	return "", failure
}

func isRole(dir string) bool {
	return isFile(filepath.Join(dir, "meta/main.yml")) || isFile(filepath.Join(dir, "meta/main.yaml"))
}

// findRoleFolder returns the shallowest role in dir, as an archive may wrap it in folders.
func findRoleFolder(dir string) (string, error) {
	for queue := []string{dir}; len(queue) > 0; queue = queue[1:] {
		if isRole(queue[0]) {
			return queue[0], nil
		}
		entries, err := os.ReadDir(queue[0])
		if err != nil {
			return "", err
		}
		for _, entry := range entries {
			if entry.IsDir() {
				queue = append(queue, filepath.Join(queue[0], entry.Name()))
			}
		}
	}
	return "", errors.New("this role does not appear to have a meta/main.yml file.")
}

// loadFirst parses the first of names that dir holds, and gives nil if it holds none.
func loadFirst(dir string, names ...string) (value.Value, error) {
	for _, name := range names {
		if data, err := readInside(dir, name); err == nil {
			return yaml.Load(data, name, 0)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return nil, nil
}

func (in *Installer) dependenciesOf(dir string) (roles []Role, err error) {
	if in.NoDeps {
		return nil, nil
	}
	main, mainErr := loadFirst(dir, "meta/main.yml", "meta/main.yaml")
	extra, extraErr := loadFirst(dir, "meta/requirements.yml", "meta/requirements.yaml")
	if err := cmp.Or(mainErr, extraErr); err != nil {
		return nil, err
	}
	meta, _ := main.(*value.Dict)
	for _, list := range []value.Value{meta.At("dependencies"), extra} {
		items, isList := value.AsSlice(list)
		if !isList && value.Truthy(list) {
			return nil, errors.New("Expected role dependencies to be a list.")
		}
		for _, item := range items {
			role, err := parseRole(item)
			if err != nil {
				return nil, err
			}
			roles = append(roles, role)
		}
	}
	return roles, nil
}

func installedVersion(dir string) (version string, installed bool) {
	content, _ := loadFirst(dir, installInfo)
	info, installed := content.(*value.Dict)
	return field(info, "version"), installed
}

// Installed is a role or collection on disk. Its version is "" if nothing records it.
type Installed struct{ Name, Version string }

// ListRoles returns the roles in dir, by name.
func ListRoles(dir string) ([]Installed, error) {
	entries, err := os.ReadDir(dir)
	var roles []Installed
	for _, entry := range entries {
		if path := filepath.Join(dir, entry.Name()); isRole(path) {
			version, _ := installedVersion(path)
			roles = append(roles, Installed{entry.Name(), version})
		}
	}
	return roles, err
}

// RemoveRole deletes a role from dir, and nothing that is not a role.
func RemoveRole(dir, name string) (removed bool, err error) {
	path, err := rolePath(dir, name)
	if err != nil || !isRole(path) {
		return false, err
	}
	return true, os.RemoveAll(path)
}

// InitRole writes the skeleton of a role. Only with force does it write into a folder that exists.
func InitRole(dir string, force bool) error {
	if _, err := os.Stat(dir); err == nil && !force {
		return fmt.Errorf("the directory %s already exists. --force resets its main.yml files", dir)
	}
	name := filepath.Base(dir)
	files := map[string]string{
		"README.md":       "# " + name + "\n\nSay what the role does, which variables it takes and what it needs.\n",
		"meta/main.yml":   "galaxy_info:\n  author: \"\"\n  description: \"\"\n  license: \"\"\n  min_ansible_version: \"2.17\"\n  galaxy_tags: []\n\ndependencies: []\n",
		"tests/inventory": "localhost\n",
		"tests/test.yml":  "---\n- hosts: localhost\n  roles:\n    - " + name + "\n",
	}
	for _, part := range []string{"defaults", "handlers", "tasks", "vars"} {
		files[part+"/main.yml"] = "---\n# " + part + " of " + name + "\n"
	}
	err := errors.Join(os.MkdirAll(filepath.Join(dir, "files"), 0o777), os.MkdirAll(filepath.Join(dir, "templates"), 0o777))
	for file, content := range files {
		if path := filepath.Join(dir, file); err == nil {
			err = errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(content), 0o666))
		}
	}
	return err
}
