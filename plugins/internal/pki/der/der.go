// Package der reads and writes ASN.1 values as plain trees. Unlike structs for encoding/asn1,
// a tree keeps every byte and takes any object identifier, so that nothing is lost in a copy.
package der

import (
	"bytes"
	"crypto/x509"
	"encoding/asn1"
	"errors"
	"math/big"
	"slices"

	"golang.org/x/crypto/cryptobyte"
	cryptoasn1 "golang.org/x/crypto/cryptobyte/asn1"
)

// Tags. A field's number is added to Field, or to Nested if it holds other values.
const (
	Boolean         = 0x01
	Integer         = 0x02
	BitString       = 0x03
	OctetString     = 0x04
	Null            = 0x05
	ObjectID        = 0x06
	Enumerated      = 0x0a
	UTF8String      = 0x0c
	PrintableString = 0x13
	IA5String       = 0x16
	GeneralizedTime = 0x18
	UniversalString = 0x1c
	BMPString       = 0x1e
	Sequence        = 0x30
	Set             = 0x31
	Field           = 0x80
	Nested          = 0xa0
)

const constructed, maxDepth = 0x20, 32

// ErrMalformed is the error for data that does not have the expected structure.
var ErrMalformed = errors.New("the ASN.1 data is malformed")

// Node is one value. The zero Node stands for one that is absent.
type Node struct {
	Tag   byte
	Raw   []byte // with the tag and the length
	Body  []byte
	Items []Node
}

// Parse reads exactly one value.
func Parse(data []byte) (Node, error) {
	nodes, ok := parseAll(data, maxDepth)
	if !ok || len(nodes) != 1 {
		return Node{}, ErrMalformed
	}
	return nodes[0], nil
}

func parseAll(data cryptobyte.String, depth int) (nodes []Node, ok bool) {
	for !data.Empty() {
		var body cryptobyte.String
		var tag cryptoasn1.Tag
		start := data
		if depth == 0 || !data.ReadAnyASN1(&body, &tag) {
			return nil, false
		}
		node := Node{Tag: byte(tag), Raw: start[:len(start)-len(data)], Body: body}
		if tag&constructed != 0 {
			if node.Items, ok = parseAll(body, depth-1); !ok {
				return nil, false
			}
		}
		nodes = append(nodes, node)
	}
	return nodes, true
}

// ParseSequence reads a sequence whose first items have these tags.
func ParseSequence(data []byte, tags ...byte) (Node, error) {
	node, err := Parse(data)
	if err != nil || !node.Begins(tags...) {
		return Node{}, ErrMalformed
	}
	return node, nil
}

// Begins reports whether n is a sequence whose first items have these tags.
func (n Node) Begins(tags ...byte) bool {
	return n.Tag == Sequence && len(n.Items) >= len(tags) &&
		slices.EqualFunc(n.Items[:len(tags)], tags, func(item Node, tag byte) bool { return item.Tag == tag })
}

// At follows a path of item numbers.
func (n Node) At(path ...int) Node {
	for _, i := range path {
		if i >= len(n.Items) {
			return Node{}
		}
		n = n.Items[i]
	}
	return n
}

// Find returns the first item with a tag.
func (n Node) Find(tag byte) Node {
	for _, item := range n.Items {
		if item.Tag == tag {
			return item
		}
	}
	return Node{}
}

// Exists reports whether n is not the zero Node.
func (n Node) Exists() bool { return n.Raw != nil }

// Int reads n as an integer, whatever its tag.
func (n Node) Int() *big.Int {
	number := new(big.Int).SetBytes(n.Body)
	if len(n.Body) > 0 && n.Body[0]&0x80 != 0 {
		number.Sub(number, new(big.Int).Lsh(big.NewInt(1), uint(8*len(n.Body))))
	}
	return number
}

// OID reads n as an object identifier in dotted form, or gives "".
func (n Node) OID() string {
	var id x509.OID
	if id.UnmarshalBinary(n.Body) != nil {
		return ""
	}
	return id.String()
}

// Bits returns the bytes of a bit string.
func (n Node) Bits() []byte { return n.Body[min(1, len(n.Body)):] }

// True reports whether n is the boolean true.
func (n Node) True() bool { return n.Tag == Boolean && bytes.Equal(n.Body, []byte{0xff}) }

// Make writes a value whose body is the parts.
func Make(tag byte, parts ...[]byte) []byte {
	var out cryptobyte.Builder
	out.AddASN1(cryptoasn1.Tag(tag), func(body *cryptobyte.Builder) { body.AddBytes(slices.Concat(parts...)) })
	return out.BytesOrPanic() // only a tag of several bytes is refused
}

// Seq writes a sequence. A nil item is left out.
func Seq(items ...[]byte) []byte { return Make(Sequence, items...) }

// SetOf writes a set, whose items DER sorts.
func SetOf(items ...[]byte) []byte {
	return Make(Set, slices.SortedFunc(slices.Values(items), bytes.Compare)...)
}

// Retag gives a written value the tag of a field.
func Retag(tag byte, written []byte) []byte { return append([]byte{tag}, written[1:]...) }

// Int writes an integer.
func Int(number *big.Int) []byte {
	written, _ := asn1.Marshal(number) // only nil is refused
	return written
}

// Small writes an int.
func Small(number int) []byte { return Int(big.NewInt(int64(number))) }

// Octets writes an octet string.
func Octets(data []byte) []byte { return Make(OctetString, data) }

// Bits writes whole bytes as a bit string.
func Bits(data []byte) []byte { return Make(BitString, []byte{0}, data) }

// Flag writes true, or nothing for false, which DER leaves out as the default.
func Flag(set bool) []byte {
	if !set {
		return nil
	}
	return Make(Boolean, []byte{0xff})
}

// IsOID reports whether text is an object identifier in dotted form.
func IsOID(text string) bool {
	_, err := x509.ParseOID(text)
	return err == nil
}

// OID writes an object identifier that IsOID accepts.
func OID(dotted string) []byte {
	id, _ := x509.ParseOID(dotted)
	body, _ := id.MarshalBinary() // it never fails
	return Make(ObjectID, body)
}
