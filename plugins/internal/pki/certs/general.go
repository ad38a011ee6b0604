package certs

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/idna"

	"github.com/wasible/wasible/plugins/internal/pki/der"
)

// The kinds of general name in RFC 5280.
const (
	tagOther     = der.Nested + 0
	tagEmail     = der.Field + 1
	tagDNS       = der.Field + 2
	tagDirectory = der.Nested + 4
	tagURI       = der.Field + 6
	tagIP        = der.Field + 7
	tagRID       = der.Field + 8
)

// Encoding says how international domain names are shown.
type Encoding string

// The values of name_encoding.
const (
	AsStored Encoding = "ignore"
	IDNA     Encoding = "idna"
	Unicode  Encoding = "unicode"
)

// hosted has the kinds of name that hold a domain, with a pattern whose group is that domain.
var hosted = map[byte]struct {
	prefix string
	domain *regexp.Regexp
}{
	tagDNS:   {"DNS", regexp.MustCompile(`(.*)`)},
	tagEmail: {"email", regexp.MustCompile(`([^@]*)$`)},
	tagURI:   {"URI", regexp.MustCompile(`^[^/]*//(?:[^/?#]*@)?([^/?#:]*)`)},
}

// recode rewrites the labels of the domain within a name.
func (e Encoding) recode(tag byte, name string) (_ string, err error) {
	at := hosted[tag].domain.FindStringSubmatchIndex(name)
	if at == nil {
		return name, nil
	}
	labels := strings.Split(name[at[2]:at[3]], ".")
	for i, label := range labels {
		switch {
		case e == IDNA && utf8.RuneCountInString(label) != len(label):
			labels[i], err = idna.Lookup.ToASCII(label)
		case e == Unicode && strings.HasPrefix(label, "xn--"):
			labels[i], err = idna.Punycode.ToUnicode(label)
		}
		if err != nil {
			return "", err
		}
	}
	return name[:at[2]] + strings.Join(labels, ".") + name[at[3]:], nil
}

// encodeNames writes general names such as DNS:example.org. what says in an error what they are for.
func encodeNames(what string, names []string) (written [][]byte, err error) {
	for _, name := range names {
		kind, text, hasKind := strings.Cut(name, ":")
		if !hasKind {
			return nil, fmt.Errorf(`Cannot parse %s "%s" (forgot "DNS:" prefix?)`, what, name)
		}
		one, err := encodeName(kind, text)
		if err != nil {
			return nil, fmt.Errorf(`Cannot parse %s "%s": %w`, what, name, err)
		}
		written = append(written, one)
	}
	return written, nil
}

func encodeName(kind, text string) ([]byte, error) {
	for tag, known := range hosted {
		if known.prefix == kind {
			ascii, err := IDNA.recode(tag, text)
			if err == nil && !alphabet[der.IA5String].MatchString(ascii) {
				err = errors.New("only its domain may be other than ASCII")
			}
			return der.Make(tag, []byte(ascii)), err
		}
	}
	switch kind {
	case "IP":
		address, err := encodeAddress(text)
		return der.Make(tagIP, address), err
	case "RID":
		if !der.IsOID(text) {
			return nil, errors.New("it is no object identifier")
		}
		return der.Retag(tagRID, der.OID(text)), nil
	case "dirName":
		attributes, err := parseAttributes(text)
		if err != nil {
			return nil, err
		}
		slices.Reverse(attributes)
		name, err := NewName(attributes)
		return der.Make(tagDirectory, name.raw), err
	case "otherName":
		return encodeOther(text)
	}
	return nil, errors.New("it must start with DNS, IP, email, URI, RID, dirName or otherName")
}

// encodeAddress writes an address, or a network as its address and mask.
func encodeAddress(text string) ([]byte, error) {
	host, suffix, isNetwork := strings.Cut(text, "/")
	address, err := netip.ParseAddr(host)
	if err != nil {
		return nil, fmt.Errorf("'%s' does not appear to be an IPv4 or IPv6 address", text)
	}
	if !isNetwork {
		return address.AsSlice(), nil
	}
	bits, err := strconv.Atoi(suffix)
	if mask, notMask := netip.ParseAddr(suffix); notMask == nil {
		if ones, all := net.IPMask(mask.AsSlice()).Size(); all == address.BitLen() {
			bits, err = ones, nil
		}
	}
	network := netip.PrefixFrom(address, bits)
	switch {
	case err != nil || !network.IsValid():
		return nil, fmt.Errorf("'%s' does not appear to be an IPv4 or IPv6 network", text)
	case network.Masked() != network:
		return nil, fmt.Errorf("%s has host bits set", text)
	}
	return append(address.AsSlice(), net.CIDRMask(bits, address.BitLen())...), nil
}

func encodeOther(text string) ([]byte, error) {
	oid, written, _ := strings.Cut(text, ";")
	content, err := der.ParseHex(written)
	if kind, rest, _ := strings.Cut(written, ":"); kind == "UTF8" || kind == "UTF8String" {
		content, err = der.Make(der.UTF8String, []byte(rest)), nil
	}
	if _, malformed := der.Parse(content); err != nil || malformed != nil || !der.IsOID(oid) {
		return nil, errors.New("it must be of the form OID;UTF8:TEXT or OID;HEX, where HEX is a value in DER")
	}
	return der.Make(tagOther, der.OID(oid), der.Make(der.Nested, content)), nil
}

// show is the reverse of encodeNames.
func (e Encoding) show(names []der.Node) ([]string, error) {
	shown := make([]string, len(names))
	for i, name := range names {
		var err error
		if shown[i], err = e.showOne(name); err != nil {
			return nil, err
		}
	}
	return shown, nil
}

func (e Encoding) showOne(name der.Node) (string, error) {
	switch name.Tag {
	case tagDNS, tagEmail, tagURI:
		text, err := e.recode(name.Tag, string(name.Body))
		return hosted[name.Tag].prefix + ":" + text, err
	case tagIP:
		if address, ok := netip.AddrFromSlice(name.Body); ok {
			return "IP:" + address.String(), nil
		}
		half := len(name.Body) / 2
		if address, ok := netip.AddrFromSlice(name.Body[:half]); ok {
			ones, _ := net.IPMask(name.Body[half:]).Size()
			return "IP:" + netip.PrefixFrom(address, ones).String(), nil
		}
	case tagRID:
		return "RID:" + name.OID(), nil
	case tagDirectory:
		return "dirName:" + readName(name.At(0)).String(), nil
	case tagOther:
		return "otherName:" + name.At(0).OID() + ";" + der.Hex(name.At(1).Body), nil
	}
	return "", fmt.Errorf("Cannot decode name %s", der.Hex(name.Raw))
}
