package ssh

import (
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"golang.org/x/crypto/cryptobyte"
	"golang.org/x/crypto/ssh"
)

// revocations are a file of RevokedHostKeys: public keys, or a list from ssh-keygen -k.
type revocations struct {
	keys  map[string]bool // keys and their hashes, as bytes
	certs []func(*ssh.Certificate) bool
}

func (r *revocations) has(key ssh.PublicKey) bool {
	for _, k := range keysBehind(key) {
		blob := k.Marshal()
		short, long := sha1.Sum(blob), sha256.Sum256(blob)
		if r.keys[string(blob)] || r.keys[string(short[:])] || r.keys[string(long[:])] {
			return true
		}
	}
	cert, isCert := key.(*ssh.Certificate)
	return isCert && slices.ContainsFunc(r.certs, func(revokes func(*ssh.Certificate) bool) bool { return revokes(cert) })
}

func parseRevocations(data []byte) (*revocations, error) {
	r := &revocations{keys: map[string]bool{}}
	if list, isList := bytes.CutPrefix(data, []byte("SSHKRL\n\x00\x00\x00\x00\x01")); isList {
		if !r.readList(list) {
			return nil, errors.New("the revocation list is damaged, or has a part that is not supported")
		}
		return r, nil
	}
	lines, _ := splitLines(data)
	for i, line := range lines {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		key, _, _, _, err := ssh.ParseAuthorizedKey([]byte(line))
		if err != nil {
			return nil, fmt.Errorf("line %d is not a public key", i+1)
		}
		r.keys[string(withoutCertificate(key).Marshal())] = true
	}
	return r, nil
}

// The kinds of section in OpenSSH's PROTOCOL.krl.
const (
	krlCertificates = 1
	krlKeys         = 2
	krlSHA1         = 3
	krlSHA256       = 5
	krlSerials      = 0x20
	krlSerialRange  = 0x21
	krlSerialBitmap = 0x22
	krlKeyIDs       = 0x23
)

func readString(from, to *cryptobyte.String) bool {
	var size uint32
	return from.ReadUint32(&size) && from.ReadBytes((*[]byte)(to), int(size))
}

func readSections(s cryptobyte.String, read func(kind uint8, body cryptobyte.String) bool) bool {
	for !s.Empty() {
		var kind uint8
		var body cryptobyte.String
		if !s.ReadUint8(&kind) || !readString(&s, &body) || !read(kind, body) {
			return false
		}
	}
	return true
}

func (r *revocations) readList(s cryptobyte.String) bool {
	var text cryptobyte.String
	if !s.Skip(3*8) || !readString(&s, &text) || !readString(&s, &text) { // its version, date, flags and comments
		return false
	}
	return readSections(s, func(kind uint8, body cryptobyte.String) bool {
		switch kind {
		case krlCertificates:
			return r.readCertificates(body)
		case krlKeys, krlSHA1, krlSHA256:
			for !body.Empty() {
				if !readString(&body, &text) {
					return false
				}
				r.keys[string(text)] = true
			}
			return true
		}
		return false
	})
}

func (r *revocations) readCertificates(s cryptobyte.String) bool {
	var issuer, reserved cryptobyte.String // an empty issuer stands for all
	if !readString(&s, &issuer) || !readString(&s, &reserved) {
		return false
	}
	revoke := func(matches func(*ssh.Certificate) bool) {
		r.certs = append(r.certs, func(c *ssh.Certificate) bool {
			return matches(c) && (issuer.Empty() || bytes.Equal(issuer, c.SignatureKey.Marshal()))
		})
	}
	return readSections(s, func(kind uint8, body cryptobyte.String) bool {
		for !body.Empty() {
			var first, last uint64
			var text cryptobyte.String
			switch {
			case kind == krlSerials && body.ReadUint64(&first):
				revoke(func(c *ssh.Certificate) bool { return c.Serial == first })
			case kind == krlSerialRange && body.ReadUint64(&first) && body.ReadUint64(&last):
				revoke(func(c *ssh.Certificate) bool { return first <= c.Serial && c.Serial <= last })
			case kind == krlSerialBitmap && body.ReadUint64(&first) && readString(&body, &text):
				bits := new(big.Int).SetBytes(text)
				revoke(func(c *ssh.Certificate) bool {
					return c.Serial >= first && c.Serial-first < uint64(bits.BitLen()) && bits.Bit(int(c.Serial-first)) == 1
				})
			case kind == krlKeyIDs && readString(&body, &text):
				revoke(func(c *ssh.Certificate) bool { return c.KeyId == string(text) })
			default:
				return false
			}
		}
		return true
	})
}
