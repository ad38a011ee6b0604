package sshconfig

import (
	"context"
	"encoding/binary"
	"fmt"
	"net"
	"net/netip"
	"regexp"
	"strconv"
	"strings"
)

// nameService is the part of net.Resolver that canonicalizing needs.
type nameService interface {
	LookupIP(ctx context.Context, network, host string) ([]net.IP, error)
	LookupCNAME(ctx context.Context, host string) (string, error)
}

// canonicalize returns the name by which the host is known from here on. If that was found
// in DNS, anchored is the name that was found, which no search list can lead elsewhere.
func (h *reading) canonicalize(ctx context.Context, name string) (canonical, anchored string, err error) {
	if address, ok := parseAddress(name); ok {
		otherFamily := h.network() == "tcp4" && address.Is6() || h.network() == "tcp6" && address.Is4()
		if otherFamily || strings.EqualFold(address.String(), name) {
			return name, "", nil
		}
		return address.String(), "", nil
	}
	if strings.ContainsAny(name, "%:") || strings.Trim(name, "0123456789.") == "" {
		return name, "", nil
	}
	name = strings.ToLower(name)
	direct := h.unlessNone("proxycommand") == "" && h.unlessNone("proxyjump") == ""
	if mode := h.get("canonicalizehostname"); mode != "always" && (mode != "yes" || !direct) {
		return name, "", nil
	}
	candidates := []string{name}
	if !strings.HasSuffix(name, ".") {
		if strings.Count(name, ".") > h.number("canonicalizemaxdots", 1) {
			return h.followCNAME(ctx, name, name), "", nil
		}
		candidates = nil
		for _, domain := range h.list("canonicaldomains") {
			candidates = append(candidates, name+"."+strings.ToLower(strings.TrimSuffix(domain, "."))+".")
		}
	}
	for _, candidate := range candidates {
		if _, err := h.resolver.dns.LookupIP(ctx, strings.Replace(h.network(), "tcp", "ip", 1), candidate); err == nil {
			return h.followCNAME(ctx, strings.TrimSuffix(candidate, "."), candidate), candidate, nil
		}
	}
	if !h.on("canonicalizefallbacklocal", true) {
		return "", "", fmt.Errorf("could not resolve hostname %s in any of CanonicalDomains", name)
	}
	return h.followCNAME(ctx, name, name), "", ctx.Err()
}

// followCNAME returns the name that query is an alias of, if a rule permits that, or else name.
func (h *reading) followCNAME(ctx context.Context, name, query string) string {
	rules := h.list("canonicalizepermittedcnames")
	if len(rules) == 0 {
		return name
	}
	target, err := h.resolver.dns.LookupCNAME(ctx, query)
	if err != nil {
		return name
	}
	target = strings.ToLower(strings.TrimSuffix(target, "."))
	for _, rule := range rules {
		from, to, _ := strings.Cut(rule, ":")
		if rule == "*" || MatchHosts(from, name) && MatchHosts(to, target) {
			return target
		}
	}
	return name
}

var numbersAndDots = regexp.MustCompile(`^(\d+|0[xX][[:xdigit:]]+)(\.(\d+|0[xX][[:xdigit:]]+)){0,3}$`)

// parseAddress also takes the forms of inet_aton(3), as ssh does: 10.1 is 10.0.0.1, and 010 is 8.
func parseAddress(text string) (netip.Addr, bool) {
	if !numbersAndDots.MatchString(text) {
		address, err := netip.ParseAddr(text)
		return address, err == nil
	}
	var sum uint32
	parts := strings.Split(text, ".")
	for i, part := range parts {
		bits, shift := 8, 24-8*i
		if i == len(parts)-1 {
			bits, shift = 32-8*i, 0
		}
		n, err := strconv.ParseUint(part, 0, bits)
		if err != nil {
			return netip.Addr{}, false
		}
		sum |= uint32(n) << shift
	}
	return netip.AddrFromSlice(binary.BigEndian.AppendUint32(nil, sum))
}
