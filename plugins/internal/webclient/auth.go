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

	"github.com/wasible/wasible/internal/pyre"
	"github.com/wasible/wasible/internal/shlex"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

var digestHashes = map[string]func() hash.Hash{"MD5": md5.New, "SHA": sha1.New, "SHA-256": sha256.New}

func basic(user, password string) string {
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(user+":"+password))
}

// answer sets the credentials that a challenge asks for, if it is one that it knows.
func (r *Request) answer(challenge string) bool {
	var credentials string
	switch lower := strings.ToLower(challenge); {
	case r.basicAtOnce:
	case strings.HasPrefix(lower, "digest "):
		if address, err := url.Parse(r.HTTP.URL); err == nil {
			credentials = r.digest(challengeFields(challenge), address.RequestURI(), rand.Text())
		}
	case strings.Contains(lower, "basic"):
		credentials = basic(r.user, r.password)
	}
	if credentials != "" {
		r.SetHeader("Authorization", credentials)
	}
	return credentials != ""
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
func (r *Request) digest(fields map[string]string, target, clientNonce string) string {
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
	secret, request := sum(r.user, fields["realm"], r.password), sum(r.HTTP.Method, target)
	text := `Digest username="` + r.user + `", realm="` + fields["realm"] + `", nonce="` + fields["nonce"] + `", uri="` + target + `", algorithm=` + algorithm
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
func netrcLogin(t *plugin.Task, host string) (user, password string) {
	results, err := t.Do(protocol.Op{Op: protocol.OpEnv, Name: "NETRC"}, protocol.Op{Op: protocol.OpIdentity})
	if err != nil {
		return "", ""
	}
	variables, _ := results[0].Value.(*value.Dict)
	path, _ := variables.At("NETRC").(string)
	text, _ := t.ReadFile(cmp.Or(path, results[1].Identity.Home+"/.netrc")) // most users have none
	return parseNetrc(string(text), host)
}

func parseNetrc(text, host string) (user, password string) {
	words, _ := shlex.SplitComments(text)
	logins, machine := map[string]map[string]string{}, ""
	for i := 0; i < len(words); i++ {
		key := words[i]
		if key == "default" {
			machine = ""
		} else if i++; i < len(words) && key == "machine" {
			machine = words[i]
		} else if i < len(words) {
			if logins[machine] == nil {
				logins[machine] = map[string]string{}
			}
			logins[machine][key] = words[i]
		}
	}
	login := logins[host]
	if login == nil {
		login = logins[""]
	}
	if login["password"] == "" {
		return "", ""
	}
	return cmp.Or(login["login"], login["user"]), login["password"]
}
