// Package sshconn logs in to hosts as OpenSSH's client would, given the same
// arguments, configuration files, keys and known hosts.
package sshconn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/user"
	"strconv"
	"sync"
	"syscall"
	"time"
)

// maxStartups keeps the handshakes with one server below the ten at which sshd starts to drop them.
const maxStartups = 8

// maxTunnelStartups bounds the handshakes through one jump host. They share its link and its processor, and would time out together.
const maxTunnelStartups = 16

// Request names a host and how to log in. Empty fields are left to Args and ssh_config.
type Request struct {
	Host            string
	Port            int
	User            string
	Password        string
	KeyFile         string
	Args            string // OpenSSH's command line options
	HostKeyChecking bool
	Timeout         time.Duration
	// Retries is how often to try again after any failure but that of a host key or a password.
	Retries int
	// Patient keeps trying a port that refuses until Timeout, for an sshd that is restarting.
	Patient bool
}

// Dialer shares keys, agents and jump hosts among its connections. It is safe for concurrent use.
type Dialer struct {
	warn      func(string)
	prompt    func(question string, secret bool) (string, error)
	asking    sync.Mutex
	warned    sync.Map
	home      string
	localUser string
	texts     fileCache[[]string]
	keys      fileCache[*keyFile]

	mu       sync.Mutex
	agents   map[string]agentLink
	jumps    map[string]*jump
	startups map[string]chan struct{}
}

// NewDialer returns a dialer. Either function may be nil.
func NewDialer(warn func(string), prompt func(question string, secret bool) (string, error)) *Dialer {
	d := &Dialer{
		warn: warn, prompt: prompt, home: os.Getenv("HOME"), localUser: os.Getenv("USER"),
		agents: map[string]agentLink{}, jumps: map[string]*jump{}, startups: map[string]chan struct{}{},
	}
	if u, err := user.Current(); err == nil {
		d.home, d.localUser = cmp.Or(d.home, u.HomeDir), u.Username
	}
	return d
}

// LocalUser is the name of the user who runs the program.
func (d *Dialer) LocalUser() string { return d.localUser }

// Close ends the connections to agents and jump hosts.
func (d *Dialer) Close() {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, link := range d.agents {
		_ = link.Close()
	}
	for _, j := range d.jumps {
		if conn := j.conn.Load(); conn != nil {
			conn.Close()
		}
	}
}

func (d *Dialer) warnOnce(message string) {
	if _, repeated := d.warned.LoadOrStore(message, true); !repeated && d.warn != nil {
		d.warn(message)
	}
}

// Dial logs in.
func (d *Dialer) Dial(ctx context.Context, r Request) (*Conn, error) {
	h, err := d.resolve(ctx, r)
	if err != nil {
		return nil, err
	}
	for try := 0; ; try++ {
		conn, err := h.dial(ctx, r.Patient)
		if _, untrusted := errors.AsType[*hostKeyError](err); err == nil || untrusted || h.passwordSpent || try >= r.Retries {
			return conn, err
		}
		select {
		case <-time.After(time.Duration(min(1<<min(try, 5)-1, 30)) * time.Second): // as in Ansible
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (d *Dialer) resolve(ctx context.Context, r Request) (h *host, err error) {
	h = &host{options: options{}, dialer: d, alias: r.Host, password: r.Password}
	h.give("user", r.User)
	h.give("identityfile", r.KeyFile)
	if r.Port != 0 {
		h.give("port", strconv.Itoa(r.Port))
	}
	if !r.HostKeyChecking {
		h.give("stricthostkeychecking", "no")
	}
	if h.configFile, err = h.parseArgs(r.Args); err != nil {
		return nil, err
	}
	if r.Timeout > 0 {
		h.give("connecttimeout", r.Timeout.String())
	}
	return h, h.readConfig(ctx)
}

func (h *host) timeout() time.Duration {
	return cmp.Or(h.duration("connecttimeout", 0), 10*time.Second)
}

// dial tries again only where the server cannot yet have seen a password.
func (h *host) dial(ctx context.Context, patient bool) (*Conn, error) {
	start := time.Now()
	attempts := h.number("connectionattempts", 1)
	for try := 1; ; try++ {
		conn, reached, err := h.dialOnce(ctx)
		pause := min(time.Second, 25*time.Millisecond<<min(try, 6))
		inTime := time.Since(start) < h.timeout()
		switch {
		case err == nil || ctx.Err() != nil:
			return conn, err
		case errors.Is(err, errTurnedAway) && (try < 3 || inTime && try < 8):
		case patient && inTime && errors.Is(err, syscall.ECONNREFUSED):
		case !reached && try < attempts:
			pause = time.Second
		default:
			return nil, err
		}
		select {
		case <-time.After(pause/2 + rand.N(pause)): //nolint:gosec // only to spread the tries
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (h *host) dialOnce(ctx context.Context) (conn *Conn, reached bool, err error) {
	via, err := h.jumpHost(ctx)
	if err != nil {
		return nil, true, err
	}
	// Hosts behind one ProxyCommand are likely to be behind one sshd.
	gates := []chan struct{}{h.dialer.startupGate(cmp.Or(h.proxyCommand(), h.get("proxyjump")+" "+h.address()))}
	if via != nil {
		gates = append(gates, via.startups)
	}
	for _, gate := range gates {
		select {
		case gate <- struct{}{}:
			defer func() { <-gate }()
		case <-ctx.Done():
			return nil, false, ctx.Err()
		}
	}
	raw, err := h.reach(ctx, via)
	if err != nil {
		return nil, false, fmt.Errorf("connect to host %s port %s: %w", h.name(), h.port(), plainCause(err))
	}
	conn, err = h.handshake(ctx, raw)
	return conn, true, err
}

func (d *Dialer) startupGate(server string) chan struct{} {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.startups[server] == nil {
		d.startups[server] = make(chan struct{}, maxStartups)
	}
	return d.startups[server]
}

func (h *host) reach(ctx context.Context, via *Conn) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, h.timeout())
	defer cancel()
	if via != nil {
		return via.tunnel(ctx, h.address())
	}
	if h.proxyCommand() != "" {
		return h.startProxy()
	}
	var dialer net.Dialer
	if bind := h.get("bindaddress"); bind != "" {
		local, err := net.ResolveTCPAddr("tcp", net.JoinHostPort(bind, "0"))
		if err != nil {
			return nil, err
		}
		dialer.LocalAddr = local
	}
	network := cmp.Or(map[string]string{"inet": "tcp4", "inet6": "tcp6"}[h.get("addressfamily")], "tcp")
	return dialer.DialContext(ctx, network, h.address())
}

// plainCause strips a network error of the address, which the message has already.
func plainCause(err error) error {
	if dns, is := errors.AsType[*net.DNSError](err); is {
		return fmt.Errorf("could not resolve hostname: %s", dns.Err)
	}
	if errno, is := errors.AsType[syscall.Errno](err); is {
		return errno
	}
	if errors.Is(err, context.DeadlineExceeded) || errors.Is(err, os.ErrDeadlineExceeded) {
		return syscall.ETIMEDOUT
	}
	return err
}
