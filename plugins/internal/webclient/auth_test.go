package webclient

import (
	"strings"
	"testing"
)

// The example of RFC 2617, section 3.5.
func TestDigest(t *testing.T) {
	l := login{user: "Mufasa", password: "Circle Of Life"}
	fields := challengeFields(`Digest realm="testrealm@host.com", qop="auth,auth-int", nonce="dcd98b7102dd2f0e8b11d0f600bfb0c093"`)
	if got := l.digest(fields, "GET", "/dir/index.html", "0a4f113b"); !strings.Contains(got, `response="6629fae49393a05397450978507c4ef1"`) {
		t.Error(got)
	}
}
