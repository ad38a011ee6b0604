// Package chroot starts processes in a folder of the controller, as its root.
package chroot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/wasible/wasible/host/internal/target"
	"github.com/wasible/wasible/host/internal/transport"
	"github.com/wasible/wasible/host/internal/transport/launcher"
)

// Transport is the connection "chroot". As in Ansible, its processes get the controller's environment.
type Transport struct{ uid int }

// New returns the transport.
func New() Transport { return Transport{os.Geteuid()} }

// Describe makes the folder absolute, which also keeps it from being read as a flag.
func (Transport) Describe(e target.Endpoint) transport.Description {
	e.Name = ""
	if dir, err := filepath.Abs(e.Host); err == nil {
		e.Host = dir
	}
	dir, _ := filepath.EvalSymlinks(e.Host) // Open reports a missing folder
	return transport.Description{Endpoint: e, Machine: "chroot " + cmp.Or(dir, e.Host), User: "root", Costly: true}
}

// Open takes an endpoint that Describe has given.
func (t Transport) Open(ctx context.Context, e target.Endpoint, _ bool) (transport.Conn, error) {
	if t.uid != 0 && !e.Launcher.NoRootCheck {
		return nil, errors.New("the chroot connection requires running as root")
	}
	if info, err := os.Stat(e.Host); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("%s is not a directory", e.Host)
	}
	program, err := launcher.Find(e.Launcher.Program)
	if err != nil {
		return nil, err
	}
	prefix := []string{program, e.Host}
	if shell := e.Launcher.Shell; shell != "" && shell != "/bin/sh" {
		prefix = append(prefix, shell, "-c", `exec "$0" "$@"`)
	}
	return launcher.Open(ctx, launcher.Command{OnPipes: prefix, OnTerminal: prefix}, e.Timeout)
}

// Close has nothing to free.
func (Transport) Close() {}
