package keys

import (
	"crypto/dsa" //nolint:staticcheck // Ansible makes and reads such keys
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"math/big"
	"strings"

	"golang.org/x/crypto/ssh"
)

// SSHPublic is a public key as SSH sends it. Package ssh's own type has no room for DSA.
type SSHPublic string

type sshHead struct {
	Type string
	Rest []byte `ssh:"rest"`
}

// SSH returns the key in SSH's form.
func (p *Public) SSH() (SSHPublic, error) {
	if key, isDSA := p.Key.(*dsa.PublicKey); isDSA {
		return SSHPublic(ssh.Marshal(struct {
			Type       string
			P, Q, G, Y *big.Int
		}{"ssh-dss", key.P, key.Q, key.G, key.Y})), nil
	}
	key, err := ssh.NewPublicKey(p.Key)
	if err != nil {
		return "", fmt.Errorf("OpenSSH has no form for a key of type %s", p.kind())
	}
	return SSHPublic(key.Marshal()), nil
}

// ParseSSHPublic reads a .pub file. It gives "" for anything else.
func ParseSSHPublic(text []byte) (key SSHPublic, comment string) {
	kind, rest, _ := strings.Cut(strings.Trim(string(text), " \r\n"), " ")
	encoded, comment, _ := strings.Cut(rest, " ")
	wire, err := base64.StdEncoding.DecodeString(encoded)
	if key = SSHPublic(wire); err != nil || kind == "" || key.head().Type != kind {
		return "", ""
	}
	return key, comment
}

func (k SSHPublic) head() (head sshHead) {
	_ = ssh.Unmarshal([]byte(k), &head) // a malformed key has no type
	return head
}

// Data is the second word of the key's line.
func (k SSHPublic) Data() string { return base64.StdEncoding.EncodeToString([]byte(k)) }

// Line is the key's line, without a comment.
func (k SSHPublic) Line() string { return k.head().Type + " " + k.Data() }

// Fingerprint is the sum that ssh-keygen shows.
func (k SSHPublic) Fingerprint() string {
	sum := sha256.Sum256([]byte(k))
	return "SHA256:" + base64.RawStdEncoding.EncodeToString(sum[:])
}

// Kind gives the key's type as ssh-keygen names it, and its size.
func (k SSHPublic) Kind() (kind string, size int) {
	head := k.head()
	var numbers struct {
		First, Second *big.Int
		Rest          []byte `ssh:"rest"`
	}
	hasNumbers := ssh.Unmarshal(head.Rest, &numbers) == nil
	switch _, err := fmt.Sscanf(head.Type, "ecdsa-sha2-nistp%d", &size); {
	case err == nil:
		return "ecdsa", size
	case head.Type == "ssh-rsa" && hasNumbers:
		return "rsa", numbers.Second.BitLen()
	case head.Type == "ssh-dss" && hasNumbers:
		return "dsa", numbers.First.BitLen()
	}
	return strings.TrimPrefix(head.Type, "ssh-"), 256
}
