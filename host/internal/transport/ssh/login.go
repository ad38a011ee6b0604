package ssh

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
)

var errHandshakeTimeout = errors.New("the server did not complete the SSH handshake in time")

// login is one handshake with a host.
type login struct {
	host         *host
	deadline     *deadline
	trust        *trust
	notes        []string // what may explain a refusal
	passwordSent bool
}

// deadline ends a handshake that stalls, but not one that waits for the operator.
type deadline struct {
	mu     sync.Mutex
	timer  *time.Timer
	limit  time.Duration
	paused int
}

// extend allows for authentication, where PAM or a hardware key may take a while.
func (d *deadline) extend() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.paused == 0 {
		d.timer.Reset(6 * d.limit)
	}
}

func (d *deadline) pause() (resume func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.paused++
	d.timer.Stop()
	return func() {
		d.mu.Lock()
		d.paused--
		d.mu.Unlock()
		d.extend()
	}
}

func (l *login) mayAsk() bool { return l.host.transport.prompt != nil && !l.host.BatchMode }

func (l *login) ask(question string, secret bool) (string, error) {
	if !l.mayAsk() {
		return "", errors.New("there is no terminal to ask on")
	}
	defer l.deadline.pause()()
	l.host.transport.asking.Lock()
	defer l.host.transport.asking.Unlock()
	return l.host.transport.prompt(question, secret)
}

// handshake takes over raw, and closes it on failure.
func (h *host) handshake(ctx context.Context, raw net.Conn) (*Conn, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stop := context.AfterFunc(ctx, func() { _ = raw.Close() })
	l := &login{host: h, deadline: &deadline{limit: h.timeout()}}
	l.deadline.timer = time.AfterFunc(h.timeout(), func() { cancel(errHandshakeTimeout) })
	defer l.deadline.timer.Stop()
	config, err := l.clientConfig(ctx, raw.RemoteAddr())
	if err != nil {
		_ = raw.Close()
		return nil, err
	}
	wire := &watchedConn{Conn: raw}
	conn, channels, requests, err := ssh.NewClientConn(wire, h.address(), config)
	if !stop() {
		return nil, fmt.Errorf("connect to host %s port %s: %w", h.HostName, h.Port, context.Cause(ctx))
	}
	if err != nil {
		_ = raw.Close()
		return nil, l.explain(err, wire)
	}
	c := newConn(ssh.NewClient(conn, channels, requests), wire, h)
	if h.ForwardedAgent != "" && !l.trust.doubted {
		c.forwardAgent = agent.ForwardToRemote(c.client, h.ForwardedAgent) == nil
	}
	return c, nil
}

func (l *login) clientConfig(ctx context.Context, server net.Addr) (*ssh.ClientConfig, error) {
	l.trust = newTrust(ctx, l, server)
	hostKeys, err := l.trust.keyAlgorithms()
	if err != nil {
		return nil, err
	}
	supported, weak := ssh.SupportedAlgorithms(), ssh.InsecureAlgorithms()
	config := &ssh.ClientConfig{
		Config: ssh.Config{
			Ciphers:      l.host.Ciphers.Apply(supported.Ciphers, weak.Ciphers),
			MACs:         l.host.MACs.Apply(supported.MACs, weak.MACs),
			KeyExchanges: l.host.KexAlgorithms.Apply(quickFirst(supported.KeyExchanges), append(weak.KeyExchanges, "curve25519-sha256@libssh.org")),
		},
		User: l.host.User, Auth: l.methods(), HostKeyCallback: l.trust.check, HostKeyAlgorithms: hostKeys,
	}
	// The library would take an empty list for its defaults.
	for option, chosen := range map[string][]string{
		"Ciphers": config.Ciphers, "MACs": config.MACs, "KexAlgorithms": config.KeyExchanges, "HostKeyAlgorithms": hostKeys,
	} {
		if len(chosen) == 0 {
			return nil, fmt.Errorf("the SSH option %s leaves no algorithm that is supported", option)
		}
	}
	return config, nil
}

// quickFirst puts P-256 before the larger curves, as OpenSSH does: they cost each side several times as much.
func quickFirst(exchanges []string) []string {
	first := []string{ssh.KeyExchangeMLKEM768X25519, ssh.KeyExchangeECDHP256}
	return append(first, slices.DeleteFunc(exchanges, func(name string) bool { return slices.Contains(first, name) })...)
}

// errTurnedAway is a server that hangs up before the key exchange, as sshd does past MaxStartups.
var errTurnedAway = errors.New("the connection was closed before the SSH handshake")

func (l *login) explain(err error, wire *watchedConn) error {
	if keyErr, is := errors.AsType[*hostKeyError](err); is {
		return keyErr
	}
	if l.trust.accepted == nil {
		if _, mismatch := errors.AsType[*ssh.AlgorithmNegotiationError](err); mismatch || !wire.broken.Load() {
			return fmt.Errorf("connect to host %s port %s: %w", l.host.HostName, l.host.Port, err)
		}
		said := ""
		if proxy, is := wire.Conn.(*commandConn); is {
			said = proxy.complaint()
		}
		return fmt.Errorf("connect to host %s port %s: %w%s", l.host.HostName, l.host.Port, errTurnedAway, said)
	}
	if l.passwordSent {
		l.notes, l.host.passwordSpent = append(l.notes, "Invalid/incorrect password"), true
	} else if !strings.Contains(err.Error(), "unable to authenticate") {
		l.notes = append(l.notes, strings.TrimPrefix(err.Error(), "ssh: handshake failed: "))
	}
	return errors.New(strings.Join(append([]string{l.host.User + "@" + l.host.HostName + ": Permission denied"}, l.notes...), "; "))
}

func (l *login) methods() (methods []ssh.AuthMethod) {
	for _, name := range l.host.Methods {
		switch {
		case name == "publickey":
			methods = append(methods, ssh.PublicKeysCallback(l.signers))
		case l.host.password == "":
		case name == "password":
			methods = append(methods, ssh.PasswordCallback(l.givePassword))
		case name == "keyboard-interactive":
			methods = append(methods, ssh.KeyboardInteractive(l.answer))
		}
	}
	return methods
}

// givePassword answers once only: every wrong try counts against the account.
func (l *login) givePassword() (string, error) {
	if l.trust.doubted {
		return "", errors.New("the host's key has changed, so it is not given the password")
	}
	if l.passwordSent {
		return "", errors.New("the password was refused")
	}
	l.passwordSent = true
	return l.host.password, nil
}

// answer gives the password to the question that asks for it, and leaves any other to the operator.
func (l *login) answer(_, instruction string, questions []string, echoes []bool) (answers []string, err error) {
	answers = make([]string, len(questions))
	for i, question := range questions {
		if strings.Contains(strings.ToLower(question), "password") || !echoes[i] && !l.mayAsk() {
			answers[i], err = l.givePassword()
		} else {
			answers[i], err = l.ask(fmt.Sprintf("%s asks %q: ", l.host.HostName, strings.TrimSpace(instruction+" "+question)), !echoes[i])
		}
		if err != nil {
			return nil, err
		}
	}
	return answers, nil
}
