package network

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/wasible/wasible/sdk/protocol"
)

// chooseProxy returns the one that the host's variables name for a request, or nil.
func chooseProxy(env map[string]string, r *protocol.HTTPRequest, u *url.URL) (*url.URL, error) {
	address := proxyVariable(env, u.Scheme)
	if address == "" || r.NoProxy || r.Socket != "" || bypasses(proxyVariable(env, "no"), u) {
		return nil, nil
	}
	scheme, rest, hasScheme := strings.Cut(address, "://")
	if !hasScheme {
		scheme, rest = "http", address
	}
	// A password need not be escaped.
	at := strings.LastIndexByte(rest, '@')
	proxy, err := url.Parse(scheme + "://" + rest[at+1:])
	if err != nil {
		return nil, fmt.Errorf("the target's %s_proxy is not a URL", u.Scheme)
	}
	if at > 0 {
		user, password, _ := strings.Cut(rest[:at], ":")
		proxy.User = url.UserPassword(unescaped(user), unescaped(password))
	}
	return proxy, nil
}

func unescaped(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

// proxyVariable takes a name in any case, as Python does. The one in lower case wins, even if it is empty.
func proxyVariable(env map[string]string, scheme string) (text string) {
	if text, set := env[scheme+"_proxy"]; set {
		return text
	}
	for _, name := range slices.Sorted(maps.Keys(env)) {
		if strings.EqualFold(name, scheme+"_proxy") {
			text = cmp.Or(text, env[name])
		}
	}
	return text
}

// bypasses reads no_proxy as Python does: names and their suffixes, but no networks.
func bypasses(noProxy string, u *url.URL) bool {
	for entry := range strings.SplitSeq(strings.ToLower(noProxy), ",") {
		entry = strings.TrimLeft(strings.TrimSpace(entry), ".")
		for _, host := range []string{u.Hostname(), u.Host} {
			if entry != "" && strings.HasSuffix("."+strings.ToLower(host), "."+entry) {
				return true
			}
		}
	}
	return noProxy == "*"
}
