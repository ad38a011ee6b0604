package network

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"

	"github.com/wasible/wasible/sdk/protocol"
)

// chooseProxy returns the one that the host's variables name for a request, or nil.
func chooseProxy(env map[string]string, r *protocol.HTTPRequest, u *url.URL) (*url.URL, error) {
	getenv := func(name string) string { return cmp.Or(env[strings.ToLower(name)], env[name]) }
	address := getenv(strings.ToUpper(u.Scheme) + "_PROXY")
	if address == "" || r.NoProxy || r.Socket != "" || bypasses(getenv("NO_PROXY"), u) {
		return nil, nil
	}
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	proxy, err := url.Parse(address)
	if err != nil {
		return nil, fmt.Errorf("the target's %s_proxy is not a URL", u.Scheme)
	}
	return proxy, nil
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
