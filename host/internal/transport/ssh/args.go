package ssh

import (
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/wasible/wasible/host/internal/target"
	"github.com/wasible/wasible/internal/shlex"
)

// commandLine is the one that Ansible gives to ssh. The order matters, since the first value of an option wins.
func commandLine(e target.Endpoint) ([]string, error) {
	args, err := shlex.Split(e.SSHArgs)
	if err != nil {
		return nil, fmt.Errorf("in the SSH arguments: %w", err)
	}
	extra, err := shlex.Split(e.SSHExtraArgs)
	if err != nil {
		return nil, fmt.Errorf("in the SSH arguments: %w", err)
	}
	option := func(text string) { args = append(args, "-o", text) }
	if !e.HostKeyChecking {
		option("StrictHostKeyChecking=no")
	}
	if e.Port != 0 {
		option("Port=" + strconv.Itoa(e.Port))
	}
	if e.KeyFile != "" {
		option(`IdentityFile="` + expandHome(e.KeyFile) + `"`)
	}
	if e.Password == "" {
		option("KbdInteractiveAuthentication=no")
		option("PreferredAuthentications=publickey")
		option("PasswordAuthentication=no")
	}
	if e.User != "" {
		option(`User="` + e.User + `"`)
	}
	if e.Timeout > 0 {
		option("ConnectTimeout=" + strconv.FormatFloat(e.Timeout.Seconds(), 'f', -1, 64))
	}
	return append(args, extra...), nil
}

// expandHome takes ~ for $HOME, as Ansible does. Any other ~ is left to ssh's rule.
func expandHome(path string) string {
	if home := os.Getenv("HOME"); home != "" && strings.HasPrefix(path, "~/") {
		return home + path[1:]
	}
	return path
}
