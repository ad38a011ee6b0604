// Package ssh logs in to hosts as OpenSSH's client would, given the same
// arguments, configuration files, keys and known hosts.
//
//	transport.go   reaching a server, and trying again
//	args.go        the command line that Ansible would give to ssh
//	sshconfig      what that and the configuration files mean
//	proxy.go       ProxyJump and ProxyCommand
//	login.go       the handshake, and passwords
//	keys.go        the user's keys and agents
//	trust.go       whether the server is the host that was meant
//	knownhosts.go  known_hosts and KnownHostsCommand
//	revoked.go     RevokedHostKeys
//	algorithms.go  the algorithms of keys
//	conn.go        sessions, sockets and keepalives on a login
//
// The known_hosts reader is our own. x/crypto's knownhosts, on which
// github.com/skeema/knownhosts builds, rejects a whole file for one line that it
// cannot parse, where ssh skips the line. It also reads only files, not a command's
// output, and only once, while a play may add a host and then use it.
package ssh

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/wasible/wasible/host/internal/clock"
	"github.com/wasible/wasible/host/internal/target"
	"github.com/wasible/wasible/host/internal/transport"
	"github.com/wasible/wasible/host/internal/transport/ssh/filecache"
	"github.com/wasible/wasible/host/internal/transport/ssh/sshconfig"
)

// maxStartups keeps the handshakes with one server below the ten at which sshd starts to drop them.
const maxStartups = 8

// maxTunnelStartups bounds the handshakes through one jump host. They share its link and its processor, and would time out together.
const maxTunnelStartups = 16

// Transport shares keys, agents and jump hosts among its connections. It is safe for concurrent use.
type Transport struct {
	warn       func(string)
	prompt     func(question string, secret bool) (string, error)
	asking     sync.Mutex
	warned     sync.Map
	configs    *sshconfig.Resolver
	knownHosts filecache.Cache[[]string]
	revoked    filecache.Cache[*revocations]
	keys       filecache.Cache[*keyFile]

	mu       sync.Mutex
	agents   map[string]agentLink
	jumps    map[string]*jump
	startups map[string]chan struct{}
}

// New returns the transport.
func New(options transport.Options) *Transport {
	t := &Transport{
		warn: options.Warn, prompt: options.Prompt,
		agents: map[string]agentLink{}, jumps: map[string]*jump{}, startups: map[string]chan struct{}{},
	}
	t.configs = sshconfig.NewResolver(t.warnOnce)
	t.configs.CheckTrusted = options.CheckTrusted
	return t
}

// Close ends the connections to agents and jump hosts.
func (t *Transport) Close() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, link := range t.agents {
		_ = link.Close()
	}
	for _, j := range t.jumps {
		if conn := j.conn.Load(); conn != nil {
			conn.Close()
		}
	}
}

func (t *Transport) warnOnce(message string) {
	if _, repeated := t.warned.LoadOrStore(message, true); !repeated && t.warn != nil {
		t.warn(message)
	}
}

// Describe stays below the ten sessions that sshd allows by default, to leave room for SFTP and to interrupt a command.
func (*Transport) Describe(e target.Endpoint) transport.Description {
	return transport.Description{Endpoint: e, Machine: fmt.Sprint(e.Host, ":", e.Port), User: e.User, MaxProcesses: 8, Costly: true}
}

// Open logs in. It tries again, as often as the endpoint says, after any failure but that of a host key or a password.
// With wasUp it also keeps trying a port that refuses, until the timeout.
func (t *Transport) Open(ctx context.Context, e target.Endpoint, wasUp bool) (transport.Conn, error) {
	h, err := t.resolve(ctx, e)
	if err != nil {
		return nil, err
	}
	for try := 0; ; try++ {
		conn, err := h.dial(ctx, wasUp)
		if err == nil {
			return conn, nil
		}
		if _, untrusted := errors.AsType[*hostKeyError](err); untrusted || h.passwordSpent || try >= e.Retries {
			return nil, err
		}
		select {
		case <-time.After(time.Duration(min(1<<min(try, 5)-1, 30)) * time.Second): // as in Ansible
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// host is a destination with all its settings resolved.
type host struct {
	*sshconfig.Config
	transport     *Transport
	password      string
	passwordSpent bool // a server has refused it
}

func (t *Transport) resolve(ctx context.Context, e target.Endpoint) (*host, error) {
	args, err := commandLine(e)
	if err != nil {
		return nil, err
	}
	config, err := t.configs.Resolve(ctx, args, e.Host)
	return &host{Config: config, transport: t, password: e.Password}, err
}

func (h *host) address() string        { return net.JoinHostPort(h.HostName, h.Port) }
func (h *host) timeout() time.Duration { return cmp.Or(h.ConnectTimeout, 10*time.Second) }

// dial tries again only where the server cannot yet have seen a password.
func (h *host) dial(ctx context.Context, patient bool) (*Conn, error) {
	start := time.Now()
	for try := 1; ; try++ {
		conn, reached, err := h.dialOnce(ctx)
		pause := min(time.Second, 25*time.Millisecond<<min(try, 6))
		inTime := time.Since(start) < h.timeout()
		switch {
		case err == nil || ctx.Err() != nil:
			return conn, err
		case errors.Is(err, errTurnedAway) && (try < 3 || inTime && try < 8):
		case patient && inTime && errors.Is(err, syscall.ECONNREFUSED):
		case !reached && try < h.ConnectionAttempts:
			pause = time.Second
		default:
			return nil, err
		}
		select {
		case <-time.After(pause/2 + rand.N(pause)): // only to spread the tries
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
	gates := []chan struct{}{h.transport.startupGate(cmp.Or(h.ProxyTemplate, fmt.Sprint(h.Jump, h.address())))}
	if via != nil {
		gates = append(gates, via.startups)
	}
	resume := clock.Queue(ctx)
	defer resume()
	for _, gate := range gates {
		select {
		case gate <- struct{}{}:
			defer func() { <-gate }()
		case <-ctx.Done():
			return nil, false, ctx.Err()
		}
	}
	resume()
	raw, err := h.reach(ctx, via)
	if err != nil {
		return nil, false, fmt.Errorf("connect to host %s port %s: %w", h.HostName, h.Port, plainCause(err))
	}
	conn, err = h.handshake(ctx, raw)
	return conn, true, err
}

func (t *Transport) startupGate(server string) chan struct{} {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.startups[server] == nil {
		t.startups[server] = make(chan struct{}, maxStartups)
	}
	return t.startups[server]
}

func (h *host) reach(ctx context.Context, via *Conn) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, h.timeout())
	defer cancel()
	if via != nil {
		return via.tunnel(ctx, h.address())
	}
	if h.ProxyCommand != "" {
		return h.startProxy()
	}
	local, err := h.localAddress()
	if err != nil {
		return nil, err
	}
	dialer := net.Dialer{LocalAddr: local}
	return dialer.DialContext(ctx, h.Network, net.JoinHostPort(h.DialName, h.Port))
}

// localAddress is where to connect from, or nil for anywhere.
func (h *host) localAddress() (net.Addr, error) {
	if h.BindAddress != "" {
		return net.ResolveTCPAddr(h.Network, net.JoinHostPort(h.BindAddress, "0"))
	}
	if h.BindInterface == "" {
		return nil, nil
	}
	device, err := net.InterfaceByName(h.BindInterface)
	if err != nil {
		return nil, fmt.Errorf("BindInterface %s: %w", h.BindInterface, err)
	}
	addresses, _ := device.Addrs()
	wantsV6 := h.Network == "tcp6" || strings.Contains(h.HostName, ":")
	for _, address := range addresses {
		if own, is := address.(*net.IPNet); is && (own.IP.To4() == nil) == wantsV6 && !own.IP.IsLinkLocalUnicast() {
			return &net.TCPAddr{IP: own.IP}, nil
		}
	}
	return nil, fmt.Errorf("BindInterface %s has no suitable address", h.BindInterface)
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
