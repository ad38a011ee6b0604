package filters

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha3"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"hash"
	"strconv"
	"strings"

	"golang.org/x/crypto/blake2b"
	"golang.org/x/crypto/blake2s"

	"github.com/wasible/wasible/plugins/filters/internal/define"
	"github.com/wasible/wasible/sdk/value"
)

func registerEncodings() {
	define.Filter("b64encode", "string, encoding='utf-8', urlsafe=False", b64encode)
	define.Filter("b64decode", "string, encoding='utf-8', urlsafe=False", b64decode)
	define.Filter("hash", "data, hashtype='sha1'", func(a *define.Args) (value.Value, error) { return digest(a, a.Text("hashtype")) })
	define.Filter("md5", "data", func(a *define.Args) (value.Value, error) { return digest(a, "md5") })
	define.Filter("sha1", "data", func(a *define.Args) (value.Value, error) { return digest(a, "sha1") })
	define.Filter("checksum", "data", func(a *define.Args) (value.Value, error) { return digest(a, "sha1") })
	define.Filter("to_uuid", "string, namespace='361e6d51-faec-444a-9079-341386da8e2e'", toUUID)
}

func b64encode(a *define.Args) (value.Value, error) {
	data, isBytes := a.Value("string").(value.Bytes)
	if !isBytes {
		encoded, err := encodeText(a.Text("string"), a.String("encoding"))
		a.Fail(err)
		data = encoded
	}
	if a.Bool("urlsafe") {
		return base64.URLEncoding.EncodeToString(data), nil
	}
	return base64.StdEncoding.EncodeToString(data), nil
}

// b64decode is as lenient as Python: it skips what is not of the alphabet, and
// stops at the first complete padding.
func b64decode(a *define.Args) (value.Value, error) {
	var letters []byte
	pads, text := 0, a.Text("string")
	if a.Bool("urlsafe") {
		text = strings.NewReplacer("-", "+", "_", "/").Replace(text)
	}
	for _, c := range []byte(text) {
		if c == '=' && len(letters)%4 >= 2 {
			pads++
			if (len(letters)+pads)%4 == 0 {
				break
			}
		} else if c == '+' || c == '/' || (c >= '0' && c <= '9') || (c|0x20 >= 'a' && c|0x20 <= 'z') {
			letters, pads = append(letters, c), 0
		}
	}
	data, err := base64.RawStdEncoding.AppendDecode(nil, letters)
	if err != nil {
		return nil, errors.New("Invalid base64-encoded string: number of data characters (" +
			strconv.Itoa(len(letters)) + ") cannot be 1 more than a multiple of 4")
	}
	if (len(letters)+pads)%4 != 0 {
		return nil, errors.New("Incorrect padding")
	}
	return decodeText(data, a.String("encoding"))
}

func newHash(name string) (hash.Hash, error) {
	switch strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(name)) {
	case "md5":
		return md5.New(), nil
	case "sha1":
		return sha1.New(), nil
	case "sha224":
		return sha256.New224(), nil
	case "sha256":
		return sha256.New(), nil
	case "sha384":
		return sha512.New384(), nil
	case "sha512":
		return sha512.New(), nil
	case "sha512224":
		return sha512.New512_224(), nil
	case "sha512256":
		return sha512.New512_256(), nil
	case "sha3224":
		return sha3.New224(), nil
	case "sha3256":
		return sha3.New256(), nil
	case "sha3384":
		return sha3.New384(), nil
	case "sha3512":
		return sha3.New512(), nil
	case "blake2b":
		return blake2b.New512(nil)
	case "blake2s":
		return blake2s.New256(nil)
	}
	return nil, errors.New("unsupported hash type " + name)
}

func digest(a *define.Args, name string) (value.Value, error) {
	h, err := newHash(name)
	if err != nil {
		return nil, err
	}
	h.Write([]byte(a.Text("data")))
	return hex.EncodeToString(h.Sum(nil)), nil
}

func toUUID(a *define.Args) (value.Value, error) {
	digits := strings.NewReplacer("urn:", "", "uuid:", "", "{", "", "}", "", "-", "").Replace(a.Text("namespace"))
	namespace, err := hex.DecodeString(digits)
	if err != nil || len(namespace) != 16 {
		return nil, errors.New("Invalid value '" + a.Text("namespace") + "' for 'namespace': badly formed hexadecimal UUID string")
	}
	sum := sha1.Sum(append(namespace, a.Text("string")...))
	sum[6], sum[8] = sum[6]&0x0f|0x50, sum[8]&0x3f|0x80 // version 5 of RFC 4122
	id := hex.EncodeToString(sum[:16])
	return id[:8] + "-" + id[8:12] + "-" + id[12:16] + "-" + id[16:20] + "-" + id[20:], nil
}
