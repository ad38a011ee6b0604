package webclient

import (
	"cmp"
	"crypto/md5"
	"crypto/rand"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"hash"
	"net/url"
	"strings"

	"github.com/wasible/wasible/internal/netrc"
	"github.com/wasible/wasible/internal/pyre"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

var digestHashes = map[string]func() hash.Hash{"MD5": md5.New, "SHA": sha1.New, "SHA-256": sha256.New}

// login is a user and a password for one origin.
type login struct {
	user, password string
	atOnce         bool // send them without waiting for a challenge
}

// completeLogin takes a login from the URL or from .netrc, if the task's options give none.
func (r *Request) completeLogin(t *plugin.Task) {
	if r.login.user == "" {
		r.login.user = r.at.User.Username()
		r.login.password, _ = r.at.User.Password()
	}
	r.at.User = nil
	if r.login.user == "" && isOn(t, "use_netrc") {
		r.login = netrcLogin(t, r.at.Hostname())
	}
	if r.login.user != "" && r.login.atOnce {
		r.SetHeader("Authorization", r.login.basic())
	}
}

func (l login) basic() string {
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(l.user+":"+l.password))
}

// answer returns the Authorization that a challenge asks for, or "".
func (l login) answer(challenge, method string, at *url.URL) string {
	switch lower := strings.ToLower(challenge); {
	case l.user == "" || l.atOnce:
	case strings.HasPrefix(lower, "digest "):
		return l.digest(challengeFields(challenge), method, at.RequestURI(), rand.Text())
	case strings.Contains(lower, "basic"):
		return l.basic()
	}
	return ""
}

func challengeFields(challenge string) map[string]string {
	fields := map[string]string{}
	re, _ := pyre.Compile(`(\w+)=(?:"([^"]*)"|([^\s,]*))`, 0)
	matches, _ := re.FindAll(challenge, 0)
	for _, match := range matches {
		if name := strings.ToLower(match.Group(1)); fields[name] == "" {
			fields[name] = match.Group(2) + match.Group(3)
		}
	}
	return fields
}

// digest answers a challenge as RFC 7616 describes.
func (l login) digest(fields map[string]string, method, target, clientNonce string) string {
	algorithm := cmp.Or(fields["algorithm"], "MD5")
	newHash := digestHashes[strings.ToUpper(algorithm)]
	if newHash == nil {
		return ""
	}
	sum := func(parts ...string) string {
		h := newHash()
		h.Write([]byte(strings.Join(parts, ":")))
		return hex.EncodeToString(h.Sum(nil))
	}
	secret, request := sum(l.user, fields["realm"], l.password), sum(method, target)
	text := `Digest username="` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(l.user) + `", realm="` + fields["realm"] + `", nonce="` + fields["nonce"] + `", uri="` + target + `", algorithm=` + algorithm
	if fields["opaque"] != "" {
		text += `, opaque="` + fields["opaque"] + `"`
	}
	if fields["qop"] == "" {
		return text + `, response="` + sum(secret, fields["nonce"], request) + `"`
	}
	return text + `, qop=auth, nc=00000001, cnonce="` + clientNonce + `", response="` +
		sum(secret, fields["nonce"], "00000001", clientNonce, "auth", request) + `"`
}

// netrcLogin looks a host up in the target user's .netrc.
func netrcLogin(t *plugin.Task, host string) login {
	results, err := t.Do(protocol.Op{Op: protocol.OpEnv, Name: "NETRC"}, protocol.Op{Op: protocol.OpIdentity})
	if err != nil {
		return login{}
	}
	variables, _ := results[0].Value.(*value.Dict)
	path, _ := variables.At("NETRC").(string)
	text, _ := t.ReadFile(cmp.Or(path, results[1].Identity.Home+"/.netrc")) // most users have none
	user, password := netrc.Login(string(text), host)
	return login{user, password, true}
}
