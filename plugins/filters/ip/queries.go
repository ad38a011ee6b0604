package ip

import (
	"encoding/hex"
	"errors"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/wasible/wasible/sdk/value"
)

// IANA's special-purpose ranges.
const (
	loopback  = "127.0.0.0/8 ::1"
	multicast = "224.0.0.0/4 ff00::/8"
	linkLocal = "169.254.0.0/16 fe80::/10"
	mapped    = "::ffff:0:0/96"
	sixToFour = "2002::/16"
	shared    = "100.64.0.0/10"
	private   = "0.0.0.0/8 10.0.0.0/8 172.16.0.0/12 192.0.0.0/24 192.0.2.0/24 192.168.0.0/16 198.18.0.0/15 " +
		"198.51.100.0/24 203.0.113.0/24 240.0.0.0/4 :: 64:ff9b:1::/48 100::/64 2001::/23 2001:db8::/32 fc00::/7 " +
		loopback + " " + linkLocal + " " + mapped + " " + sixToFour
	notPrivate = "192.0.0.9 192.0.0.10 2001:1::1 2001:1::2 2001:3::/32 2001:4:112::/48 2001:20::/28 2001:30::/28"
)

func (n network) isPrivate() bool { return n.within(private) && !n.within(notPrivate) }

func (n network) isGlobal() bool { return !n.isPrivate() && !n.within(shared) }

func (n network) isPublic() bool {
	return n.isGlobal() && !n.within(multicast) && !n.isNetmask() && !n.isHostmask()
}

func (s subject) query(name string) (value.Value, error) {
	for _, family := range []func(string) (value.Value, bool){s.hostQuery, s.networkQuery, s.kindQuery, s.convertQuery} {
		if answer, known := family(name); known {
			return answer, nil
		}
	}
	switch name {
	case "first_usable", "last_usable", "next_usable", "previous_usable", "range_usable", "peer":
		if !s.hasPrefix {
			return nil, errors.New("Not a network address")
		}
		if name == "peer" {
			return s.peer()
		}
		return s.usableQuery(name), nil
	}
	return nil, errors.New("ipaddr: unknown filter type: " + name)
}

func (s subject) hostQuery(name string) (value.Value, bool) {
	isHost := s.hostBits() <= 1 || !s.isFirst()
	switch name {
	case "":
		return s.plain(), true
	case "address", "ip":
		return onlyIf(isHost || s.bits == v6Bits, s.address()), true
	case "address/prefix", "host/prefix", "hostnet", "gateway", "gw", "router":
		return orFalse(s.hostBits() <= 1 || (!s.isFirst() && !s.isLast()), s.String()), true
	case "host":
		return onlyIf(isHost, s.String()), true
	case "ip/prefix":
		return onlyIf(isHost && s.hostBits() > 0, s.String()), true
	case "ip_netmask":
		return onlyIf(isHost && s.hostBits() > 0, s.address()+" "+s.netmask().address()), true
	case "cidr":
		return s.String(), true
	}
	return nil, false
}

func (s subject) networkQuery(name string) (value.Value, bool) {
	switch name {
	case "net":
		return onlyIf(s.hostBits() > 0 && s.isFirst(), s.String()), true
	case "network", "network_id":
		return s.first().address(), true
	case "subnet", "network/prefix":
		return s.first().String(), true
	case "network_netmask":
		return s.first().address() + " " + s.netmask().address(), true
	case "network_wildcard":
		return s.first().address() + " " + s.hostmask().address(), true
	case "broadcast":
		return onlyIf(s.hostBits() > 1, s.last().address()), true
	case "netmask":
		return s.netmask().address(), true
	case "hostmask", "wildcard":
		return s.hostmask().address(), true
	case "prefix":
		return int64(s.prefix), true
	case "size":
		return value.Integer(s.size()), true
	case "size_usable":
		if s.hostBits() <= 1 {
			return int64(2 * s.hostBits()), true
		}
		return value.Integer(plus(s.size(), -2)), true
	}
	return nil, false
}

func (s subject) kindQuery(name string) (value.Value, bool) {
	switch name {
	case "bool":
		return true, true
	case "version":
		return int64(s.version()), true
	case "type":
		if s.hostBits() > 0 && s.isFirst() {
			return "network", true
		}
		return "address", true
	case "link-local":
		return onlyIf(s.host().within(linkLocal), s.text), true
	case "lo", "loopback":
		return onlyIf(s.host().within(loopback), s.text), true
	case "multicast":
		return onlyIf(s.within(multicast), s.text), true
	case "unicast":
		return onlyIf(!s.within(multicast), s.text), true
	case "private":
		return onlyIf(!s.host().isGlobal(), s.text), true
	case "public":
		return onlyIf(s.host().isPublic(), s.text), true
	}
	return nil, false
}

func (s subject) convertQuery(name string) (value.Value, bool) {
	switch name {
	case "int":
		if s.hasPrefix {
			return s.ip.String() + "/" + strconv.Itoa(s.prefix), true
		}
		return value.Integer(s.ip), true
	case "ipv4", "v4":
		if s.bits == v4Bits {
			return s.text, true
		}
		low := network{new(big.Int).SetBytes(s.bytes()[12:]), v4Bits, v4Bits - s.hostBits()}
		return orFalse(s.within(mapped+" ::/96"), low.String()), true
	case "ipv6", "v6":
		if s.bits == v6Bits {
			return s.text, true
		}
		return network{new(big.Int).Or(mustParse(mapped).ip, s.ip), v6Bits, v6Bits - s.hostBits()}.String(), true
	case "6to4":
		return s.sixToFour(), true
	case "revdns":
		return s.reverseName(), true
	case "wrap":
		return s.wrapped(), true
	}
	return nil, false
}

func (s subject) sixToFour() value.Value {
	if s.bits == v6Bits {
		return orFalse(s.host().within(sixToFour) && (s.hostBits() == 0 || !s.isFirst()), s.text)
	}
	if s.hostBits() > 0 && s.isFirst() {
		return false
	}
	digits := hex.EncodeToString(s.bytes())
	return orFalse(s.host().isPublic() || !s.host().isGlobal(), "2002:"+digits[:4]+":"+digits[4:]+"::1/48")
}

func (s subject) reverseName() string {
	labels, zone := strings.Split(s.address(), "."), ".in-addr.arpa."
	if s.bits == v6Bits {
		labels, zone = strings.Split(hex.EncodeToString(s.bytes()), ""), ".ip6.arpa."
	}
	slices.Reverse(labels)
	return strings.Join(labels, ".") + zone
}

func (s subject) usableQuery(name string) value.Value {
	first, last := s.usable()
	switch {
	case s.hostBits() == 0:
		return nil
	case name == "first_usable":
		return first.address()
	case name == "last_usable":
		return last.address()
	case name == "range_usable":
		return first.address() + "-" + last.address()
	case name == "next_usable":
		return s.usableAt(big.NewInt(1))
	}
	return s.usableAt(big.NewInt(-1))
}

// usableAt is the address at an offset from n, or None if no host can have it.
func (n network) usableAt(offset *big.Int) value.Value {
	first, last := n.usable()
	if ip := new(big.Int).Add(n.ip, offset); n.hostBits() > 0 && between(ip, first.ip, last.ip) {
		return n.at(ip).address()
	}
	return nil
}

func (n network) peer() (value.Value, error) {
	switch {
	case n.hostBits() != 1 && n.hostBits() != 2:
		return nil, errors.New("Not a point-to-point network")
	case n.hostBits() == 2 && n.isFirst():
		return nil, errors.New("Network address of /30 has no peer")
	case n.hostBits() == 2 && n.isLast():
		return nil, errors.New("Broadcast address of /30 has no peer")
	}
	return n.at(new(big.Int).Xor(n.ip, n.hostmask().ip)).address(), nil
}
