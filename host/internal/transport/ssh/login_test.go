package ssh

import (
	"crypto/ed25519"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
	"golang.org/x/crypto/ssh/knownhosts"

	"github.com/wasible/wasible/host/internal/target"
	"github.com/wasible/wasible/host/internal/transport"
	"github.com/wasible/wasible/host/internal/transport/ssh/sshtest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func endpointOf(s *sshtest.Server, args string) target.Endpoint {
	return target.Endpoint{Host: "127.0.0.1", Port: s.Port, User: s.User, KeyFile: s.KeyFile, SSHArgs: args + " " + s.Args(), HostKeyChecking: true}
}

func newTransport(t *testing.T, prompt func(string, bool) (string, error)) *Transport {
	d := New(transport.Options{Prompt: prompt})
	d.configs.Home = t.TempDir()
	t.Cleanup(d.Close)
	return d
}

// run logs in and returns a command's output, or else the error's text.
func run(t *testing.T, d *Transport, r target.Endpoint, command string) string {
	conn, err := d.Open(t.Context(), r, false)
	if err != nil {
		return err.Error()
	}
	defer conn.Close()
	session, err := conn.Start(t.Context(), command, false)
	if err != nil {
		return err.Error()
	}
	output, _ := io.ReadAll(session.Stdout)
	return string(output)
}

const in = "logged in"

func expect(t *testing.T, d *Transport, r target.Endpoint, want string) {
	t.Helper()
	if got := run(t, d, r, "echo "+in); !strings.Contains(got, want) {
		t.Errorf("with %q: got %q, want %q", r.SSHArgs, got, want)
	}
}

func certify(t *testing.T, authority ssh.Signer, key ssh.PublicKey, kind uint32, principal string) string {
	cert := &ssh.Certificate{Key: key, CertType: kind, ValidPrincipals: []string{principal}, ValidBefore: ssh.CertTimeInfinity}
	must(t, cert.SignCert(rand.Reader, authority))
	return sshtest.Line(cert)
}

func TestKnownHosts(t *testing.T) {
	t.Parallel()
	s := sshtest.Start(t, "HostKey %DIR%/ecdsa", "HostCertificate %DIR%/host_key-cert.pub")
	must(t, exec.Command("ssh-keygen", "-qt", "ecdsa", "-N", "", "-f", s.Dir+"/ecdsa").Run())
	second, err := os.ReadFile(s.Dir + "/ecdsa.pub")
	must(t, err)
	authority := sshtest.NewKey(t, s.Dir+"/ca", "")
	sshtest.Write(t, s.Dir+"/host_key-cert.pub", certify(t, authority, s.HostKey.PublicKey(), ssh.HostCert, "127.0.0.*"))
	key, ca, label := sshtest.Line(s.HostKey.PublicKey()), sshtest.Line(authority.PublicKey()), s.Label()
	for _, c := range []struct{ known, args, want string }{
		{label + " " + key, "", in},
		{"\ufeff# note\r\n\r\nbroken line here\r\nother," + label + " " + strings.TrimSpace(key) + "\r\n", "", in},
		{knownhosts.HashHostname(label) + " " + key, "", in},
		{label + " " + string(second), "", in},
		{"[127.0.0.?]:* " + key, "", in},
		{"*,!127.0.0.1,!" + label + " " + key, "", "there is no key for " + label},
		{"127.0.0.1 " + key, "", in},
		{"@cert-authority 127.0.0.1 " + ca, "", in},
		{"127.0.0.1 " + ca, "", "there is no key for " + label},
		{"127.0.0.1 " + key + label + " " + ca, "", "HAS CHANGED"},
		{"pet " + key, "-o HostKeyAlias=pet", in},
		{"", "", "Host key verification failed"},
		{label + " " + ca, "", "HAS CHANGED"},
		{label + " " + ca, "-o StrictHostKeyChecking=accept-new", "known_hosts:1"},
		{label + " " + ca, "-o StrictHostKeyChecking=no", in},
		{"@cert-authority * " + ca, "", in},
		{"@cert-authority * " + ca, "-o HostKeyAlias=pet", "certificate of pet is not valid"},
		{"@cert-authority * " + ca + "@revoked * " + ca, "", "revoked"},
		{label + " " + key + "@revoked * " + key, "-o StrictHostKeyChecking=no", "revoked"},
	} {
		sshtest.Write(t, s.KnownHosts, c.known)
		expect(t, newTransport(t, nil), endpointOf(s, c.args), c.want)
	}
	for answer, want := range map[string]string{"yes": in, "no": "verification failed"} {
		sshtest.Write(t, s.KnownHosts, "no newline at the end")
		expect(t, newTransport(t, func(string, bool) (string, error) { return answer, nil }), endpointOf(s, "-o HashKnownHosts=yes"), want)
		expect(t, newTransport(t, nil), endpointOf(s, ""), want)
	}
}

func TestKeys(t *testing.T) {
	t.Parallel()
	s := sshtest.Start(t, "TrustedUserCAKeys %DIR%/ca.pub", "MaxAuthTries 3")
	authority := sshtest.NewKey(t, s.Dir+"/ca", "")
	sshtest.Write(t, s.Dir+"/ca.pub", sshtest.Line(authority.PublicKey()))
	with := func(file string) target.Endpoint {
		r := endpointOf(s, "")
		r.KeyFile = filepath.Join(s.Dir, file)
		return r
	}
	d := newTransport(t, nil)
	signed := sshtest.NewKey(t, s.Dir+"/signed", "")
	expect(t, d, with("signed"), "Permission denied")
	sshtest.Write(t, s.Dir+"/signed-cert.pub", certify(t, authority, signed.PublicKey(), ssh.UserCert, s.User))
	expect(t, d, with("signed"), in)
	expect(t, d, with("absent"), "absent was not used")

	for _, format := range []string{"RFC4716", "PEM", "PKCS8"} {
		must(t, exec.Command("ssh-keygen", "-qt", "ecdsa", "-m", format, "-N", "", "-f", s.Dir+"/"+format).Run())
		must(t, os.Rename(s.Dir+"/"+format+".pub", s.Dir+"/authorized_keys"))
		expect(t, d, with(format), in)
	}

	must(t, exec.Command("ssh-keygen", "-qt", "rsa", "-b", "2048", "-N", "sesame", "-f", s.Dir+"/locked").Run())
	must(t, os.Rename(s.Dir+"/locked.pub", s.Dir+"/authorized_keys"))
	expect(t, d, with("locked"), "needs a passphrase")
	asked := 0
	d = newTransport(t, func(string, bool) (string, error) {
		asked++
		return []string{"wrong", "sesame"}[asked-1], nil
	})
	var wg sync.WaitGroup
	for range 3 {
		wg.Go(func() { expect(t, d, with("locked"), in) })
	}
	wg.Wait()
}

func TestRetries(t *testing.T) {
	t.Parallel()
	s := sshtest.Start(t, "PasswordAuthentication yes")
	r := endpointOf(s, "")
	r.KeyFile, r.Retries = s.Dir+"/absent", 1
	attempt := func(want string, logins int) {
		t.Helper()
		before := s.Logins()
		expect(t, newTransport(t, nil), r, want)
		if s.Logins()-before != logins {
			t.Errorf("%s took %d logins, want %d", want, s.Logins()-before, logins)
		}
	}
	attempt("Permission denied", 2)
	r.User, r.Password = "no-such-user", "wrong"
	attempt("incorrect password", 1)
	sshtest.Write(t, s.KnownHosts, "")
	attempt("verification failed", 1)
}

func TestAgent(t *testing.T) {
	t.Parallel()
	s := sshtest.Start(t, "MaxAuthTries 3")
	keyring := agent.NewKeyring()
	for range 6 {
		_, key, _ := ed25519.GenerateKey(nil)
		must(t, keyring.Add(agent.AddedKey{PrivateKey: key, Comment: "held"}))
	}
	socket := filepath.Join(t.TempDir(), "agent")
	listener, err := net.Listen("unix", socket)
	must(t, err)
	defer listener.Close()
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() { _ = agent.ServeAgent(keyring, conn) }()
		}
	}()
	d, r := newTransport(t, nil), endpointOf(s, "-o IdentityAgent="+socket)
	expect(t, d, r, in) // the named key is tried before the agent's six
	if got := run(t, d, r, "ssh-add -l"); strings.Contains(got, "held") {
		t.Error("the agent was forwarded unasked")
	}
	r.SSHArgs, r.KeyFile = "-A "+r.SSHArgs, ""
	held, err := keyring.Signers()
	must(t, err)
	sshtest.Write(t, s.Dir+"/authorized_keys", sshtest.Line(held[0].PublicKey()))
	if got := run(t, d, r, "ssh-add -l"); strings.Count(got, "held") != 6 {
		t.Errorf("the forwarded agent has %q", got)
	}
}

func TestConfigAndProxies(t *testing.T) {
	t.Parallel()
	web, outer, inner := sshtest.Start(t, "AcceptEnv NOTE"), sshtest.Start(t), sshtest.Start(t)
	config := filepath.Join(web.Dir, "config")
	stanza := func(pattern string, s *sshtest.Server) string {
		return fmt.Sprintf("Host %s\n  HostName=127.0.0.1\n\tport %d # note\r\n  IdentityFile \"%s\"\n  UserKnownHostsFile /none %s\n", pattern, s.Port, s.KeyFile, s.KnownHosts)
	}
	sshtest.Write(t, config+".d", stanza("outer", outer)+stanza("inner", inner))
	sshtest.Write(t, config, "Include "+config+".*\n"+stanza("web* !web9", web)+`
Host web-jump
  ProxyJump outer,inner
Host web-command
  ProxyCommand ssh -F `+config+` -W %h:%p outer
Host web-broken
  ProxyCommand sh -c 'echo no route to %n >&2'
Host web-loop
  ProxyJump web-loop
Host web-odd
  ProxyUseFdpass yes
Match final host 127.0.0.1 !user nobody exec "test %n = web1"
  SetEnv NOTE="a b"
Host *
  IdentityAgent none
  Port 1
`)
	d := newTransport(t, nil)
	to := func(host string) target.Endpoint {
		return target.Endpoint{Host: host, SSHArgs: "-F " + config, HostKeyChecking: true}
	}
	if got := run(t, d, to("web1"), "echo $NOTE"); got != "a b\n" {
		t.Errorf("got %q", got)
	}
	var wg sync.WaitGroup
	for range 12 {
		wg.Go(func() { expect(t, d, to("web-jump"), in) })
	}
	wg.Wait()
	if outer.Logins() != 1 || inner.Logins() != 1 {
		t.Errorf("the jump hosts had %d and %d logins, not one each", outer.Logins(), inner.Logins())
	}
	expect(t, d, to("web-command"), in)
	expect(t, d, to("web-loop"), "leads back to itself")
	expect(t, d, to("web-odd"), "config:17: the SSH option ProxyUseFdpass is not supported")
	broken := to("web-broken")
	broken.Timeout = time.Second
	expect(t, d, broken, "no route to web-broken")
	sshtest.Write(t, inner.KnownHosts, "")
	expect(t, newTransport(t, nil), to("web-jump"), "jump host inner: Host key verification failed")
}

func TestArguments(t *testing.T) {
	t.Parallel()
	s := sshtest.Start(t)
	for args, want := range map[string]string{
		"-C -o ControlMaster=auto -oControlPersist=60s -q4 -o 'ForwardAgent no'": in,
		"-c aes256-ctr -o MACs=hmac-sha2-512 -o KexAlgorithms=-mlkem*":           in,
		"-o IgnoreUnknown=Col* -o Colour=blue -o PermitLocalCommand=no":          in,
		"-o Colour=blue":             "there is no SSH option Colour",
		"-R 80:localhost:80":         "-R is not supported",
		"-o 'unclosed":               "No closing quotation",
		"-o PubkeyAuthentication=no": "Permission denied",
		"-o Ciphers=3des-cbc":        "no common algorithm",
		"-o ProxyCommand='echo %k' -o HostKeyAlias='a;b'": "cannot go into a command",
	} {
		expect(t, newTransport(t, nil), endpointOf(s, args), want)
	}
}

// listen serves each connection with handle, which is told how many came before.
func listen(t *testing.T, handle func(n int, conn net.Conn)) int {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for n := 0; ; n++ {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				defer conn.Close()
				handle(n, conn)
			}()
		}
	}()
	return listener.Addr().(*net.TCPAddr).Port
}

func TestBusyAndSilentServers(t *testing.T) {
	t.Parallel()
	s := sshtest.Start(t)
	var flowing sync.RWMutex
	r := endpointOf(s, "-o StrictHostKeyChecking=no -o ServerAliveInterval=1 -o ServerAliveCountMax=2")
	r.Port = listen(t, func(n int, conn net.Conn) {
		if n < 2 {
			_, _ = io.WriteString(conn, "Exceeded MaxStartups\r\n")
			return
		}
		relay(conn, s, &flowing)
	})
	d := newTransport(t, nil)
	conn, err := d.Open(t.Context(), r, false)
	must(t, err)
	must(t, conn.Ping(t.Context()))
	flowing.Lock()
	defer flowing.Unlock()
	if err := conn.Ping(t.Context()); err == nil || !strings.Contains(err.Error(), "has not answered for 2s") {
		t.Errorf("a stalled link gave %v", err)
	}
	r.Timeout = 200 * time.Millisecond
	if _, err := d.Open(t.Context(), r, false); !errors.Is(err, errHandshakeTimeout) {
		t.Errorf("a silent server gave %v", err)
	}
}

func TestAStalledJumpHostDoesNotHoldASession(t *testing.T) {
	t.Parallel()
	s := sshtest.Start(t)
	var flowing sync.RWMutex
	port := listen(t, func(_ int, conn net.Conn) { relay(conn, s, &flowing) })
	config := filepath.Join(s.Dir, "config")
	sshtest.Write(t, config, fmt.Sprintf(`
Host jump
  Port %d
  ServerAliveInterval 0
Host target
  Port %d
  ProxyJump jump
  ServerAliveInterval 1
Host *
  HostName 127.0.0.1
  IdentityAgent none
  IdentityFile %s
  UserKnownHostsFile /dev/null
  StrictHostKeyChecking no
`, port, s.Port, s.KeyFile))
	conn, err := newTransport(t, nil).Open(t.Context(), target.Endpoint{Host: "target", SSHArgs: "-F " + config}, false)
	must(t, err)
	session, err := conn.Start(t.Context(), "cat", false)
	must(t, err)
	flowing.Lock()
	defer flowing.Unlock()
	select {
	case <-session.Exited:
	case <-time.After(30 * time.Second):
		t.Errorf("the session goes on, though %v", conn.Err())
	}
}

func TestHandshakesThroughAJumpHostTakeTurns(t *testing.T) {
	t.Parallel()
	wantTurns(t, maxTunnelStartups, "-F %s -o ProxyJump=127.0.0.1:%d")
}

func TestHandshakesThroughOneProxyCommandTakeTurns(t *testing.T) {
	t.Parallel()
	wantTurns(t, maxStartups, "-F %[1]s -o ProxyCommand='ssh -F %[1]s -p %[2]d -W %%h:%%p 127.0.0.1'")
}

// wantTurns logs in to more hosts than may shake hands at once. format makes SSH arguments of a configuration file and the proxy's port.
func wantTurns(t *testing.T, atOnce int, format string) {
	hosts := atOnce + 4
	s := sshtest.Start(t)
	config := filepath.Join(s.Dir, "config")
	sshtest.Write(t, config, "IdentityAgent none\nUserKnownHostsFile /dev/null\nStrictHostKeyChecking no\nIdentityFile "+s.KeyFile)
	args := fmt.Sprintf(format, config, s.Port)
	d, arrived, outcomes := newTransport(t, nil), make(chan net.Conn, hosts), make(chan error, hosts)
	for range hosts {
		port := listen(t, func(_ int, conn net.Conn) {
			arrived <- conn
			<-t.Context().Done()
		})
		go func() {
			_, err := d.Open(t.Context(), target.Endpoint{Host: "127.0.0.1", Port: port, SSHArgs: args, Timeout: time.Minute}, false)
			outcomes <- err
		}()
	}
	next := func() (conn net.Conn) {
		select {
		case conn = <-arrived:
		case <-time.After(time.Minute):
			t.Fatal("no handshake begins")
		}
		return conn
	}
	var silent net.Conn
	for range atOnce {
		silent = next()
	}
	select {
	case <-arrived:
		t.Fatal("one handshake too many has begun")
	case err := <-outcomes:
		t.Fatal("a host that waited for its turn gave", err)
	case <-time.After(200 * time.Millisecond):
	}
	go relay(silent, s, new(sync.RWMutex))
	must(t, <-outcomes)
	next()
}

// relay joins a connection to a server, whose answers wait while the gate is locked.
func relay(conn net.Conn, s *sshtest.Server, gate *sync.RWMutex) {
	server, err := net.Dial("tcp", fmt.Sprint("127.0.0.1:", s.Port))
	if err != nil {
		return
	}
	defer server.Close()
	go func() { _, _ = io.Copy(server, conn) }()
	_, _ = io.Copy(gated{conn, gate}, server)
}

type gated struct {
	io.Writer
	gate *sync.RWMutex
}

func (g gated) Write(p []byte) (int, error) {
	g.gate.RLock()
	defer g.gate.RUnlock()
	return g.Writer.Write(p)
}
