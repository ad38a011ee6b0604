package ssh

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"

	"github.com/wasible/wasible/host/internal/transport/ssh/sshconfig"
)

// trust decides whether a server is the host that was meant.
type trust struct {
	login   *login
	ctx     context.Context // of the handshake; the library's callback has none
	label   string          // the host's name in known_hosts
	address net.IP          // nil behind a proxy

	known knownKeys
	// portless are the lines for the host's usual port. They can vouch for a key on another, but not speak against one.
	portless knownKeys

	accepted ssh.PublicKey
	doubted  bool // the key has changed, and checking is off
}

// hostKeyError is a server that could not be shown to be the host.
type hostKeyError struct{ reason string }

func (e *hostKeyError) Error() string { return "Host key verification failed: " + e.reason }

func distrust(format string, args ...any) error { return &hostKeyError{fmt.Sprintf(format, args...)} }

func newTrust(ctx context.Context, l *login, server net.Addr) *trust {
	name := strings.ToLower(l.host.HostName)
	t := &trust{login: l, ctx: ctx, label: cmp.Or(l.host.HostKeyAlias, withPort(name, l.host.Port))}
	if tcp, is := server.(*net.TCPAddr); is && l.host.Jump == nil && l.host.ProxyCommand == "" {
		t.address = tcp.IP
	}
	t.known = l.host.keysInFiles(t.label)
	if l.host.HostKeyAlias == "" && t.label != name && t.known.find(plainKey, nil) == nil {
		t.portless = l.host.keysInFiles(name)
	}
	return t
}

func withPort(name, port string) string {
	if port == "22" {
		return name
	}
	return "[" + name + "]:" + port
}

func (t *trust) allowedAlgorithms() []string {
	return t.login.host.HostKeyAlgorithms.Apply(keyAlgorithms, weakKeyAlgorithms)
}

// keyAlgorithms asks first for the kinds of key that can be verified, unless the configuration gives an order.
func (t *trust) keyAlgorithms() ([]string, error) {
	all := t.allowedAlgorithms()
	if t.login.host.HostKeyAlgorithms.Ordered() {
		return all, nil
	}
	told, err := t.login.host.keysFromCommand(t.ctx, "ORDER", t.label, nil)
	known := slices.Concat(t.known, t.portless, told)
	rank := func(algorithm string) int {
		isCert := strings.HasSuffix(algorithm, certSuffix)
		switch {
		case isCert && known.find(authority, nil) != nil:
			return 0
		case isCert:
			return 3
		case slices.ContainsFunc(known, func(k knownKey) bool { return k.marker == plainKey && k.key.Type() == keyTypeOf(algorithm) }):
			return 1
		}
		return 2
	}
	slices.SortStableFunc(all, func(a, b string) int { return cmp.Compare(rank(a), rank(b)) })
	return all, err
}

func (t *trust) check(_ string, _ net.Addr, key ssh.PublicKey) error {
	if t.accepted != nil {
		// The keys of a long connection are being renewed.
		if !sameKey(withoutCertificate(t.accepted), withoutCertificate(key)) {
			return distrust("%s has changed its key during the connection", t.label)
		}
		return nil
	}
	if err := t.verify(key); err != nil {
		return err
	}
	t.accepted = key
	t.login.deadline.extend()
	return nil
}

func (t *trust) verify(key ssh.PublicKey) error {
	l := t.login
	if err := checkRSASize(key, l.host.RequiredRSASize); err != nil {
		return distrust("the key of %s is too short: %v", t.label, err)
	}
	if err := t.checkRevocationFiles(key); err != nil {
		return err
	}
	if l.host.NoHostAuthenticationForLocalhost && t.address.IsLoopback() && l.host.HostKeyAlias == "" {
		return nil
	}
	told, err := l.host.keysFromCommand(t.ctx, "HOSTNAME", t.label, key)
	if err != nil {
		return err
	}
	t.known = append(t.known, told...)
	if t.known.find(plainKey, nil) != nil {
		t.portless = nil
	}
	vouching := slices.Concat(t.known, t.portless)
	for _, k := range keysBehind(key) {
		if line := vouching.find(revokedKey, k); line != nil {
			return distrust("the key of %s is revoked in %s", t.label, line.place)
		}
	}
	unknown := "there is no key for " + t.label + " in known_hosts"
	if cert, is := key.(*ssh.Certificate); is {
		if vouching.find(authority, cert.SignatureKey) != nil {
			err := t.checkCertificate(cert)
			if err == nil {
				return nil
			}
			unknown = fmt.Sprintf("the certificate of %s is not valid (%v)", t.label, err)
		}
		// The key itself may be known, unless only certificates are allowed.
		key = cert.Key
		if !slices.ContainsFunc(t.allowedAlgorithms(), func(algorithm string) bool { return keyTypeOf(algorithm) == key.Type() }) {
			return distrust("%s, and HostKeyAlgorithms allows only its certificate", unknown)
		}
	}
	return t.verifyPlain(key, vouching.find(plainKey, key) != nil, unknown)
}

// keysBehind are those whose revocation ends the trust in a key.
func keysBehind(key ssh.PublicKey) []ssh.PublicKey {
	if cert, is := key.(*ssh.Certificate); is {
		return []ssh.PublicKey{cert, cert.Key, cert.SignatureKey}
	}
	return []ssh.PublicKey{key}
}

// checkRevocationFiles trusts no key if a file cannot be read.
func (t *trust) checkRevocationFiles(key ssh.PublicKey) error {
	for _, file := range t.login.host.RevokedHostKeys {
		revoked, err := t.login.host.transport.revoked.Load(file, parseRevocations)
		if err != nil {
			return distrust("RevokedHostKeys: %v", err)
		}
		if revoked.has(key) {
			return distrust("the key of %s is revoked in %s", t.label, file)
		}
	}
	return nil
}

func (t *trust) checkCertificate(cert *ssh.Certificate) error {
	l := t.login
	if cert.CertType != ssh.HostCert {
		return errors.New("it is not for a host")
	}
	if !slices.Contains(l.host.CASignatureAlgorithms.Apply(signatureAlgorithms, []string{ssh.KeyAlgoRSA}), cert.Signature.Format) {
		return fmt.Errorf("it is signed with %s, which CASignatureAlgorithms leaves out", cert.Signature.Format)
	}
	// A principal may be a pattern, which the library does not know.
	principal := cmp.Or(l.host.HostKeyAlias, strings.ToLower(l.host.HostName))
	if i := slices.IndexFunc(cert.ValidPrincipals, func(pattern string) bool { return sshconfig.Match(pattern, principal) }); i >= 0 {
		principal = cert.ValidPrincipals[i]
	}
	return new(ssh.CertChecker).CheckCert(principal, cert)
}

func (t *trust) verifyPlain(key ssh.PublicKey, isKnown bool, unknown string) error {
	l, fingerprint := t.login, ssh.FingerprintSHA256(key)
	policy := l.host.StrictHostKeyChecking
	if old := t.known.find(plainKey, nil); old != nil && !isKnown {
		t.doubted = true
		if policy == "no" {
			return nil
		}
		return distrust("REMOTE HOST IDENTIFICATION HAS CHANGED: %s now has the key %s, not the one in %s%s",
			t.label, fingerprint, old.place, t.otherProofs())
	}
	if !isKnown && (policy == "yes" || policy == "ask" && !t.confirm(key)) {
		return distrust("%s; the server offers %s %s%s", unknown, key.Type(), fingerprint, t.otherProofs())
	}
	if err := t.checkAddress(key); err != nil {
		return err
	}
	if !isKnown {
		l.host.remember(t.label, key)
	}
	return nil
}

func (t *trust) otherProofs() (note string) {
	for _, option := range t.login.host.OtherProofs {
		note += "; the SSH option " + option + " is not supported"
	}
	return note
}

// checkAddress is CheckHostIP: the key must not contradict what is on record for the server's address.
func (t *trust) checkAddress(key ssh.PublicKey) error {
	l := t.login
	if !l.host.CheckHostIP || t.address == nil || t.address.IsLoopback() || t.address.String() == l.host.HostName {
		return nil
	}
	name := withPort(t.address.String(), l.host.Port)
	told, err := l.host.keysFromCommand(t.ctx, "ADDRESS", name, key)
	if err != nil {
		return err
	}
	known := append(l.host.keysInFiles(name), told...)
	switch old := known.find(plainKey, nil); {
	case old == nil:
		l.host.remember(name, key)
	case known.find(plainKey, key) == nil && l.host.StrictHostKeyChecking != "no":
		return distrust("the key of %s differs from the one for its address %s in %s", t.label, name, old.place)
	}
	return nil
}

func (t *trust) confirm(key ssh.PublicKey) bool {
	answer, err := t.login.ask(fmt.Sprintf("The host %s is not known. Its %s key is %s.\nTrust it from now on (yes/no)? ",
		t.label, key.Type(), ssh.FingerprintSHA256(key)), false)
	answer = strings.TrimSpace(answer)
	return err == nil && (strings.EqualFold(answer, "yes") || answer == ssh.FingerprintSHA256(key))
}
