package main

import (
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

func kollaAddress(c *plugin.Call) (value.Value, error) {
	args, err := c.Bind(plugin.Param{Name: "network_name", Required: true}, plugin.Param{Name: "hostname"})
	if err == nil && args[1] == nil {
		args[1], err = c.Var("inventory_hostname")
	}
	if err != nil {
		return nil, err
	}
	network, host := text(args[0]), text(args[1])
	vars, err := hostVars(c, host, network+"_interface", network+"_address_family", "ansible_facts")
	if err != nil {
		return nil, err
	}
	device, family := text(vars[0]), strings.ToLower(text(vars[1]))
	facts := at(vars[2], strings.ReplaceAll(device, "-", "_"))
	switch {
	case vars[0] == nil:
		return nil, fmt.Errorf("Interface name undefined for network '%s' (set '%[1]s_interface')", network)
	case vars[1] == nil:
		return nil, fmt.Errorf("Address family undefined for network '%s' (set '%[1]s_address_family')", network)
	case family != "ipv4" && family != "ipv6":
		return nil, fmt.Errorf("Unknown address family '%s' for network '%s'", family, network)
	case facts == nil:
		return nil, fmt.Errorf("Interface '%s' not present on host '%s'", device, host)
	case at(facts, family) == nil:
		return nil, fmt.Errorf("Address family '%s' undefined on interface '%s' for host: '%s'", family, device, host)
	}
	address := at(facts, "ipv4", "address")
	if family == "ipv6" {
		if address, err = ownIPv6(c, host, items(at(facts, "ipv6"))); err != nil {
			return nil, err
		}
	}
	if address == nil {
		return nil, fmt.Errorf("%s address missing on interface '%s' for host '%s'", family, device, host)
	}
	return address, nil
}

// ownIPv6 returns the first global address that is not one of haproxy's floating ones.
func ownIPv6(c *plugin.Call, host string, addresses []value.Value) (value.Value, error) {
	vars, err := hostVars(c, host, "enable_haproxy", "kolla_internal_vip_address", "kolla_external_vip_address")
	if err != nil {
		return nil, err
	}
	if vars[0] == nil {
		return nil, fmt.Errorf("'enable_haproxy' variable is unavailable")
	}
	for _, entry := range addresses {
		address := text(at(entry, "address"))
		floats := isTrue(vars[0]) && (address == text(vars[1]) || address == text(vars[2]))
		if at(entry, "scope") == "global" && !floats {
			return address, nil
		}
	}
	return nil, nil
}

// hostVars reads a host's variables in one call. One that is not set is nil.
func hostVars(c *plugin.Call, host string, names ...string) ([]value.Value, error) {
	ops := make([]protocol.Op, len(names))
	for i, name := range names {
		ops[i] = protocol.Op{Op: protocol.OpVar, Name: name, Host: host}
	}
	results, _ := c.Do(ops...)
	vars := make([]value.Value, len(names))
	for i, result := range results {
		if result.Error != nil && result.Error.Code != protocol.NotFound {
			return nil, result.Error
		}
		vars[i] = result.Value
	}
	return vars, nil
}

func putAddressInContext(c *plugin.Call) (value.Value, error) {
	args, err := bind(c, "address", "context")
	if err != nil {
		return nil, err
	}
	address, context := text(args[0]), text(args[1])
	switch {
	case !slices.Contains([]string{"url", "memcache", "rabbitmq"}, context):
		return nil, fmt.Errorf("Unknown context '%s'", context)
	case context == "rabbitmq":
		return erlangAddress(address)
	case !strings.Contains(address, ":"):
		return address, nil
	case context == "memcache":
		return "inet6:[" + address + "]", nil
	}
	return "[" + address + "]", nil
}

// erlangAddress writes the inside of the tuple that stands for an address in Erlang.
func erlangAddress(address string) (value.Value, error) {
	ip, err := netip.ParseAddr(address)
	if err != nil {
		return nil, fmt.Errorf("'%s' does not appear to be an IPv4 or IPv6 address", address)
	}
	if ip.Is4() {
		return strings.ReplaceAll(address, ".", ","), nil
	}
	var groups []string
	for pair := range slices.Chunk(ip.AsSlice(), 2) {
		groups = append(groups, "16#"+strconv.FormatUint(uint64(pair[0])<<8|uint64(pair[1]), 16))
	}
	return strings.Join(groups, ","), nil
}
