package grant

import (
	"cmp"
	"net"
	"net/url"
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/fence"
)

// addressOf returns a URL's host and port, or its socket. A plain URL is one
// that no HTTP client could read in another way.
func addressOf(text string) (address string, plain bool) {
	u, err := url.Parse(text)
	if err != nil {
		return "", false
	}
	if u.Scheme == "unix" {
		return u.Path, false
	}
	port := map[string]string{"http": "80", "https": "443"}[u.Scheme]
	address = net.JoinHostPort(strings.ToLower(u.Hostname()), cmp.Or(u.Port(), port))
	return address, port != "" && u.User == nil && isPlainAddress(address) && !strings.ContainsAny(text, "\\ ")
}

func isPlainAddress(address string) bool {
	host, port, err := net.SplitHostPort(address)
	return err == nil && host != "" && host[0] != '-' && strings.Trim(port, digits) == "" &&
		(strings.Trim(host, letters+digits+".-_") == "" || net.ParseIP(host) != nil)
}

func (r *Review) connect(address string, readOnly bool) {
	p := r.policy
	patterns := p.Needs.Connect
	if r.controller {
		patterns = p.Needs.Controller.Connect
	}
	r.require(slices.ContainsFunc(patterns, func(pattern string) bool {
		return slices.ContainsFunc(bind(pattern, p.Given), func(bound string) bool { return p.matchAddress(bound, address) })
	}), "connect", address)
	if p.Check && !p.Trust.IsBelieved() && !readOnly {
		r.refuse(p.heldBack(", in which it can open no socket, and of HTTP send only a GET or HEAD with no body and nothing that names another method"))
	}
}

func (p *Policy) matchAddress(bound, address string) bool {
	if strings.Contains(bound, "://") {
		bound, _ = addressOf(bound)
	}
	switch {
	case !p.Trust.MayEvadeGrant() && !strings.HasPrefix(bound, "/") && fence.Match(bound, address):
		return true
	case strings.HasPrefix(address, "/"):
		return strings.HasPrefix(bound, "/") && fence.NewScope(bound).Covers(fence.StepsOf(address), false)
	}
	return isPlainAddress(address) && fence.Match(strings.ToLower(bound), strings.ToLower(address))
}
