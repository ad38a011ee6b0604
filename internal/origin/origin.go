// Package origin holds the rule that credentials, cookies and tokens stay with
// the scheme, host and port that they are for.
package origin

import (
	"cmp"
	"net"
	"net/url"
	"slices"
	"strings"
)

var defaultPorts = map[string]string{"http": "80", "https": "443", "ftp": "21"}

// Address is a URL's host and port.
func Address(u *url.URL) string {
	return net.JoinHostPort(strings.ToLower(u.Hostname()), cmp.Or(u.Port(), defaultPorts[u.Scheme]))
}

// Of is a URL's origin, in one spelling.
func Of(u *url.URL) string { return u.Scheme + "://" + Address(u) }

// Same reports whether what is meant for one URL may be sent to the other.
func Same(a, b *url.URL) bool { return Of(a) == Of(b) }

// Servers name their own headers for tokens: Private-Token, X-Api-Key, X-JFrog-Art-Api, X-Vault-Token.
var secretWords = []string{"auth", "bearer", "cookie", "credential", "csrf", "jwt", "key", "pass", "pwd", "secret", "session", "signature", "token", "xsrf"}

// SecretHeader reports whether a request's header must stay with its origin.
func SecretHeader(name string) bool {
	name = strings.ToLower(name)
	return strings.HasSuffix(name, "-api") || slices.ContainsFunc(secretWords, func(word string) bool { return strings.Contains(name, word) })
}
