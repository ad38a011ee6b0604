package inventory

import (
	"bytes"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/wasible/wasible/internal/yaml"
	"github.com/wasible/wasible/sdk/value"
)

func (g *graph) readScript(path string) error {
	listing, err := g.runScript(path, "--list")
	if err != nil {
		return err
	}
	if listing == nil {
		return errors.New("the inventory script printed nothing")
	}
	var hosts []string
	for name, definition := range listing.All() {
		if name == "_meta" {
			continue
		}
		listed, err := g.readScriptGroup(value.Str(name), definition)
		if err != nil {
			return err
		}
		hosts = append(hosts, listed...)
	}
	meta, _ := listing.At("_meta").(*value.Dict)
	hostvars, _ := meta.At("hostvars").(*value.Dict)
	done := map[string]bool{}
	for _, name := range hosts {
		if done[name] {
			continue
		}
		done[name] = true
		vars, isDict := hostvars.At(name).(*value.Dict)
		if meta.At("hostvars") == nil {
			if vars, err = g.runScript(path, "--host", name); err != nil {
				return err
			}
		} else if hostvars == nil || !isDict && hostvars.Has(name) {
			return fmt.Errorf("Improperly formatted host information for %s: _meta.hostvars must map hosts to dictionaries", name)
		}
		if err := g.setHostVars(g.hosts[name], vars); err != nil {
			return err
		}
	}
	return nil
}

// runScript returns nil if the script prints nothing.
func (g *graph) runScript(path string, args ...string) (*value.Dict, error) {
	program, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	var stderr bytes.Buffer
	cmd := exec.Command(program, args...)
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	complaint := strings.TrimSpace(stderr.String())
	switch {
	case errors.Is(err, syscall.ENOEXEC): // a data file with the x bit
		return nil, errNotMine
	case err != nil:
		return nil, fmt.Errorf("Inventory script (%s) had an execution error: %w: %s", path, err, complaint)
	case complaint != "":
		g.Warn(complaint)
	}
	if len(bytes.TrimSpace(output)) == 0 {
		return nil, nil
	}
	content, _, err := yaml.LoadJSON(output, path+" (output)", value.Trusted)
	if d, ok := content.(*value.Dict); ok || err != nil {
		return d, err
	}
	return nil, fmt.Errorf("failed to parse executable inventory script results from %s: it must print a JSON object", path)
}

func (g *graph) readScriptGroup(name string, definition value.Value) (hosts []string, err error) {
	target, err := g.addGroup(name)
	if err != nil {
		return nil, err
	}
	sections, isDict := definition.(*value.Dict)
	if !isDict {
		sections = value.NewDict("hosts", definition)
	} else if !sections.Has("hosts") && !sections.Has("vars") && !sections.Has("children") {
		// The short form: a host of the group's own name, and the group's variables.
		sections = value.NewDict("hosts", []string{name}, "vars", sections)
	}
	hosts, hostsOK := textList(sections, "hosts")
	children, childrenOK := textList(sections, "children")
	vars, varsOK := sections.At("vars").(*value.Dict)
	if !hostsOK || !childrenOK || !varsOK && sections.Has("vars") {
		return nil, fmt.Errorf("You defined a group '%s' with bad data: hosts and children are lists of names, and vars is a dictionary", name)
	}
	if err := errors.Join(g.addHosts(target, hosts, 0, nil), g.setGroupVars(target, vars)); err != nil {
		return nil, err
	}
	for _, childName := range children {
		child, err := g.addGroup(childName)
		if err == nil {
			_, err = target.addChild(child)
		}
		if err != nil {
			return nil, err
		}
	}
	return hosts, nil
}

func textList(d *value.Dict, key string) (texts []string, ok bool) {
	items, isList := value.AsSlice(d.At(key))
	for _, item := range items {
		text, isText := value.AsString(item)
		if !isText {
			return nil, false
		}
		texts = append(texts, text)
	}
	return texts, isList || !d.Has(key)
}
