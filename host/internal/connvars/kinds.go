package connvars

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wasible/wasible/internal/fqcn"
)

// kinds has each transport's name, and then the other names of its connection.
var kinds = [][]string{
	{"ssh", "smart", "paramiko", "paramiko_ssh"},
	{"local"},
	{"chroot", "community.general.chroot"},
	{"docker", "community.docker.docker", "community.general.docker"},
	{"podman", "containers.podman.podman"},
}

// Kinds returns the short name of each connection.
func Kinds() []string {
	names := make([]string, len(kinds))
	for i, spellings := range kinds {
		names[i] = spellings[0]
	}
	return names
}

// Kind returns the short name of a connection, and fails for one that wasible lacks.
func Kind(name string) (string, error) {
	for _, spellings := range kinds {
		if slices.Contains(spellings, fqcn.Short(name)) {
			return spellings[0], nil
		}
	}
	return "", fmt.Errorf("the connection plugin '%s' is not supported: wasible has %s", name, strings.Join(Kinds(), ", "))
}
