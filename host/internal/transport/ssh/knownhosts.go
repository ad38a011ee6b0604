package ssh

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha1"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"github.com/wasible/wasible/host/internal/transport/ssh/sshconfig"
)

// The markers of known_hosts.
const (
	plainKey   = ""
	authority  = "cert-authority"
	revokedKey = "revoked"
)

// knownKey is a line of known_hosts.
type knownKey struct {
	marker string
	key    ssh.PublicKey
	place  string
}

// knownKeys are the lines for one name.
type knownKeys []knownKey

func sameKey(a, b ssh.PublicKey) bool { return bytes.Equal(a.Marshal(), b.Marshal()) }

// find returns a line with this marker and, unless that is nil, this key.
func (keys knownKeys) find(marker string, key ssh.PublicKey) *knownKey {
	if i := slices.IndexFunc(keys, func(k knownKey) bool { return k.marker == marker && (key == nil || sameKey(k.key, key)) }); i >= 0 {
		return &keys[i]
	}
	return nil
}

func splitLines(data []byte) ([]string, error) {
	return strings.Split(strings.TrimPrefix(string(data), "\ufeff"), "\n"), nil
}

// keysInFiles skips, as OpenSSH does, the files and lines that it cannot read.
func (h *host) keysInFiles(name string) (keys knownKeys) {
	for _, file := range slices.Concat(h.UserKnownHostsFiles, h.GlobalKnownHostsFiles) {
		lines, _ := h.transport.knownHosts.Load(file, splitLines)
		keys = append(keys, keysInLines(lines, file, name)...)
	}
	return keys
}

// keysFromCommand asks KnownHostsCommand, if there is one. The key is nil before the server has shown it.
func (h *host) keysFromCommand(ctx context.Context, reason, name string, key ssh.PublicKey) (knownKeys, error) {
	query := sshconfig.KeyQuery{Reason: reason, Name: name, Type: "NONE", Fingerprint: "NONE", Key: "NONE"}
	if key != nil {
		query.Type, query.Key = key.Type(), base64.StdEncoding.EncodeToString(key.Marshal())
		query.Fingerprint = ssh.FingerprintSHA256(withoutCertificate(key))
	}
	argv, err := h.KnownHostsCommand(query)
	var output []byte
	if err == nil && argv != nil {
		output, err = exec.CommandContext(ctx, argv[0], argv[1:]...).Output()
	}
	if err != nil {
		return nil, &hostKeyError{"KnownHostsCommand: " + err.Error()}
	}
	lines, _ := splitLines(output)
	return keysInLines(lines, "KnownHostsCommand", name), nil
}

func withoutCertificate(key ssh.PublicKey) ssh.PublicKey {
	if cert, is := key.(*ssh.Certificate); is {
		return cert.Key
	}
	return key
}

func keysInLines(lines []string, source, name string) (keys knownKeys) {
	for i, line := range lines {
		fields := strings.Fields(line)
		marker := plainKey
		if len(fields) > 0 && fields[0][0] == '@' {
			marker, fields = fields[0][1:], fields[1:]
		}
		if len(fields) < 3 || fields[0][0] == '#' || !namesHost(fields[0], name) {
			continue
		}
		if key, _, _, _, err := ssh.ParseAuthorizedKey([]byte(fields[1] + " " + fields[2])); err == nil {
			keys = append(keys, knownKey{marker, key, fmt.Sprintf("%s:%d", source, i+1)})
		}
	}
	return keys
}

func namesHost(patterns, name string) bool {
	hashed, isHashed := strings.CutPrefix(patterns, "|1|")
	if !isHashed {
		return sshconfig.MatchHosts(patterns, name)
	}
	encodedSalt, sum, _ := strings.Cut(hashed, "|")
	salt, _ := base64.StdEncoding.DecodeString(encodedSalt)
	mac := hmac.New(sha1.New, salt)
	mac.Write([]byte(name))
	return base64.StdEncoding.EncodeToString(mac.Sum(nil)) == sum
}

// remember adds a line to the user's first known_hosts file.
func (h *host) remember(name string, key ssh.PublicKey) {
	if len(h.UserKnownHostsFiles) == 0 || strings.ContainsAny(name, " \t\r\n,*?") {
		return
	}
	if h.HashKnownHosts {
		name = knownhosts.HashHostname(name)
	}
	file, line := h.UserKnownHostsFiles[0], name+" "+string(ssh.MarshalAuthorizedKey(key))
	if lines, _ := h.transport.knownHosts.Load(file, splitLines); len(lines) > 0 && lines[len(lines)-1] != "" {
		line = "\n" + line
	}
	if err := appendTo(file, line); err != nil {
		h.transport.warnOnce("cannot add to known_hosts: " + err.Error())
	}
}

func appendTo(file, text string) error {
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	f, err := os.OpenFile(file, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = f.WriteString(text)
	return errors.Join(err, f.Close())
}
