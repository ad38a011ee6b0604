package sshconn

import (
	"bytes"
	"cmp"
	"crypto/hmac"
	"crypto/sha1" //nolint:gosec // the format of hashed known_hosts
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"
)

// knownKey is a line of a known_hosts file that concerns the host.
type knownKey struct {
	marker string // "", "cert-authority" or "revoked"
	key    ssh.PublicKey
	place  string
	// portless is a line for the host's usual port. It can vouch for a key on another, but not speak against one.
	portless bool
}

// trust decides whether a server is the host that was meant.
type trust struct {
	*login
	label    string // the host's name in known_hosts
	files    []string
	known    []knownKey
	accepted ssh.PublicKey
	doubted  bool // the key has changed, and checking is off
}

func newTrust(l *login) *trust {
	t := &trust{login: l, label: l.get("hostkeyalias")}
	if t.label == "" {
		if t.label = strings.ToLower(l.name()); l.port() != "22" {
			t.label = "[" + t.label + "]:" + l.port()
		}
	}
	t.files = l.paths("userknownhostsfile", "~/.ssh/known_hosts", "~/.ssh/known_hosts2")
	t.load(t.label)
	if l.get("hostkeyalias") == "" && l.port() != "22" && t.recorded() == nil {
		t.load(strings.ToLower(l.name()))
	}
	return t
}

// load skips, as OpenSSH does, the files and lines that it cannot read.
func (t *trust) load(label string) {
	for _, file := range slices.Concat(t.files, t.paths("globalknownhostsfile", systemFolder+"/ssh_known_hosts", systemFolder+"/ssh_known_hosts2")) {
		lines, _ := t.dialer.texts.load(file, splitLines)
		for i, line := range lines {
			fields := strings.Fields(line)
			marker := ""
			if len(fields) > 0 && fields[0][0] == '@' {
				marker, fields = fields[0][1:], fields[1:]
			}
			if len(fields) < 3 || fields[0][0] == '#' || !namesHost(fields[0], label) {
				continue
			}
			if key, _, _, _, err := ssh.ParseAuthorizedKey([]byte(fields[1] + " " + fields[2])); err == nil {
				t.known = append(t.known, knownKey{marker, key, fmt.Sprintf("%s:%d", file, i+1), label != t.label})
			}
		}
	}
}

func namesHost(patterns, label string) bool {
	hashed, isHashed := strings.CutPrefix(patterns, "|1|")
	if !isHashed {
		return matchList(patterns, label)
	}
	encodedSalt, sum, _ := strings.Cut(hashed, "|")
	salt, _ := base64.StdEncoding.DecodeString(encodedSalt)
	mac := hmac.New(sha1.New, salt)
	mac.Write([]byte(label))
	return base64.StdEncoding.EncodeToString(mac.Sum(nil)) == sum
}

// keyAlgorithms asks first for the kinds of key that can be verified.
func (t *trust) keyAlgorithms() []string {
	all := algorithms(t.get("hostkeyalgorithms"), ssh.SupportedAlgorithms().HostKeys, ssh.InsecureAlgorithms().HostKeys)
	rank := func(algorithm string) int {
		isCert := strings.Contains(algorithm, "-cert-")
		keyType := algorithm
		if strings.HasPrefix(algorithm, "rsa-sha2-") {
			keyType = ssh.KeyAlgoRSA
		}
		switch {
		case isCert && slices.ContainsFunc(t.known, func(k knownKey) bool { return k.marker == "cert-authority" }):
			return 0
		case isCert:
			return 9
		}
		rank := 4
		if slices.ContainsFunc(t.known, func(k knownKey) bool { return k.marker == "" && k.key.Type() == keyType }) {
			rank = 2
		}
		if algorithm == ssh.KeyAlgoED25519 {
			rank--
		}
		return rank
	}
	slices.SortStableFunc(all, func(a, b string) int { return cmp.Compare(rank(a), rank(b)) })
	return all
}

func sameKey(a, b ssh.PublicKey) bool { return bytes.Equal(a.Marshal(), b.Marshal()) }

func (t *trust) find(marker string, key ssh.PublicKey) *knownKey {
	if i := slices.IndexFunc(t.known, func(k knownKey) bool { return k.marker == marker && sameKey(k.key, key) }); i >= 0 {
		return &t.known[i]
	}
	return nil
}

// recorded returns a key that is on record for the host on this very port.
func (t *trust) recorded() *knownKey {
	if i := slices.IndexFunc(t.known, func(k knownKey) bool { return k.marker == "" && !k.portless }); i >= 0 {
		return &t.known[i]
	}
	return nil
}

// hostKeyError is a server that could not be shown to be the host.
type hostKeyError struct{ reason string }

func (e *hostKeyError) Error() string { return "Host key verification failed: " + e.reason }

func (t *trust) check(_ string, _ net.Addr, key ssh.PublicKey) error {
	if t.accepted != nil && sameKey(t.accepted, key) {
		return nil // the keys of a long connection are being renewed
	}
	if reason := t.objection(key); reason != "" {
		return &hostKeyError{reason}
	}
	t.accepted = key
	t.deadline.extend()
	return nil
}

func (t *trust) objection(key ssh.PublicKey) string {
	cert, _ := key.(*ssh.Certificate)
	keys := []ssh.PublicKey{key}
	if cert != nil {
		key, keys = cert.Key, []ssh.PublicKey{cert, cert.Key, cert.SignatureKey}
	}
	for _, k := range keys {
		if revoked := t.find("revoked", k); revoked != nil {
			return fmt.Sprintf("the key of %s is revoked in %s", t.label, revoked.place)
		}
	}
	unknown := "there is no key for " + t.label + " in known_hosts"
	if cert != nil && cert.CertType == ssh.HostCert && t.find("cert-authority", cert.SignatureKey) != nil {
		err := new(ssh.CertChecker).CheckCert(cmp.Or(t.get("hostkeyalias"), strings.ToLower(t.name())), cert)
		if err == nil {
			return ""
		}
		unknown = fmt.Sprintf("the certificate of %s is not valid (%v)", t.label, err)
	}
	if t.find("", key) != nil || t.on("nohostauthenticationforlocalhost", false) && isLoopback(t.name()) {
		return ""
	}
	policy := strings.ToLower(cmp.Or(t.get("stricthostkeychecking"), "ask"))
	if old := t.recorded(); old != nil {
		if t.doubted = true; isOff(policy) {
			return ""
		}
		return fmt.Sprintf("REMOTE HOST IDENTIFICATION HAS CHANGED: %s now has the key %s, not the one in %s",
			t.label, ssh.FingerprintSHA256(key), old.place)
	}
	if !isOff(policy) && policy != "accept-new" && (policy != "ask" || !t.confirm(key)) {
		return fmt.Sprintf("%s; the server offers %s %s", unknown, key.Type(), ssh.FingerprintSHA256(key))
	}
	if err := t.remember(key); err != nil {
		t.dialer.warnOnce("cannot add to known_hosts: " + err.Error())
	}
	return ""
}

func isLoopback(name string) bool { return name == "localhost" || net.ParseIP(name).IsLoopback() }

func (t *trust) confirm(key ssh.PublicKey) bool {
	answer, err := t.ask(fmt.Sprintf("The host %s is not known. Its %s key is %s.\nTrust it from now on (yes/no)? ",
		t.label, key.Type(), ssh.FingerprintSHA256(key)), false)
	answer = strings.TrimSpace(answer)
	return err == nil && (strings.EqualFold(answer, "yes") || answer == ssh.FingerprintSHA256(key))
}

func (t *trust) remember(key ssh.PublicKey) error {
	if len(t.files) == 0 || strings.ContainsAny(t.label, " \t\r\n,*?") {
		return nil
	}
	file, name := t.files[0], t.label
	if t.on("hashknownhosts", false) {
		name = knownhosts.HashHostname(name)
	}
	line := name + " " + string(ssh.MarshalAuthorizedKey(key))
	if lines, _ := t.dialer.texts.load(file, splitLines); len(lines) > 0 && lines[len(lines)-1] != "" {
		line = "\n" + line
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	f, err := os.OpenFile(file, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = f.WriteString(line)
	return errors.Join(err, f.Close())
}
