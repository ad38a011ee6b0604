package certs

import (
	"bytes"
	"crypto/sha1"
	"slices"

	"github.com/wasible/wasible/plugins/internal/pki/der"
	"github.com/wasible/wasible/plugins/internal/pki/keys"
)

const (
	oidSubjectKeyID     = "2.5.29.14"
	oidKeyUsage         = "2.5.29.15"
	oidAltNames         = "2.5.29.17"
	oidBasicConstraints = "2.5.29.19"
	oidNameConstraints  = "2.5.29.30"
	oidCRLPoints        = "2.5.29.31"
	oidAuthorityKeyID   = "2.5.29.35"
	oidExtendedKeyUsage = "2.5.29.37"
	oidAuthorityAccess  = "1.3.6.1.5.5.7.1.1"
	oidTLSFeature       = "1.3.6.1.5.5.7.1.24"

	// statusRequest is the TLS feature that "must staple" means.
	statusRequest = 5
)

// Extension is one of a request or certificate.
type Extension struct {
	OID      string
	Critical bool
	Value    []byte
}

// Extensions are in the order written.
type Extensions []Extension

func readExtensions(list der.Node) (all Extensions) {
	for _, item := range list.Items {
		all = append(all, Extension{item.At(0).OID(), item.At(1).True(), item.Find(der.OctetString).Body})
	}
	return all
}

func (all Extensions) encode() []byte {
	items := make([][]byte, len(all))
	for i, each := range all {
		items[i] = der.Seq(der.OID(each.OID), der.Flag(each.Critical), der.Octets(each.Value))
	}
	return der.Seq(items...)
}

// get returns the zero Extension for one that is absent.
func (all Extensions) get(oid string) Extension {
	if at := slices.IndexFunc(all, func(e Extension) bool { return e.OID == oid }); at >= 0 {
		return all[at]
	}
	return Extension{}
}

// content is the zero Node for an extension that is absent or malformed.
func (e Extension) content() der.Node {
	node, _ := der.Parse(e.Value)
	return node
}

// with puts an extension last, in place of any other of its kind.
func (all Extensions) with(e Extension) Extensions {
	return append(slices.DeleteFunc(slices.Clone(all), func(old Extension) bool { return old.OID == e.OID }), e)
}

// Equal reports whether both have the same extensions, in any order.
func (all Extensions) Equal(other Extensions) bool {
	return len(all) == len(other) && !slices.ContainsFunc(all, func(e Extension) bool {
		twin := other.get(e.OID)
		return twin.OID == "" || twin.Critical != e.Critical || !bytes.Equal(twin.Value, e.Value)
	})
}

// keyID is the identifier that RFC 5280 suggests for a key.
func keyID(key *keys.Public) []byte {
	sum := sha1.Sum(key.Bits)
	return sum[:]
}

// HasSubjectKeyID reports whether there is a subject key identifier.
func (all Extensions) HasSubjectKeyID() bool { return all.get(oidSubjectKeyID).OID != "" }

// WithSubjectKeyID adds or replaces the subject key identifier.
func (all Extensions) WithSubjectKeyID(key *keys.Public) Extensions {
	return all.with(Extension{OID: oidSubjectKeyID, Value: der.Octets(keyID(key))})
}

// WithAuthorityKeyID adds or replaces the authority key identifier.
func (all Extensions) WithAuthorityKeyID(authority *Certificate) Extensions {
	id := keyID(authority.Key)
	if own := authority.Extensions.get(oidSubjectKeyID).content(); own.Exists() {
		id = own.Body
	}
	return all.with(Extension{OID: oidAuthorityKeyID, Value: der.Seq(der.Make(der.Field, id))})
}

// flags writes a bit string in which the numbered bits are set, without the zeros after them.
func flags(bits []int) []byte {
	last := slices.Max(bits)
	body := make([]byte, 2+last/8)
	body[0] = byte(7 - last%8)
	for _, bit := range bits {
		body[1+bit/8] |= 0x80 >> (bit % 8)
	}
	return der.Make(der.BitString, body)
}

// keyUsages are in the order of their bits, with OpenSSL's two names for each.
var keyUsages = [][2]string{
	{"Digital Signature", "digitalSignature"}, {"Non Repudiation", "nonRepudiation"}, {"Key Encipherment", "keyEncipherment"},
	{"Data Encipherment", "dataEncipherment"}, {"Key Agreement", "keyAgreement"}, {"Certificate Sign", "keyCertSign"},
	{"CRL Sign", "cRLSign"}, {"Encipher Only", "encipherOnly"}, {"Decipher Only", "decipherOnly"},
}

func usagesIn(content der.Node) (names []string) {
	set := content.Bits()
	for bit, usage := range keyUsages {
		if bit/8 < len(set) && set[bit/8]&(0x80>>(bit%8)) != 0 {
			names = append(names, usage[0])
		}
	}
	return names
}

// subtrees returns the names in one half of the name constraints.
func subtrees(half der.Node) (names []der.Node) {
	for _, subtree := range half.Items {
		names = append(names, subtree.At(0))
	}
	return names
}
