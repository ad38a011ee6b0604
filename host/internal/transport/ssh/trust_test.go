package ssh

import (
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"

	"github.com/wasible/wasible/host/internal/target"
	"github.com/wasible/wasible/host/internal/transport/ssh/sshtest"
)

func keygen(t *testing.T, args ...string) {
	t.Helper()
	if output, err := exec.Command("ssh-keygen", append([]string{"-q"}, args...)...).CombinedOutput(); err != nil {
		t.Fatalf("ssh-keygen %q: %s", args, output)
	}
}

func read(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}

// TestOptionsThatDecideTrust also has OpenSSH's client log in, which must come to the same end.
func TestOptionsThatDecideTrust(t *testing.T) {
	t.Parallel()
	s := sshtest.Start(t, "HostKey %DIR%/rsa", "HostCertificate %DIR%/host_key-cert.pub")
	keygen(t, "-t", "rsa", "-b", "2048", "-N", "", "-f", s.Dir+"/rsa")
	key := sshtest.Line(s.HostKey.PublicKey())
	sshtest.Write(t, s.Dir+"/host_key.pub", key)
	keygen(t, "-s", s.Dir+"/rsa", "-t", "rsa-sha2-512", "-h", "-I", "web", "-n", "127.0.0.1", s.Dir+"/host_key.pub")
	rsa := read(t, s.Dir+"/rsa.pub")
	sshtest.Write(t, s.Dir+"/authorized_keys", rsa)
	for name, content := range map[string]string{
		"plain": s.Label() + " " + key, "by_rsa": s.Label() + " " + rsa, "by_ca": "@cert-authority * " + rsa, "empty": "",
	} {
		sshtest.Write(t, s.Dir+"/"+name, content)
	}
	for _, c := range []struct{ known, options, want string }{
		{"by_rsa", "RequiredRSASize=2048", in},
		{"by_rsa", "RequiredRSASize=3072", "is too short"},
		{"plain", "RequiredRSASize=3072", "Permission denied; the key SHA256:"},
		{"plain", "PubkeyAcceptedAlgorithms=rsa-sha2-256", in},
		{"plain", "PubkeyAcceptedKeyTypes=-rsa*", "PubkeyAcceptedAlgorithms leaves out ssh-rsa"},
		{"plain", "PubkeyAcceptedAlgorithms=ssh-rsa", "Permission denied"},
		{"by_ca", "CASignatureAlgorithms=rsa-sha2-512", in},
		{"by_ca", "CASignatureAlgorithms=-rsa-sha2-512", "which CASignatureAlgorithms leaves out"},
		{"by_ca", "RevokedHostKeys=DIR/rsa.pub", "is revoked in"},
		{"plain", "RevokedHostKeys=DIR/empty", in},
		{"plain", "RevokedHostKeys=DIR/host_key.pub;StrictHostKeyChecking=no", "is revoked in"},
		{"plain", "RevokedHostKeys=DIR/absent", "no such file"},
		{"plain", "RevokedHostKeys=DIR/sshd_config", "line 1 is not a public key"},
		{"empty", "KnownHostsCommand=/bin/cat DIR/plain", in},
		{"empty", `KnownHostsCommand=/bin/echo %H %t %K;HostKeyAlgorithms=ssh-ed25519`, in},
		{"empty", "KnownHostsCommand=/bin/true", "there is no key"},
		{"plain", "KnownHostsCommand=/bin/false", "KnownHostsCommand: exit status 1"},
		{"by_rsa", "HostKeyAlgorithms=ssh-ed25519,rsa-sha2-256", "HAS CHANGED"},
		{"empty", "NoHostAuthenticationForLocalhost=yes", in},
		{"empty", "NoHostAuthenticationForLocalhost=yes;HostKeyAlias=pet", "there is no key"},
		{"empty", "NoHostAuthenticationForLocalhost=yes;ProxyCommand=ssh -i DIR/rsa " + s.Args() + " -p %p -W %h:%p %h", "there is no key"},
		{"empty", "VerifyHostKeyDNS=yes", "VerifyHostKeyDNS is not supported"},
		{"plain", "KexAlgorithms=curve25519-sha256@libssh.org", in},
		{"plain", "RemoteCommand=true", "RemoteCommand is not supported"},
	} {
		t.Run(strings.Split(c.options, "=")[0], func(t *testing.T) {
			t.Parallel()
			args := "-o UserKnownHostsFile=DIR/" + c.known + " -o '" + strings.ReplaceAll(c.options, ";", "' -o '") + "'"
			e := endpointOf(s, strings.ReplaceAll(args, "DIR", s.Dir))
			e.KeyFile = s.Dir + "/rsa"
			expect(t, newTransport(t, nil), e, c.want)
			if strings.HasPrefix(c.options, "VerifyHostKeyDNS") {
				return // ssh might ask a name server
			}
			argv, err := commandLine(e)
			must(t, err)
			output, err := exec.Command("ssh", append(argv, "-o", "BatchMode=yes", e.Host, "true")...).CombinedOutput()
			if (err == nil) != (c.want == in) {
				t.Errorf("with %q, ssh gives %v: %s", e.SSHArgs, err, output)
			}
		})
	}
}

func TestCheckHostIP(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	key, other := sshtest.NewKey(t, dir+"/a", "").PublicKey(), sshtest.NewKey(t, dir+"/b", "").PublicKey()
	byName, byAddress := "web "+sshtest.Line(key), "192.0.2.1 "+sshtest.Line(key)
	for _, c := range []struct{ known, option, wantKnown, wantErr string }{
		{byName, "yes", byName + byAddress, "<nil>"},
		{byName + "192.0.2.1 " + sshtest.Line(other), "yes", "", "differs from the one for its address"},
		{byName + "192.0.2.1 " + sshtest.Line(other), "no", "", "<nil>"},
	} {
		sshtest.Write(t, dir+"/known", c.known)
		args := "-F none -o UserKnownHostsFile=" + dir + "/known -o CheckHostIP=" + c.option
		h, err := newTransport(t, nil).resolve(t.Context(), target.Endpoint{Host: "web", SSHArgs: args, HostKeyChecking: true})
		must(t, err)
		// Loopback is never checked, so no connection is made.
		err = newTrust(t.Context(), &login{host: h}, &net.TCPAddr{IP: net.IPv4(192, 0, 2, 1)}).verify(key)
		if known := read(t, dir+"/known"); !strings.Contains(fmt.Sprint(err), c.wantErr) || c.wantKnown != "" && known != c.wantKnown {
			t.Errorf("%+v: got %v and %q", c, err, known)
		}
	}
}

func TestRevocationLists(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	ca, otherCA := sshtest.NewKey(t, dir+"/ca", ""), sshtest.NewKey(t, dir+"/other", "")
	sshtest.Write(t, dir+"/ca.pub", sshtest.Line(ca.PublicKey()))
	var keys []ssh.PublicKey
	for i := range 4 {
		keys = append(keys, sshtest.NewKey(t, fmt.Sprint(dir, "/", i), "").PublicKey())
	}
	sshtest.Write(t, dir+"/spec", "serial: 3\nserial: 5\nserial: 8\nserial: 1000-90000\nserial: 5000000\nid: old\n"+
		"key: "+sshtest.Line(keys[0])+"sha1: "+sshtest.Line(keys[1])+"sha256: "+sshtest.Line(keys[2]))
	keygen(t, "-k", "-f", dir+"/list", "-s", dir+"/ca.pub", dir+"/spec")
	list := []byte(read(t, dir+"/list"))
	revoked, err := parseRevocations(list)
	must(t, err)
	cert := func(signer ssh.Signer, key ssh.PublicKey, serial uint64, id string) ssh.PublicKey {
		c := &ssh.Certificate{Key: key, Serial: serial, KeyId: id, ValidPrincipals: []string{"web"}}
		must(t, c.SignCert(rand.Reader, signer))
		return c
	}
	for serial, want := range map[uint64]bool{2: false, 3: true, 4: false, 8: true, 9: false, 1000: true, 90000: true, 90001: false, 5000000: true} {
		if revoked.has(cert(ca, keys[3], serial, "")) != want || revoked.has(cert(otherCA, keys[3], serial, "")) {
			t.Errorf("serial %d: want %v for its authority alone", serial, want)
		}
	}
	for i, key := range keys {
		if want := i < 3; revoked.has(key) != want || revoked.has(cert(ca, key, 1, "")) != want {
			t.Errorf("key %d: want %v", i, want)
		}
	}
	if !revoked.has(cert(ca, keys[3], 1, "old")) {
		t.Error("a revoked id passes")
	}
	if _, err := parseRevocations(list[:len(list)-1]); err == nil {
		t.Error("a list that is cut short passes")
	}
}

func TestOrderOfArguments(t *testing.T) {
	t.Parallel()
	const options = "-F none -o User=option -o Port=1 -o StrictHostKeyChecking=yes -o ConnectTimeout=1 -o IdentityFile=/option"
	fields := target.Endpoint{Host: "web", User: "field", Port: 2, KeyFile: "/field", Timeout: 2 * time.Second}
	before, after := fields, fields
	before.SSHArgs, after.SSHExtraArgs = options, options
	for e, want := range map[target.Endpoint]string{before: "option 1 yes 1s [/option /field]", after: "field 2 no 2s [/field /option]"} {
		h, err := newTransport(t, nil).resolve(t.Context(), e)
		must(t, err)
		if got := fmt.Sprintf("%s %s %s %v %v", h.User, h.Port, h.StrictHostKeyChecking, h.ConnectTimeout, h.IdentityFiles); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
