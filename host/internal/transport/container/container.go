// Package container starts processes in a running container, with docker exec or podman exec.
package container

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/target"
	"github.com/wasible/wasible/host/internal/transport"
	"github.com/wasible/wasible/host/internal/transport/launcher"
	"github.com/wasible/wasible/internal/shlex"
)

// Transport is the connection "docker" or "podman".
type Transport struct {
	split func(args string) ([]string, error)
	// Both programs leave a process when its input holds Ctrl-P Ctrl-Q, as any file may. These flags prevent that.
	onPipes, onTerminal []string
}

// Docker returns the transport. As in Ansible, quotes in its extra arguments are plain text.
// It watches for the keys only on a terminal, and there they can be changed but not turned off.
func Docker() Transport {
	return Transport{
		split:      func(args string) ([]string, error) { return strings.Fields(args), nil },
		onTerminal: []string{"--detach-keys=ctrl-^,ctrl-_,ctrl-@,w,a,s,i,b,l,e"},
	}
}

// Podman returns the transport.
func Podman() Transport {
	noKeys := []string{"--detach-keys="}
	return Transport{split: shlex.Split, onPipes: noKeys, onTerminal: noKeys}
}

// Describe counts the extra arguments as part of the address, since they can name another daemon.
func (Transport) Describe(e target.Endpoint) transport.Description {
	e.Name = ""
	machine := strings.Join([]string{e.Launcher.Program, e.Launcher.Args, e.Host}, " ")
	return transport.Description{Endpoint: e, Machine: machine, User: e.User, Costly: true}
}

// Open fails if the container is not running.
func (t Transport) Open(ctx context.Context, e target.Endpoint, _ bool) (transport.Conn, error) {
	program, err := launcher.Find(e.Launcher.Program)
	if err != nil {
		return nil, err
	}
	extra, err := t.split(e.Launcher.Args)
	if err != nil {
		return nil, fmt.Errorf("the extra arguments of %s: %w", e.Connection, err)
	}
	start, name := slices.Concat([]string{program}, extra, []string{"exec"}, options(e)), []string{"--", e.Host}
	return launcher.Open(ctx, launcher.Command{
		OnPipes:    slices.Concat(start, t.onPipes, name),
		OnTerminal: slices.Concat(start, t.onTerminal, []string{"--tty"}, name),
	}, e.Timeout)
}

// options are those of exec. Each is one word with its value, which so cannot be read as a flag.
func options(e target.Endpoint) []string {
	words := []string{"--interactive"}
	if e.User != "" {
		words = append(words, "--user="+e.User)
	}
	if e.Launcher.Dir != "" {
		words = append(words, "--workdir="+e.Launcher.Dir)
	}
	if e.Launcher.Privileged {
		words = append(words, "--privileged")
	}
	for _, variable := range e.Launcher.Env.Entries() {
		words = append(words, "--env="+variable)
	}
	return words
}

// Close has nothing to free.
func (Transport) Close() {}
