package webclient

import (
	"strings"
	"testing"

	"github.com/wasible/wasible/sdk/protocol"
)

// The example of RFC 2617, section 3.5.
func TestDigest(t *testing.T) {
	r := &Request{Op: protocol.Op{HTTP: &protocol.HTTPRequest{Method: "GET"}}, user: "Mufasa", password: "Circle Of Life"}
	fields := challengeFields(`Digest realm="testrealm@host.com", qop="auth,auth-int", nonce="dcd98b7102dd2f0e8b11d0f600bfb0c093"`)
	if got := r.digest(fields, "/dir/index.html", "0a4f113b"); !strings.Contains(got, `response="6629fae49393a05397450978507c4ef1"`) {
		t.Error(got)
	}
}

func TestNetrc(t *testing.T) {
	const text = "# mine\nmachine a login ann password 'one two'\nmachine b login bob\ndefault login guest password open\n"
	for host, want := range map[string]string{"a": "ann:one two", "b": ":", "c": "guest:open"} {
		if user, password := parseNetrc(text, host); user+":"+password != want {
			t.Errorf("%s: got %s:%s, want %s", host, user, password, want)
		}
	}
}
