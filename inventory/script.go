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

// script is an inventory script.
type script struct {
	path string
	warn func(message string)
}

// List returns the groups by name, and may have the hosts' variables in _meta.hostvars.
func (s script) List() (*value.Dict, error) {
	listing, err := s.run("--list")
	if listing == nil && err == nil {
		return nil, errors.New("the inventory script printed nothing")
	}
	return listing, err
}

// HostVars is asked about each host if the list lacks them.
func (s script) HostVars(host string) (*value.Dict, error) { return s.run("--host", host) }

// run returns nil if the script prints nothing.
func (s script) run(args ...string) (*value.Dict, error) {
	program, err := filepath.Abs(s.path)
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
		return nil, fmt.Errorf("Inventory script (%s) had an execution error: %w: %s", s.path, err, complaint)
	case complaint != "":
		s.warn(complaint)
	}
	if len(bytes.TrimSpace(output)) == 0 {
		return nil, nil
	}
	content, _, err := yaml.LoadJSON(output, s.path+" (output)", value.Trusted)
	if d, ok := content.(*value.Dict); ok || err != nil {
		return d, err
	}
	return nil, fmt.Errorf("failed to parse executable inventory script results from %s: it must print a JSON object", s.path)
}
