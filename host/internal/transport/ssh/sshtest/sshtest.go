// Package sshtest starts a real OpenSSH server on loopback for tests. It needs no root.
package sshtest

import (
	"crypto/ed25519"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"golang.org/x/crypto/ssh"
)

// Server lets the current user in with KeyFile.
type Server struct {
	Dir        string
	Port       int
	User       string
	KeyFile    string
	KnownHosts string
	HostKey    ssh.Signer // in Dir/host_key

	mu       sync.Mutex
	conns    []*net.TCPConn
	accepted int
}

// Start serves until the test ends. Settings are lines of sshd_config, which
// win over the defaults; %DIR% in them stands for the server's folder.
func Start(t testing.TB, settings ...string) *Server {
	t.Helper()
	sshd, err := exec.LookPath("sshd")
	if err != nil {
		if sshd, err = exec.LookPath("/usr/sbin/sshd"); err != nil {
			t.Skip("OpenSSH's sshd is not installed")
		}
	}
	if os.Getuid() == 0 {
		must(t, os.MkdirAll("/run/sshd", 0o755)) // only as root does sshd separate privileges
	}
	me, err := user.Current()
	must(t, err)
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	must(t, err)
	dir := t.TempDir()
	s := &Server{
		Dir: dir, Port: listener.Addr().(*net.TCPAddr).Port, User: me.Username,
		KeyFile: filepath.Join(dir, "id"), KnownHosts: filepath.Join(dir, "known_hosts"),
		HostKey: NewKey(t, filepath.Join(dir, "host_key"), ""),
	}
	Write(t, filepath.Join(dir, "authorized_keys"), Line(NewKey(t, s.KeyFile, "").PublicKey()))
	Write(t, s.KnownHosts, s.Label()+" "+Line(s.HostKey.PublicKey()))
	config := append(settings[:len(settings):len(settings)], "HostKey %DIR%/host_key", "AuthorizedKeysFile %DIR%/authorized_keys",
		"StrictModes no", "UsePAM no", "PasswordAuthentication no", "KbdInteractiveAuthentication no", "SetEnv HOME=%DIR%", "")
	Write(t, filepath.Join(dir, "sshd_config"), strings.ReplaceAll(strings.Join(config, "\n"), "%DIR%", dir))
	t.Cleanup(func() {
		_ = listener.Close()
		s.Drop()
	})
	go s.serve(listener, sshd)
	return s
}

// serve runs sshd as inetd would, so that the port is never free for another to take.
func (s *Server) serve(listener *net.TCPListener, sshd string) {
	for {
		conn, err := listener.AcceptTCP()
		if err != nil {
			return
		}
		s.mu.Lock()
		s.conns, s.accepted = append(s.conns, conn), s.accepted+1
		s.mu.Unlock()
		socket, err := conn.File()
		if err != nil {
			continue
		}
		cmd := exec.Command(sshd, "-i", "-e", "-f", filepath.Join(s.Dir, "sshd_config"))
		cmd.Stdin, cmd.Stdout, cmd.Stderr = socket, socket, io.Discard
		err = cmd.Start()
		_ = socket.Close()
		go func() {
			if err == nil {
				_ = cmd.Wait()
			}
			_ = conn.Close()
		}()
	}
}

// Drop breaks every connection.
func (s *Server) Drop() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, conn := range s.conns {
		_, _ = conn.CloseWrite(), conn.CloseRead()
	}
	s.conns = nil
}

// Logins counts the connections that the server has had.
func (s *Server) Logins() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.accepted
}

// Label is the server's name in known_hosts.
func (s *Server) Label() string { return fmt.Sprintf("[127.0.0.1]:%d", s.Port) }

// Args are SSH arguments that trust the server and keep the user's own set-up out.
func (s *Server) Args() string {
	return "-F none -o IdentityAgent=none -o UserKnownHostsFile=" + s.KnownHosts
}

// NewKey writes a new private key, encrypted if there is a passphrase.
func NewKey(t testing.TB, path, passphrase string) ssh.Signer {
	t.Helper()
	_, key, err := ed25519.GenerateKey(nil)
	must(t, err)
	block, err := ssh.MarshalPrivateKey(key, "")
	if passphrase != "" {
		block, err = ssh.MarshalPrivateKeyWithPassphrase(key, "", []byte(passphrase))
	}
	must(t, err)
	Write(t, path, string(pem.EncodeToMemory(block)))
	signer, err := ssh.NewSignerFromKey(key)
	must(t, err)
	return signer
}

// Line is a key as authorized_keys has it.
func Line(key ssh.PublicKey) string { return string(ssh.MarshalAuthorizedKey(key)) }

// Write makes a private file.
func Write(t testing.TB, path, content string) {
	t.Helper()
	must(t, os.WriteFile(path, []byte(content), 0o600))
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
