package certs

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/wasible/wasible/plugins/internal/pki/der"
	"github.com/wasible/wasible/sdk/value"
)

// Attribute is one part of a name. Its Type is an identifier, or in a Draft a name for one.
type Attribute struct{ Type, Value string }

// Name is a distinguished name.
type Name struct {
	Attributes []Attribute
	raw        []byte
}

// stringTypes has the attributes that RFC 5280 does not write in UTF-8.
var stringTypes = map[string]byte{
	"C": der.PrintableString, "jurisdictionC": der.PrintableString, "serialNumber": der.PrintableString, "dnQualifier": der.PrintableString,
	"emailAddress": der.IA5String, "DC": der.IA5String,
}

var (
	lengths  = map[string][2]int{"C": {2, 2}, "jurisdictionC": {2, 2}, "CN": {1, 64}}
	alphabet = map[byte]*regexp.Regexp{
		der.PrintableString: regexp.MustCompile(`^[A-Za-z0-9 '()+,./:=?-]*$`), der.IA5String: regexp.MustCompile(`^[[:ascii:]]*$`),
	}
)

func (a Attribute) encode() ([]byte, error) {
	oid, err := oidOf(a.Type)
	if err != nil {
		return nil, err
	}
	tag := cmp.Or(stringTypes[ShortName(oid)], der.UTF8String)
	if limits, limited := lengths[ShortName(oid)]; limited && (len(a.Value) < limits[0] || len(a.Value) > limits[1]) {
		return nil, fmt.Errorf("Attribute's length must be >= %d and <= %d, but it was %d", limits[0], limits[1], len(a.Value))
	}
	if allowed := alphabet[tag]; allowed != nil && !allowed.MatchString(a.Value) {
		return nil, fmt.Errorf("%q has a character that %s cannot hold", a.Value, a.Type)
	}
	return der.Seq(der.OID(oid), der.Make(tag, []byte(a.Value))), nil
}

// NewName makes a name with one attribute at each level.
func NewName(attributes []Attribute) (Name, error) {
	levels := make([][]byte, len(attributes))
	for i, attribute := range attributes {
		written, err := attribute.encode()
		if err != nil {
			return Name{}, err
		}
		levels[i] = der.SetOf(written)
	}
	node, err := der.Parse(der.Seq(levels...))
	return readName(node), err
}

func readName(node der.Node) Name {
	name := Name{raw: node.Raw}
	for _, level := range node.Items {
		for _, pair := range level.Items {
			name.Attributes = append(name.Attributes, Attribute{pair.At(0).OID(), pair.At(1).Text()})
		}
	}
	return name
}

// Equal ignores how the strings are encoded.
func (n Name) Equal(other Name) bool { return slices.Equal(n.Attributes, other.Attributes) }

// Serves is Equal, or if the name is not ordered, ignores the order of the attributes as well.
func (n Name) Serves(wanted Name, ordered bool) bool {
	return n.Equal(wanted) || !ordered && sameSet(n.Attributes, wanted.Attributes)
}

func sameSet[T comparable](a, b []T) bool {
	within := func(a, b []T) bool {
		return !slices.ContainsFunc(a, func(item T) bool { return !slices.Contains(b, item) })
	}
	return within(a, b) && within(b, a)
}

// Dict has the last value of each attribute, under LongName or ShortName.
func (n Name) Dict(nameOf func(oid string) string) *value.Dict {
	dict := value.NewDict()
	for _, attribute := range n.Attributes {
		dict.Set(nameOf(attribute.Type), attribute.Value)
	}
	return dict
}

// Pairs lists attributes as pairs of name and value.
func Pairs(attributes []Attribute, nameOf func(string) string) *value.List {
	pairs := value.NewList()
	for _, attribute := range attributes {
		pairs.Items = append(pairs.Items, value.NewList(nameOf(attribute.Type), attribute.Value))
	}
	return pairs
}

var (
	special = regexp.MustCompile(`["+,;<>\\]|^[ #]| $`)
	escape  = regexp.MustCompile(`\\([0-9a-fA-F]{2}|.)`)
)

// String writes the name as RFC 4514 does, with the last level first.
func (n Name) String() string {
	var parts []string
	for _, attribute := range slices.Backward(n.Attributes) {
		parts = append(parts, ShortName(attribute.Type)+"="+special.ReplaceAllString(attribute.Value, `\$0`))
	}
	return strings.Join(parts, ",")
}

// parseAttributes reads a name in the order written: as in RFC 4514, or with a slash before each part.
func parseAttributes(text string) (attributes []Attribute, err error) {
	text, separator := strings.TrimSpace(text), ","
	if rest, slashed := strings.CutPrefix(text, "/"); slashed {
		text, separator = rest, "/"
	}
	for _, part := range regexp.MustCompile(`(?:\\.|[^`+separator+`])+`).FindAllString(text, -1) {
		name, written, isPair := strings.Cut(part, "=")
		if !isPair {
			return nil, fmt.Errorf("%q is not of the form NAME=VALUE", part)
		}
		written = strings.TrimLeft(written, " ")
		plain := escape.ReplaceAllStringFunc(written, func(escaped string) string {
			if code, err := hex.DecodeString(escaped[1:]); err == nil {
				return string(code)
			}
			return escaped[1:]
		})
		if digits, isHex := strings.CutPrefix(written, "#"); isHex {
			code, err := hex.DecodeString(digits)
			if plain = string(code); err != nil {
				return nil, fmt.Errorf("%q is not hexadecimal", written)
			}
		}
		attributes = append(attributes, Attribute{strings.TrimSpace(name), plain})
	}
	return attributes, nil
}
