package ip

import (
	"encoding/hex"
	"errors"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/wasible/wasible/plugins/filters/internal/define"
	"github.com/wasible/wasible/sdk/value"
)

func registerArithmetic() {
	define.Filter("ipmath", "value, amount", ipmath)
	define.Filter("ipsubnet", "value, query='', index=None", ipsubnet)
	define.Filter("nthhost", "value, query=''", nthhost)
	define.Filter("next_nth_usable", "value, offset", func(a *define.Args) (value.Value, error) { return nthUsable(a, integer(a, "offset")) })
	define.Filter("previous_nth_usable", "value, offset", func(a *define.Args) (value.Value, error) {
		return nthUsable(a, new(big.Int).Neg(integer(a, "offset")))
	})
	define.Filter("network_in_network", "value, test", func(a *define.Args) (value.Value, error) {
		return spanOf(a.Value("value"), false).holds(spanOf(a.Value("test"), false)), nil
	})
	define.Filter("network_in_usable", "value, test", func(a *define.Args) (value.Value, error) {
		return spanOf(a.Value("value"), true).holds(spanOf(a.Value("test"), false)), nil
	})
	define.Filter("reduce_on_network", "value, network", reduceOnNetwork)
	define.Filter("cidr_merge", "value, action='merge'", cidrMerge)
	define.Filter("ip4_hex", "arg, delimiter=''", ip4Hex)
	define.Filter("usable_range", "ip", usableRange)
}

func integer(a *define.Args, name string) *big.Int {
	n, ok := define.ToInteger(a.Value(name))
	if _, isFloat := a.Value(name).(float64); !ok || (isFloat && !value.Equal(n, a.Value(name))) {
		a.Fail(errors.New("argument '" + name + "' is of type " + define.Class(a.Value(name)) + " and we were unable to convert to int"))
		return new(big.Int)
	}
	return n
}

func ipmath(a *define.Args) (value.Value, error) {
	n, ok := parseNetwork(a.Text("value"))
	if !ok {
		return nil, errors.New("You must pass a valid IP address; " + a.Text("value") + " is invalid")
	}
	sum := new(big.Int).Add(n.ip, integer(a, "amount"))
	if sum.Sign() < 0 || sum.BitLen() > n.bits {
		return nil, errors.New("result outside valid IP address boundary!")
	}
	return n.at(sum).address(), nil
}

func ipsubnet(a *define.Args) (value.Value, error) {
	s, ok := parseSubject(a.Value("value"), 0)
	query := queryOf(a)
	switch {
	case !ok:
		return false, nil
	case query == "":
		return s.first().String(), nil
	case !isDigits(query):
		return subnetNumber(s.network, query)
	}
	prefix, _ := strconv.Atoi(query)
	index := new(big.Int)
	if a.Value("index") != nil {
		index = integer(a, "index")
	}
	switch {
	case prefix > s.bits:
		return false, nil
	case s.hostBits() == 0 && prefix == s.bits:
		return nil, errors.New("no network with a prefix of " + query + " lies around a single address")
	case s.hostBits() == 0:
		return supernet(s.network, prefix, index), nil
	case a.Value("index") == nil && prefix < s.prefix:
		return nil, errors.New("Requested subnet size of " + query + " is invalid")
	case a.Value("index") == nil:
		return new(big.Int).Rsh(s.size(), uint(s.bits-prefix)).String(), nil
	}
	found, ok := s.nth(new(big.Int).Lsh(index, uint(s.bits-prefix)))
	if !ok {
		return false, nil
	}
	return found.withPrefix(prefix).String(), nil
}

// supernet counts through the networks around an address, from the prefix given to the smallest.
func supernet(n network, prefix int, index *big.Int) value.Value {
	from := prefix
	if index.Sign() < 0 {
		from = n.bits
	}
	length := plus(index, from)
	if !between(length, big.NewInt(int64(prefix)), big.NewInt(int64(n.bits-1))) {
		return false
	}
	return n.withPrefix(int(length.Int64())).first().String()
}

// subnetNumber counts, from 1, the networks of n's size in the outer one up to n.
func subnetNumber(n network, outerText string) (value.Value, error) {
	outer, ok := parseSubject(outerText, 0)
	if !ok {
		return nil, errors.New("You must pass a valid subnet or IP address; " + outerText + " is invalid")
	}
	if !outer.contains(n) {
		return nil, errors.New(n.first().String() + " is not in the subnet " + outer.first().String())
	}
	offset := new(big.Int).Sub(n.ip, outer.first().ip)
	return plus(offset.Rsh(offset, uint(n.hostBits())), 1).String(), nil
}

func nthhost(a *define.Args) (value.Value, error) {
	s, ok := parseSubject(a.Value("value"), 0)
	index, isNumber := define.ToInteger(queryOf(a))
	if !ok || !isNumber {
		return false, nil
	}
	found, ok := s.nth(index)
	switch {
	case ok:
		return found.address(), nil
	case index.Sign() < 0:
		return nil, errors.New("index out range for address range size!")
	}
	return false, nil
}

func nthUsable(a *define.Args, offset *big.Int) (value.Value, error) {
	s, ok := parseSubject(a.Value("value"), 0)
	if !ok {
		return false, nil
	}
	return s.usableAt(offset), nil
}

// span is a range of addresses as numbers. The zero span is that of what is no address.
type span struct{ first, last *big.Int }

func spanOf(v value.Value, usable bool) span {
	s, ok := parseSubject(v, 0)
	switch {
	case !ok:
		return span{}
	case usable:
		first, last := s.usable()
		return span{first.ip, last.ip}
	case s.hostBits() == 1:
		return span{s.first().ip, s.first().ip} // Ansible ends a range at its broadcast address, and a /31 has none
	}
	return span{s.first().ip, s.last().ip}
}

func (s span) holds(inner span) bool {
	return s.first != nil && inner.first != nil && between(inner.first, s.first, s.last) && between(inner.last, s.first, s.last)
}

// listOf reads a list option, which may be text with commas.
func listOf(a *define.Args, name string) []value.Value {
	if text, ok := a.Value(name).(string); ok {
		return value.Strings(strings.Split(text, ",")).Items
	}
	return a.Items(name)
}

func reduceOnNetwork(a *define.Args) (value.Value, error) {
	outer := spanOf(a.Value("network"), false)
	return value.NewList(slices.DeleteFunc(slices.Clone(listOf(a, "value")), func(item value.Value) bool {
		return !outer.holds(spanOf(item, false))
	})...), nil
}

func ip4Hex(a *define.Args) (value.Value, error) {
	n, ok := parseAddress(a.Text("arg"))
	if !ok || n.bits != v4Bits {
		return nil, errors.New("You must pass a valid IP address; " + a.Text("arg") + " is invalid")
	}
	digits := hex.EncodeToString(n.bytes())
	return strings.Join([]string{digits[:2], digits[2:4], digits[4:6], digits[6:]}, a.Text("delimiter")), nil
}

const maxRangeBits = 20

func usableRange(a *define.Args) (value.Value, error) {
	const failure = "Error while using plugin 'usable_range': "
	n, ok := parseNetwork(a.Text("ip"))
	switch {
	case !ok:
		return nil, errors.New(failure + value.Repr(a.Value("ip")) + " does not appear to be an IPv4 or IPv6 network")
	case !n.isFirst():
		return nil, errors.New(failure + n.String() + " has host bits set")
	case n.hostBits() > maxRangeBits:
		return nil, errors.New(failure + n.String() + " has more than " + powerOfTwo(maxRangeBits).String() + " addresses")
	}
	addresses := make([]string, 1<<n.hostBits())
	for i := range addresses {
		addresses[i] = n.at(plus(n.ip, i)).address()
	}
	return value.NewDict("usable_ips", addresses, "number_of_ips", len(addresses)), nil
}
