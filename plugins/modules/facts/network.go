package facts

import (
	"cmp"
	"net/netip"
	"path"
	"slices"
	"strings"

	"github.com/wasible/wasible/sdk/value"
)

// The route to these addresses is the default one. They are looked up in the host's table; nothing is sent.
const (
	outsideV4 = "8.8.8.8"
	outsideV6 = "2404:6800:400a:800::1012"
)

// networkFacts grows as the interfaces' addresses are read.
type networkFacts struct {
	interfaces           *value.Dict
	defaultV4, defaultV6 *value.Dict
	allV4, allV6         []string
}

func network(h *host, facts *value.Dict) {
	layout := sysfsLayout(h)
	h.Which("ethtool") // asked for now, so that the answer comes with the list of interfaces
	n := networkFacts{
		interfaces: value.NewDict(),
		defaultV4:  parseRoute(h.Tool("ip", "-4", "route", "get", outsideV4), outsideV4),
		defaultV6:  parseRoute(h.Tool("ip", "-6", "route", "get", outsideV6), outsideV6),
	}
	links := splitLinks(h.Tool("ip", "addr", "show"))
	described := map[string]*value.Dict{}
	for _, dir := range layout.interfaces {
		described[path.Base(dir)] = describeInterface(h, dir, layout)
	}
	if h.Which("ip") == "" {
		return
	}
	for _, link := range links {
		if nic := described[link.name]; nic != nil {
			n.interfaces.Set(link.name, nic)
			n.addAddresses(link, nic)
		}
	}
	var names []string
	for name, nic := range n.interfaces.All() {
		key := strings.ReplaceAll(value.Str(name), ":", "_")
		names = append(names, key)
		facts.Set(key, nic)
	}
	facts.Update(value.NewDict("interfaces", names, "default_ipv4", n.defaultV4, "default_ipv6", n.defaultV6,
		"all_ipv4_addresses", n.allV4, "all_ipv6_addresses", n.allV6))
	if h.wants("locally_reachable_ips") {
		facts.Set("locally_reachable_ips", value.NewDict(
			"ipv4", localRoutes(h.Tool("ip", "-4", "route", "show", "table", "local")),
			"ipv6", localRoutes(h.Tool("ip", "-6", "route", "show", "table", "local"))))
	}
}

func parseRoute(output, destination string) *value.Dict {
	route := value.NewDict()
	if words := strings.Fields(output); len(words) > 0 && words[0] == destination {
		setIf(route, "gateway", after(words, "via"))
		setIf(route, "interface", after(words, "dev"))
		setIf(route, "address", after(words, "src"))
	}
	return route
}

func localRoutes(table string) []string {
	var local []string
	for line := range strings.Lines(table) {
		if field(line, 0) == "local" && !slices.Contains(local, field(line, 1)) {
			local = append(local, field(line, 1))
		}
	}
	return local
}

// link is one interface in the output of ip addr, with the words of each address line.
type link struct {
	name      string
	addresses [][]string
}

func splitLinks(output string) []link {
	var links []link
	for line := range strings.Lines(output) {
		switch words := strings.Fields(line); {
		case len(words) < 2:
		case line[0] != ' ':
			name, _, _ := strings.Cut(strings.TrimSuffix(words[1], ":"), "@")
			links = append(links, link{name: name})
		case len(links) > 0 && (words[0] == "inet" || words[0] == "inet6"):
			last := &links[len(links)-1]
			last.addresses = append(last.addresses, words)
		}
	}
	return links
}

func (n *networkFacts) addAddresses(l link, nic *value.Dict) {
	// Secondary IPv4 addresses and temporary IPv6 ones come last.
	for _, late := range []bool{false, true} {
		for _, words := range l.addresses {
			switch {
			case late != (slices.Contains(words, "secondary") || slices.Contains(words, "temporary")):
			case words[0] == "inet":
				n.addV4(l.name, nic, words, late)
			default:
				n.addV6(nic, words)
			}
		}
	}
}

func (n *networkFacts) addV4(device string, nic *value.Dict, words []string, secondary bool) {
	address, length, hasLength := strings.Cut(words[1], "/")
	if !hasLength { // one end of a point-to-point link
		length = "32"
	}
	prefix, err := netip.ParsePrefix(address + "/" + length)
	if err != nil {
		return
	}
	mask := netip.PrefixFrom(netip.AddrFrom4([4]byte{255, 255, 255, 255}), prefix.Bits()).Masked().Addr()
	entry := value.NewDict("address", address, "broadcast", after(words, "brd"), "netmask", mask.String(),
		"network", prefix.Masked().Addr().String(), "prefix", length)
	label, owner := words[len(words)-1], nic
	if label != device {
		owner, _ = n.interfaces.At(label).(*value.Dict)
		if owner == nil {
			owner = value.NewDict()
			n.interfaces.Set(label, owner)
		}
	}
	if secondary || owner.Has("ipv4") {
		appendTo(owner, "ipv4_secondaries", entry)
	} else {
		owner.Set("ipv4", entry)
	}
	if secondary && label != device {
		appendTo(nic, "ipv4_secondaries", entry.Clone())
	}
	if n.defaultV4.At("address") == address {
		n.defaultV4.Update(entry)
		describeDefault(n.defaultV4, nic)
		n.defaultV4.Set("alias", label)
	}
	if !strings.HasPrefix(address, "127.") {
		n.allV4 = append(n.allV4, address)
	}
}

func (n *networkFacts) addV6(nic *value.Dict, words []string) {
	address, length, _ := strings.Cut(words[1], "/")
	_, peerLength, _ := strings.Cut(after(words, "peer"), "/")
	entry := value.NewDict("address", address, "prefix", cmp.Or(length, peerLength), "scope", after(words, "scope"))
	appendTo(nic, "ipv6", entry)
	if n.defaultV6.At("address") == address {
		n.defaultV6.Update(entry)
		describeDefault(n.defaultV6, nic)
	}
	if address != "::1" {
		n.allV6 = append(n.allV6, address)
	}
}

func describeDefault(route, nic *value.Dict) {
	route.Update(value.NewDict("macaddress", cmp.Or(nic.At("macaddress"), ""), "mtu", nic.At("mtu"), "type", cmp.Or(nic.At("type"), "unknown")))
}

func dns(h *host, facts *value.Dict) {
	resolver := value.NewDict()
	for line := range strings.Lines(h.File("/etc/resolv.conf")) {
		words := strings.Fields(line)
		if len(words) == 0 {
			continue
		}
		switch words[0] {
		case "nameserver":
			for _, server := range words[1:] {
				appendTo(resolver, "nameservers", server)
			}
		case "domain":
			setIf(resolver, "domain", field(line, 1))
		case "search", "sortlist":
			resolver.Set(words[0], words[1:])
		case "options":
			options := value.NewDict()
			for _, option := range words[1:] {
				if name, text, hasValue := strings.Cut(option, ":"); hasValue {
					options.Set(name, text)
				} else {
					options.Set(name, true)
				}
			}
			resolver.Set("options", options)
		}
	}
	facts.Set("dns", resolver)
}
