package ip

import (
	"math/big"
	"net/netip"
	"strconv"
	"strings"
)

// network is an address together with the length of its network's prefix.
type network struct {
	ip     *big.Int
	bits   int // 32 or 128
	prefix int
}

const v4Bits, v6Bits = 32, 128

func plus(n *big.Int, offset int) *big.Int { return new(big.Int).Add(n, big.NewInt(int64(offset))) }

func powerOfTwo(exponent int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(exponent)) }

func between(n, low, high *big.Int) bool { return n.Cmp(low) >= 0 && n.Cmp(high) <= 0 }

func isDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

func parseAddress(text string) (network, bool) {
	address, err := netip.ParseAddr(text)
	return network{new(big.Int).SetBytes(address.AsSlice()), address.BitLen(), address.BitLen()}, err == nil && address.Zone() == ""
}

// parseNetwork reads an address, alone or with a prefix length, netmask or hostmask.
func parseNetwork(text string) (network, bool) {
	address, suffix, hasSuffix := strings.Cut(text, "/")
	n, ok := parseAddress(address)
	if !ok || !hasSuffix {
		return n, ok
	}
	if prefix, err := strconv.Atoi(strings.TrimSpace(suffix)); err == nil {
		return n.withPrefix(prefix), prefix >= 0 && prefix <= n.bits
	}
	mask, ok := parseAddress(suffix)
	switch {
	case !ok || mask.bits != n.bits:
	case mask.isNetmask():
		return n.withPrefix(n.bits - mask.inverse().ip.BitLen()), true
	case mask.isHostmask():
		return n.withPrefix(n.bits - mask.ip.BitLen()), true
	}
	return n, false
}

// parseNumbered reads an address that is written as one number, perhaps with a
// prefix length. It is IPv4 if it fits, unless version is 6.
func parseNumbered(text string, version int) (network, bool) {
	number, suffix, hasSuffix := strings.Cut(text, "/")
	if !isDigits(number) || (hasSuffix && !isDigits(suffix)) {
		return network{}, false
	}
	ip, _ := new(big.Int).SetString(number, 10)
	prefix, _ := strconv.Atoi(suffix)
	n := network{ip, v4Bits, prefix}
	if ip.BitLen() > v4Bits || prefix > v4Bits || (version == 6 && !hasSuffix) {
		n.bits = v6Bits
	}
	if !hasSuffix {
		n.prefix = n.bits
	}
	return n, ip.BitLen() <= n.bits && n.prefix <= n.bits
}

func mustParse(text string) network {
	n, ok := parseNetwork(text)
	if !ok {
		panic("not a network: " + text)
	}
	return n
}

func (n network) version() int {
	if n.bits == v4Bits {
		return 4
	}
	return 6
}

func (n network) at(ip *big.Int) network        { return network{ip, n.bits, n.prefix} }
func (n network) withPrefix(prefix int) network { return network{n.ip, n.bits, prefix} }
func (n network) host() network                 { return n.withPrefix(n.bits) }
func (n network) hostBits() int                 { return n.bits - n.prefix }
func (n network) size() *big.Int                { return powerOfTwo(n.hostBits()) }
func (n network) hostmask() network             { return n.at(plus(n.size(), -1)) }
func (n network) netmask() network              { return n.hostmask().inverse() }
func (n network) first() network                { return n.at(new(big.Int).AndNot(n.ip, n.hostmask().ip)) }
func (n network) last() network                 { return n.at(new(big.Int).Or(n.ip, n.hostmask().ip)) }
func (n network) isFirst() bool                 { return n.ip.Cmp(n.first().ip) == 0 }
func (n network) isLast() bool                  { return n.ip.Cmp(n.last().ip) == 0 }
func (n network) isHostmask() bool              { return new(big.Int).And(n.ip, plus(n.ip, 1)).Sign() == 0 }
func (n network) isNetmask() bool               { return n.inverse().isHostmask() }
func (n network) inverse() network              { return n.at(new(big.Int).Xor(n.ip, plus(powerOfTwo(n.bits), -1))) }

func (n network) contains(other network) bool {
	return n.bits == other.bits && n.prefix <= other.prefix && between(other.ip, n.first().ip, n.last().ip)
}

// within reports whether n lies in one of the networks, which spaces separate.
func (n network) within(networks string) bool {
	for text := range strings.FieldsSeq(networks) {
		if mustParse(text).contains(n) {
			return true
		}
	}
	return false
}

// usable is the range of the addresses that hosts can have.
func (n network) usable() (first, last network) {
	if n.hostBits() <= 1 {
		return n.first(), n.last()
	}
	return n.at(plus(n.first().ip, 1)), n.at(plus(n.last().ip, -1))
}

// nth counts addresses from the start of the network, or from its end if negative.
func (n network) nth(index *big.Int) (network, bool) {
	from := n.first().ip
	if index.Sign() < 0 {
		from = plus(n.last().ip, 1)
	}
	found := n.at(new(big.Int).Add(from, index))
	return found, n.contains(found)
}

func (n network) bytes() []byte { return n.ip.FillBytes(make([]byte, n.bits/8)) }

// address is the address alone, as the C library writes it.
func (n network) address() string {
	if size := n.ip.BitLen(); n.bits == v6Bits && size > 16 && size <= v4Bits {
		return "::" + network{n.ip, v4Bits, v4Bits}.address()
	}
	address, _ := netip.AddrFromSlice(n.bytes())
	return address.String()
}

func (n network) String() string { return n.address() + "/" + strconv.Itoa(n.prefix) }
