package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
)

const labTool = "test/lab/lab"

// lab is the one that LAB names if that is up, or else one that lasts as long as the run.
type lab struct {
	name      string
	inventory string
	temporary bool

	mutex    sync.Mutex
	prepared map[[2]string]bool // by host and script
}

func openLab(ctx context.Context) (l *lab, err error) {
	l = &lab{name: os.Getenv("LAB"), prepared: map[[2]string]bool{}}
	if l.name == "" {
		l.name = fmt.Sprint("differ-", os.Getpid())
	}
	if l.inventory, err = l.call(ctx, "", "inventory"); err == nil {
		return l, nil
	}
	l.temporary = true
	if _, err = l.call(ctx, "", "up", "2"); err == nil {
		l.inventory, err = l.call(ctx, "", "inventory")
	}
	if err != nil {
		_ = l.close(ctx)
	}
	return l, err
}

func (l *lab) close(ctx context.Context) error {
	if !l.temporary {
		return nil
	}
	_, err := l.call(context.WithoutCancel(ctx), "", "down")
	return err
}

func (l *lab) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, labTool, args...)
	cmd.Env = append(os.Environ(), "LAB="+l.name)
	return cmd
}

func (l *lab) call(ctx context.Context, input string, args ...string) (string, error) {
	var problems strings.Builder
	cmd := l.command(ctx, args...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), &problems
	output, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("lab %s: %w: %s", args[0], err, &problems)
	}
	return strings.TrimSpace(string(output)), nil
}

// prepare gives a host the packages that a fixture needs and runs its script, once.
func (l *lab) prepare(ctx context.Context, host string, s setting) error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	script := hostScript(s)
	if script == "" || l.prepared[[2]string{host, script}] {
		return nil
	}
	published, err := l.call(ctx, "", "sh", host, "sed -n 's/^Package: //p' /srv/debs/Packages")
	if err != nil {
		return err
	}
	if slices.ContainsFunc(s.Debs, func(deb string) bool { return !slices.Contains(strings.Fields(published), deb) }) {
		if _, err := l.call(ctx, "", append([]string{"debs"}, s.Debs...)...); err != nil {
			return err
		}
	}
	l.prepared[[2]string{host, script}] = true
	_, err = l.call(ctx, "", "sh", host, "set -e\n"+script)
	return err
}

func hostScript(s setting) string {
	if len(s.Debs) == 0 {
		return s.Host
	}
	return fmt.Sprintf(`dpkg -s %[1]s >/dev/null 2>&1 || {
  apt-get -qq update && DEBIAN_FRONTEND=noninteractive apt-get -qqy --no-install-recommends install %[1]s
} </dev/null >/dev/null
%s`, strings.Join(s.Debs, " "), s.Host)
}
