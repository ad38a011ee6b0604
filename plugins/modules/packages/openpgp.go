package packages

import (
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"slices"
	"strings"
	"time"
)

// This file tells OpenPGP public keys apart (RFC 9580), so that a host needs no
// gpg. It verifies nothing: that is for the package manager.

const (
	armorBegin = "-----BEGIN PGP PUBLIC KEY BLOCK-----"
	armorEnd   = "-----END PGP PUBLIC KEY BLOCK-----"

	tagSignature, tagPublicKey, tagSubkey = 2, 6, 14
)

var errNotAKey = errors.New("not an OpenPGP public key")

// publicKey is a primary key with all that belongs to it.
type publicKey struct {
	packets      []byte
	fingerprints []string // the primary key's, then its subkeys'; in capitals
	ids          []string // likewise

	created, lifetime, signed uint32 // the lifetime in its newest self-signature, made at signed
}

// has takes a fingerprint or a long or short id.
func (k *publicKey) has(id string) bool {
	return slices.Contains(k.fingerprints, id) || slices.ContainsFunc(k.ids, func(own string) bool { return strings.HasSuffix(own, id) })
}

func (k *publicKey) expired() bool {
	return k.lifetime != 0 && int64(k.created)+int64(k.lifetime) < time.Now().Unix()
}

// parseKeys reads binary or armored keys.
func parseKeys(data []byte) ([]*publicKey, error) {
	data, err := dearmor(data)
	var keys []*publicKey
	for len(data) > 0 && err == nil {
		tag, body, size := nextPacket(data)
		if tag == tagPublicKey {
			keys = append(keys, &publicKey{})
		}
		if size == 0 || len(keys) == 0 {
			return nil, errNotAKey
		}
		key := keys[len(keys)-1]
		if tag == tagPublicKey || tag == tagSubkey {
			err = key.addKey(body)
		} else if tag == tagSignature && len(key.ids) == 1 {
			key.noteSignature(body)
		}
		key.packets, data = append(key.packets, data[:size]...), data[size:]
	}
	return keys, err
}

func dearmor(data []byte) ([]byte, error) {
	if len(data) == 0 || data[0]&0x80 != 0 && !bytes.HasPrefix(data, []byte("\ufeff")) {
		return data, nil
	}
	var packets []byte
	for _, block := range strings.Split(string(data), armorBegin)[1:] {
		block, _, _ = strings.Cut(block, armorEnd)
		var encoded strings.Builder
		for line := range strings.Lines(block) {
			line = strings.TrimSpace(line)
			if isChecksum := len(line) == 5 && line[0] == '='; !isChecksum && !strings.Contains(line, ":") {
				encoded.WriteString(line)
			}
		}
		decoded, err := base64.StdEncoding.DecodeString(encoded.String())
		if err != nil {
			return nil, errNotAKey
		}
		packets = append(packets, decoded...)
	}
	if packets == nil {
		return nil, errNotAKey
	}
	return packets, nil
}

func armor(packets []byte) []byte {
	text := []byte(armorBegin + "\n\n")
	for line := range slices.Chunk(packets, 48) {
		text = append(base64.StdEncoding.AppendEncode(text, line), '\n')
	}
	crc := uint32(0xb704ce)
	for _, b := range packets {
		crc ^= uint32(b) << 16
		for range 8 {
			crc <<= 1
			if crc&(1<<24) != 0 {
				crc ^= 0x1864cfb
			}
		}
	}
	text = base64.StdEncoding.AppendEncode(append(text, '='), binary.BigEndian.AppendUint32(nil, crc)[1:])
	return append(text, "\n"+armorEnd+"\n"...)
}

// nextPacket gives a size of 0 for a packet that is malformed or cut short.
func nextPacket(data []byte) (tag byte, body []byte, size int) {
	var head, length int
	switch {
	case len(data) < 2 || data[0]&0x80 == 0:
		return 0, nil, 0
	case data[0]&0x40 != 0:
		tag = data[0] & 0x3f
		head, length = readLength(data[1:])
	default:
		tag, head = data[0]>>2&0xf, 1<<(data[0]&3)
		if head > 4 || len(data) <= head {
			return 0, nil, 0
		}
		for _, b := range data[1 : 1+head] {
			length = length<<8 | int(b)
		}
	}
	size = 1 + head + length
	if head == 0 || size > len(data) {
		return 0, nil, 0
	}
	return tag, data[1+head : size], size
}

// readLength reads the length of a packet or subpacket, which takes head bytes; 0 if it is cut short.
func readLength(data []byte) (head, length int) {
	switch {
	case len(data) >= 1 && data[0] < 192:
		return 1, int(data[0])
	case len(data) >= 2 && data[0] < 255:
		return 2, int(data[0]-192)<<8 + int(data[1]) + 192
	case len(data) >= 5:
		return 5, int(binary.BigEndian.Uint32(data[1:]))
	}
	return 0, 0
}

func (k *publicKey) addKey(body []byte) error {
	var fingerprint, id []byte
	switch {
	case len(body) < 6:
		return errNotAKey
	case body[0] == 4:
		sum := sha1.Sum(append(binary.BigEndian.AppendUint16([]byte{0x99}, uint16(len(body))), body...))
		fingerprint, id = sum[:], sum[12:]
	case body[0] == 6:
		sum := sha256.Sum256(append(binary.BigEndian.AppendUint32([]byte{0x9b}, uint32(len(body))), body...))
		fingerprint, id = sum[:], sum[:8]
	default:
		return errors.New("only OpenPGP keys of version 4 and 6 are supported")
	}
	if len(k.ids) == 0 {
		k.created = binary.BigEndian.Uint32(body[1:])
	}
	k.fingerprints = append(k.fingerprints, strings.ToUpper(hex.EncodeToString(fingerprint)))
	k.ids = append(k.ids, strings.ToUpper(hex.EncodeToString(id)))
	return nil
}

// noteSignature takes the key's lifetime from a version 4 signature of its own.
func (k *publicKey) noteSignature(body []byte) {
	const creationTime, keyLifetime = 2, 9
	issuer, _ := hex.DecodeString(k.ids[0]) // written by addKey
	if len(body) < 6 || body[0] != 4 || !bytes.Contains(body, issuer) {
		return
	}
	times := map[byte]uint32{}
	for hashed := body[6:min(len(body), 6+int(binary.BigEndian.Uint16(body[4:])))]; ; {
		head, length := readLength(hashed)
		if head == 0 || head+length > len(hashed) {
			break
		}
		if length == 5 {
			times[hashed[head]&0x7f] = binary.BigEndian.Uint32(hashed[head+1:])
		}
		hashed = hashed[head+length:]
	}
	if times[creationTime] >= k.signed {
		k.signed, k.lifetime = times[creationTime], times[keyLifetime]
	}
}

// normalKeyID returns an id or fingerprint in capitals, and whether it is one.
func normalKeyID(text string) (string, bool) {
	id := strings.TrimPrefix(strings.ToUpper(strings.ReplaceAll(strings.TrimSpace(text), " ", "")), "0X")
	return id, strings.Trim(id, "0123456789ABCDEF") == "" && (len(id) == 8 || len(id) >= 16)
}

func lastDigits(id string, n int) string { return id[max(len(id)-n, 0):] }
