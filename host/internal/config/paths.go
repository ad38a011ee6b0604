package config

import (
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"regexp"
	"strings"
)

const fileName = "ansible.cfg"

// discover returns the first of Ansible's four places that holds a file.
func discover() (file string, warnings []string) {
	var candidates []string
	if given := os.Getenv("ANSIBLE_CONFIG"); given != "" {
		given = AbsPath(given)
		if info, err := os.Stat(given); err == nil && info.IsDir() {
			given = filepath.Join(given, fileName)
		}
		if isReadable(given) {
			return given, nil
		}
	}
	// Anyone could plant a file in a world-writable folder, and it can name programs to run.
	if info, err := os.Stat("."); err == nil && info.Mode()&0o002 == 0 {
		candidates = append(candidates, fileName)
	} else if isReadable(fileName) {
		warnings = append(warnings, fmt.Sprintf(
			"Ansible is being run in a world writable directory (%s), ignoring it as an ansible.cfg source.", AbsPath(".")))
	}
	for _, candidate := range append(candidates, "~/."+fileName, "/etc/ansible/"+fileName) {
		candidate = AbsPath(candidate)
		if isReadable(candidate) {
			return candidate, warnings
		}
	}
	return "", warnings
}

func isReadable(file string) bool {
	f, err := os.Open(file)
	return err == nil && f.Close() == nil
}

// AbsPath expands $VAR and ~ in a path and makes it absolute.
func AbsPath(name string) string { return (&Config{getenv: os.LookupEnv}).resolvePath(name, "") }

// PathFrom is AbsPath for a path that is relative to base.
func PathFrom(base, name string) string {
	return (&Config{getenv: os.LookupEnv}).resolvePath(name, base)
}

var variable = regexp.MustCompile(`\$(\w+|\{[^}]*\})`)

// resolvePath leaves a variable that is not set as it stands, unlike os.Expand.
func (c *Config) resolvePath(name, base string) string {
	name = variable.ReplaceAllStringFunc(name, func(reference string) string {
		if v, ok := c.getenv(strings.Trim(reference, "${}")); ok {
			return v
		}
		return reference
	})
	if strings.Contains(name, "{{CWD}}") {
		name = strings.ReplaceAll(name, "{{CWD}}", AbsPath("."))
	}
	if first, rest, _ := strings.Cut(name, "/"); strings.HasPrefix(first, "~") {
		if home, ok := c.home(first[1:]); ok {
			name = home + "/" + rest
		}
	}
	if !filepath.IsAbs(name) {
		name = filepath.Join(base, name)
	}
	if absolute, err := filepath.Abs(name); err == nil {
		return absolute
	}
	return name
}

func (c *Config) home(login string) (string, bool) {
	if home, ok := c.getenv("HOME"); ok && login == "" {
		return home, true
	}
	account, err := user.Current()
	if login != "" {
		account, err = user.Lookup(login)
	}
	if err != nil {
		return "", false
	}
	return account.HomeDir, true
}
