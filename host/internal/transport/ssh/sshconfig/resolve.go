// Package sshconfig works out what OpenSSH's client would make of a command
// line and its configuration files. It opens no connection.
//
//	resolve.go    the steps, in ssh's order
//	args.go       the command line
//	line.go       a line's keyword and words
//	keywords.go   every keyword: its syntax, and whether it is obeyed
//	settings.go   which of several values wins
//	file.go       files and Include
//	match.go      Host and Match
//	canonical.go  CanonicalizeHostname, and the forms of an address
//	tokens.go     %h, ${VAR} and ~
//	pattern.go    patterns and lists of algorithms
//	config.go     the result
//
// The reader is our own because the result must be ssh's, or a task runs on
// another machine. github.com/kevinburke/ssh_config looks up one keyword for
// one name: it has no command line, tokens, second pass or Match exec. Running
// ssh -G would need OpenSSH on the controller and a process for each host.
// A test holds generated configurations against ssh -G.
package sshconfig

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"regexp"
	"strings"
	"sync"

	"github.com/wasible/wasible/host/internal/transport/ssh/filecache"
)

// Resolver holds what the hosts of a run share. It is safe for concurrent use.
type Resolver struct {
	// Home is the local user's folder. As for ssh, it comes from the account, not from $HOME.
	Home string
	// CheckTrusted, if set, may refuse a file. A configuration can run commands.
	CheckTrusted func(path string) error

	localUser string
	warn      func(string)
	dns       nameService
	release   func() string
	files     filecache.Cache[[]line]
}

// NewResolver returns a resolver that reports to warn the options that it leaves out.
func NewResolver(warn func(string)) *Resolver {
	r := &Resolver{
		Home: os.Getenv("HOME"), localUser: os.Getenv("USER"),
		warn: warn, dns: net.DefaultResolver, release: sync.OnceValue(installedRelease),
	}
	if u, err := user.Current(); err == nil {
		r.Home, r.localUser = u.HomeDir, u.Username
	}
	return r
}

// installedRelease is asked for only where releases differ on the meaning of a line.
func installedRelease() string {
	banner, _ := exec.Command("ssh", "-V").CombinedOutput()
	return cmp.Or(string(regexp.MustCompile(`OpenSSH_\d+\.\d+\w*`).Find(banner)), "OpenSSH_10.5p1")
}

// since reports whether OpenSSH is this release or a later one.
func (r *Resolver) since(major, minor int) bool {
	var gotMajor, gotMinor int
	_, _ = fmt.Sscanf(r.release(), "OpenSSH_%d.%d", &gotMajor, &gotMinor)
	return gotMajor > major || gotMajor == major && gotMinor >= minor
}

// reading is the resolution of one destination.
type reading struct {
	settings
	resolver *Resolver
	alias    string // the name that was asked for
	host     string // the name that Host lines match: the alias, and then the real one
	file     string // from -F

	userIsLiteral bool // it is from -l or the destination, and has no tokens
	named         bool // host is the real name, so HostName has no more effect
	wantsFinal    bool
}

// Resolve returns the settings of "ssh args... destination command".
func (r *Resolver) Resolve(ctx context.Context, args []string, destination string) (*Config, error) {
	h := &reading{settings: settings{}, resolver: r}
	if err := h.readArgs(args); err != nil {
		return nil, err
	}
	if err := h.readDestination(destination); err != nil {
		return nil, err
	}
	if err := h.readFiles(ctx); err != nil {
		return nil, err
	}
	name, err := h.hostName()
	if err != nil {
		return nil, err
	}
	name, anchored, err := h.canonicalize(ctx, name)
	if err != nil {
		return nil, err
	}
	h.host, h.named = name, true
	if h.wantsFinal || h.on("canonicalizehostname", false) {
		if err := h.readFiles(ctx); err != nil {
			return nil, err
		}
	}
	return h.config(cmp.Or(anchored, name))
}

// hostName is the host's real name, as far as it is known yet.
func (h *reading) hostName() (string, error) {
	if h.named || h.get("hostname") == "" {
		return h.host, nil
	}
	return tokens{'h': h.alias}.expand(h.get("hostname"))
}

func (h *reading) port() string { return cmp.Or(h.get("port"), "22") }
func (h *reading) user() string { return cmp.Or(h.get("user"), h.resolver.localUser) }

func (h *reading) network() string {
	return "tcp" + map[string]string{"inet": "4", "inet6": "6"}[h.get("addressfamily")]
}

// Shell runs the commands of a configuration.
func Shell() string { return cmp.Or(os.Getenv("SHELL"), "/bin/sh") }

func isNone(word string) bool { return strings.EqualFold(word, "none") }
