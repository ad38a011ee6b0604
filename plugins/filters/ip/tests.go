package ip

import (
	"errors"
	"math/big"
	"strings"

	"github.com/wasible/wasible/plugins/filters/internal/define"
	"github.com/wasible/wasible/sdk/value"
)

const reserved = "240.0.0.0/4 ::/3 4000::/2 8000::/2 c000::/3 e000::/4 f000::/5 f800::/6 fe00::/9"

func registerTests() {
	networkTest("ip", func(network) bool { return true })
	networkTest("ipv4", func(n network) bool { return n.bits == v4Bits })
	networkTest("ipv6", func(n network) bool { return n.bits == v6Bits })
	addressTest("ip_address", func(network) bool { return true })
	addressTest("ipv4_address", func(n network) bool { return n.bits == v4Bits })
	addressTest("ipv6_address", func(n network) bool { return n.bits == v6Bits })
	addressTest("ipv6_ipv4_mapped", func(n network) bool { return n.within(mapped) })
	addressTest("ipv6_sixtofour", func(n network) bool { return n.within(sixToFour) })
	addressTest("ipv6_teredo", func(n network) bool { return n.within("2001::/32") })
	addressTest("loopback", func(n network) bool { return unmap(n).within(loopback) })
	addressTest("multicast", func(n network) bool { return unmap(n).within(multicast) })
	addressTest("reserved", func(n network) bool { return unmap(n).within(reserved) })
	addressTest("unspecified", func(n network) bool { return unmap(n).ip.Sign() == 0 })
	addressTest("private", func(n network) bool { return unmap(n).isPrivate() })
	addressTest("public", func(n network) bool { return unmap(n).isGlobal() })
	maskTest("ipv4_netmask", network.netmask)
	maskTest("ipv4_hostmask", network.hostmask)
	define.Test("in_network", "ip, network", func(a *define.Args) (value.Value, error) { return isSubnet(a.Value("ip"), a.Value("network")), nil })
	define.Test("subnet_of", "network_a, network_b", func(a *define.Args) (value.Value, error) {
		return isSubnet(a.Value("network_a"), a.Value("network_b")), nil
	})
	define.Test("supernet_of", "network_a, network_b", func(a *define.Args) (value.Value, error) {
		return isSubnet(a.Value("network_b"), a.Value("network_a")), nil
	})
	define.Test("in_any_network", "ip, networks", func(a *define.Args) (value.Value, error) { return countNetworks(a) > 0, nil })
	define.Test("in_one_network", "ip, networks", func(a *define.Args) (value.Value, error) { return countNetworks(a) == 1, nil })
	define.Test("mac", "mac", func(a *define.Args) (value.Value, error) {
		const form = `(?i)(?:[\da-f]{2}(?:[:-][\da-f]{2}){5}|[\da-f]{4}(?:\.[\da-f]{4}){2}|[\da-f]{12})$`
		return define.Groups(form, a.Text("mac")) != nil, nil
	})
}

// strictNetwork reads a network as Python's ipaddress does: without host bits,
// and with an IPv6 zone allowed.
func strictNetwork(v value.Value) (network, bool) {
	text := value.Str(v)
	if zoned := define.Groups(`(.*:.*)%[^%/]+(/.*)?$`, text); zoned != nil {
		text = zoned[1] + zoned[2]
	}
	n, ok := parseNetwork(text)
	return n, ok && n.isFirst() && !strings.Contains(text, " ")
}

func networkTest(name string, holds func(network) bool) {
	define.Test(name, "ip", func(a *define.Args) (value.Value, error) {
		n, ok := strictNetwork(a.Value("ip"))
		return ok && holds(n), nil
	})
}

func addressTest(name string, holds func(network) bool) {
	define.Test(name, "ip", func(a *define.Args) (value.Value, error) {
		n, ok := strictNetwork(a.Value("ip"))
		return ok && !strings.Contains(a.Text("ip"), "/") && holds(n), nil
	})
}

func maskTest(name string, mask func(network) network) {
	define.Test(name, "ip", func(a *define.Args) (value.Value, error) {
		n, ok := strictNetwork("10.0.0.0/" + a.Text("ip"))
		return ok && mask(n).address() == a.Text("ip"), nil
	})
}

func unmap(n network) network {
	if n.within(mapped) {
		return network{new(big.Int).SetBytes(n.bytes()[12:]), v4Bits, v4Bits}
	}
	return n
}

func isSubnet(inner, outer value.Value) bool {
	part, partOK := strictNetwork(inner)
	whole, wholeOK := strictNetwork(outer)
	return partOK && wholeOK && whole.contains(part)
}

func countNetworks(a *define.Args) (count int) {
	networks, ok := value.AsSlice(a.Value("networks"))
	if !ok {
		a.Fail(errors.New("The test '" + a.Name + "' requires a list of networks, not " + value.TypeName(a.Value("networks"))))
	}
	for _, outer := range networks {
		if isSubnet(a.Value("ip"), outer) {
			count++
		}
	}
	return count
}
