package sshconfig

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// zone is a name service that maps each name that exists to its canonical one.
type zone map[string]string

func (z zone) LookupIP(ctx context.Context, _, host string) ([]net.IP, error) {
	_, err := z.LookupCNAME(ctx, host)
	return nil, err
}

func (z zone) LookupCNAME(_ context.Context, host string) (string, error) {
	if z[host] == "" {
		return "", errors.New("no such host")
	}
	return z[host], nil
}

// resolve reads text as the user's configuration. It returns the outcome, and then any warnings.
func resolve(t *testing.T, release, text, destination string, mode os.FileMode) string {
	warnings := ""
	r := NewResolver(func(message string) { warnings += "; " + message })
	r.Home, r.release = t.TempDir(), func() string { return "OpenSSH_" + release }
	r.dns = zone{"web.b.test.": "web.b.test.", "www.b.test.": "web.c.test.", "x.y.b.test.": "x.y.b.test."}
	path := filepath.Join(r.Home, ".ssh/config")
	if err := errors.Join(os.Mkdir(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600), os.Chmod(path, mode)); err != nil {
		t.Fatal(err)
	}
	c, err := r.Resolve(t.Context(), nil, destination)
	if err != nil {
		return err.Error()
	}
	return fmt.Sprintf("%s:%s at %s%s", c.HostName, c.Port, c.DialName, warnings)
}

// These are the rules that TestAgainstOpenSSH cannot try: they need DNS, another release, or are our own.
func TestResolve(t *testing.T) {
	const canonical = "Host *.b.test\n Port 2\nHost *.c.test\n Port 3\nHost *\n CanonicalDomains a.test B.test.\n CanonicalizeHostname "
	for _, c := range []struct{ release, text, destination, want string }{
		{"10.0", canonical + "yes", "WEB", "web.b.test:2 at web.b.test."},
		{"10.0", canonical + "no", "web", "web:22 at web"},
		{"10.0", canonical + "yes", "web.b.test.", "web.b.test:2 at web.b.test."},
		{"10.0", canonical + "yes", "other", "other:22 at other"},
		{"10.0", canonical + "yes\nCanonicalizeFallbackLocal no", "other", "could not resolve hostname other"},
		{"10.0", canonical + "yes\nCanonicalizeFallbackLocal no", "192.0.2.1", "192.0.2.1:22"},
		{"10.0", canonical + "yes", "x.y", "x.y.b.test:2"},
		{"10.0", canonical + "yes\nCanonicalizeMaxDots 0", "x.y", "x.y:22"},
		{"10.0", canonical + "yes\nProxyJump gate", "web", "web:22"},
		{"10.0", canonical + "always\nProxyJump gate", "web", "web.b.test:2"},
		{"10.0", canonical + "yes", "www", "www.b.test:2"},
		{"10.0", canonical + "yes\nCanonicalizePermittedCNAMEs *.b.test:*.c.test", "www", "web.c.test:3 at www.b.test."},
		{"10.0", canonical + "yes\nCanonicalizePermittedCNAMEs *.b.test:*.d.test", "www", "www.b.test:2"},

		{"9.2", "Match !final\nHost real\n Port 2\nHost web\n HostName real", "web", "real:2 "},
		{"10.1", "Match !final\nHost real\n Port 2\nHost web\n HostName real", "web", "real:22"},
		{"9.2", "SetEnv SHARE=50%", "web", "web:22"},
		{"10.0", "SetEnv SHARE=50%", "web", `"%" is not a token`},
		{"9.2", "Match localnetwork 127.0.0.0/8\n Port 2", "web", "web:2 "},
		{"9.2", "Match localnetwork 127.0.0.1/8", "web", "config:1: Match localnetwork takes networks"},
		{"10.0", "Tag blue\nMatch tagged blue version OpenSSH_10.*\n Port 2", "web", "web:2 "},
		{"10.0", "Include /dev/null/${NOT_SET_ANYWHERE}", "web", "web:22"},
		{"10.0", "Host web\n RefuseConnection \"it is retired\"", "web", "config:2: RefuseConnection: it is retired"},

		{"10.0", "\ufeffPort 2\r\n", "web", "web:2 "},
		{"10.0", "Host db\n StrictHostKeyCheking yes", "web", "config:2: there is no SSH option StrictHostKeyCheking"},
		{"10.0", "UseKeychain yes\nLocalForward 80 localhost:80", "web", "at web; the SSH option LocalForward is not supported"},
		{"10.0", "IgnoreUnknown *\nRemoteCommand sudo -i", "web", "config:2: the SSH option RemoteCommand is not supported"},
		{"10.0", "RemoteCommand none\nRemoteCommand sudo -i", "web", "web:22"},
		{"10.0", "", "web;reboot", "contains invalid characters"},
		{"10.0", "ProxyCommand nc %h %p", "we*", "cannot go into a command"},
	} {
		if got := resolve(t, c.release, c.text, c.destination, 0o644); !strings.Contains(got, c.want) {
			t.Errorf("%s with %q: got %q, want %q", c.destination, c.text, got, c.want)
		}
	}
	if got := resolve(t, "10.0", "Port 2", "web", 0o666); !strings.Contains(got, "bad owner or permissions") {
		t.Errorf("a file that anyone may write gives %q", got)
	}
}

func FuzzParseLine(f *testing.F) {
	for _, seed := range []string{`User "a b" # c`, `=`, `"`, `Port=`, `ProxyJump [::1]:2,a@b`, `ConnectTimeout 1h.5`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		l := parseLine(text)
		if again := parseLine(" " + text + "\r"); fmt.Sprint(again.key, again.words, again.err) != fmt.Sprint(l.key, l.words, l.err) {
			t.Errorf("%q is %v, and with blanks around it %v", text, l, again)
		}
	})
}
