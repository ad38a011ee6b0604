package certs

import (
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/wasible/wasible/plugins/internal/pki/der"
	"github.com/wasible/wasible/plugins/internal/pki/keys"
)

// Wish is one extension in OpenSSL's words. Without items it is left out.
type Wish struct {
	Items    []string
	Critical bool
}

// CRLPoint says where revocations are published.
type CRLPoint struct{ FullName, RelativeName, Issuer, Reasons []string }

// Draft is what a request should say.
type Draft struct {
	Subject []Attribute
	// Ordered says that the order of Subject matters.
	Ordered bool

	AltNames, KeyUsage, ExtendedKeyUsage, BasicConstraints Wish
	MustStaple, MustStapleCritical                         bool
	Permitted, Excluded                                    []string
	NameConstraintsCritical                                bool
	CreateSubjectKeyID                                     bool
	SubjectKeyID, AuthorityKeyID                           []byte
	AuthorityIssuer                                        []string
	AuthoritySerial                                        *big.Int
	CRLPoints                                              []CRLPoint
}

// draftedExtensions are those that a Draft decides, in the order in which they are written.
// Each function gives nil for an extension that is not wanted.
var draftedExtensions = []struct {
	oid   string
	write func(d *Draft, key *keys.Public) (content []byte, critical bool, err error)
}{
	{oidAltNames, (*Draft).altNames}, {oidKeyUsage, (*Draft).keyUsage}, {oidExtendedKeyUsage, (*Draft).extendedKeyUsage},
	{oidBasicConstraints, (*Draft).basicConstraints}, {oidTLSFeature, (*Draft).mustStaple}, {oidNameConstraints, (*Draft).nameConstraints},
	{oidSubjectKeyID, (*Draft).subjectKeyID}, {oidAuthorityKeyID, (*Draft).authorityKeyID}, {oidCRLPoints, (*Draft).crlPoints},
}

func (d *Draft) extensions(key *keys.Public) (all Extensions, err error) {
	for _, each := range draftedExtensions {
		content, critical, err := each.write(d, key)
		if err != nil {
			return nil, err
		}
		if content != nil {
			all = append(all, Extension{each.oid, critical, content})
		}
	}
	return all, nil
}

// unlessEmpty writes a value of several items, or nothing if none of them is there.
func unlessEmpty(tag byte, items ...[]byte) []byte {
	if len(slices.Concat(items...)) == 0 {
		return nil
	}
	return der.Make(tag, items...)
}

func (d *Draft) altNames(*keys.Public) ([]byte, bool, error) {
	names, err := encodeNames("Subject Alternative Name", d.AltNames.Items)
	return unlessEmpty(der.Sequence, names...), d.AltNames.Critical, err
}

func (d *Draft) keyUsage(*keys.Public) ([]byte, bool, error) {
	const keyAgreement, encipherOnly = 4, 7
	var bits []int
	for _, name := range d.KeyUsage.Items {
		bit := slices.IndexFunc(keyUsages, func(names [2]string) bool { return slices.Contains(names[:], name) })
		if bit < 0 {
			return nil, false, fmt.Errorf("Unknown key usage %q", name)
		}
		bits = append(bits, bit)
	}
	switch {
	case bits == nil:
		return nil, false, nil
	case slices.Max(bits) >= encipherOnly && !slices.Contains(bits, keyAgreement):
		return nil, false, errors.New("the key usages encipherOnly and decipherOnly need keyAgreement")
	}
	return flags(bits), d.KeyUsage.Critical, nil
}

func (d *Draft) extendedKeyUsage(*keys.Public) ([]byte, bool, error) {
	var purposes [][]byte
	for _, name := range d.ExtendedKeyUsage.Items {
		oid, err := oidOf(name)
		if err != nil {
			return nil, false, err
		}
		purposes = append(purposes, der.OID(oid))
	}
	return unlessEmpty(der.Sequence, purposes...), d.ExtendedKeyUsage.Critical, nil
}

func (d *Draft) basicConstraints(*keys.Public) ([]byte, bool, error) {
	var isCA bool
	var depth []byte
	for _, constraint := range d.BasicConstraints.Items {
		name, setting, _ := strings.Cut(constraint, ":")
		length, err := strconv.Atoi(strings.TrimSpace(setting))
		switch {
		case name == "CA" && (setting == "TRUE" || setting == "FALSE"):
			isCA = setting == "TRUE"
		case name == "CA":
			return nil, false, fmt.Errorf("Unknown basic constraint value %q for CA", setting)
		case name != "pathlen":
			return nil, false, fmt.Errorf("Unknown basic constraint %q", constraint)
		case err != nil || length < 0:
			return nil, false, fmt.Errorf("Cannot parse path length constraint %q", setting)
		default:
			depth = der.Small(length)
		}
	}
	switch {
	case len(d.BasicConstraints.Items) == 0:
		return nil, false, nil
	case depth != nil && !isCA:
		return nil, false, errors.New("the basic constraint pathlen needs CA:TRUE")
	}
	return der.Seq(der.Flag(isCA), depth), d.BasicConstraints.Critical, nil
}

func (d *Draft) mustStaple(*keys.Public) ([]byte, bool, error) {
	if !d.MustStaple {
		return nil, false, nil
	}
	return der.Seq(der.Small(statusRequest)), d.MustStapleCritical, nil
}

func (d *Draft) nameConstraints(*keys.Public) ([]byte, bool, error) {
	var halves [][]byte
	for field, half := range [][]string{d.Permitted, d.Excluded} {
		names, err := encodeNames("name constraint", half)
		if err != nil {
			return nil, false, err
		}
		for i, name := range names {
			if parsed, _ := der.Parse(name); parsed.Tag == tagIP && !strings.Contains(half[i], "/") {
				return nil, false, fmt.Errorf("the name constraint %q must be a network, with a slash and a length", half[i])
			}
			names[i] = der.Seq(name)
		}
		halves = append(halves, unlessEmpty(der.Nested+byte(field), names...))
	}
	return unlessEmpty(der.Sequence, halves...), d.NameConstraintsCritical, nil
}

func (d *Draft) subjectKeyID(key *keys.Public) ([]byte, bool, error) {
	if d.CreateSubjectKeyID {
		return der.Octets(keyID(key)), false, nil
	}
	return unlessEmpty(der.OctetString, d.SubjectKeyID), false, nil
}

func (d *Draft) authorityKeyID(*keys.Public) ([]byte, bool, error) {
	var serial []byte
	if d.AuthoritySerial != nil {
		serial = der.Retag(der.Field+2, der.Int(d.AuthoritySerial))
	}
	issuer, err := encodeNames("authority cert issuer", d.AuthorityIssuer)
	return unlessEmpty(der.Sequence, unlessEmpty(der.Field, d.AuthorityKeyID), unlessEmpty(der.Nested+1, issuer...), serial), false, err
}

// reasons are in the order of their bits.
var reasons = []string{
	"", "key_compromise", "ca_compromise", "affiliation_changed", "superseded", "cessation_of_operation",
	"certificate_hold", "privilege_withdrawn", "aa_compromise",
}

func (d *Draft) crlPoints(*keys.Public) ([]byte, bool, error) {
	points := make([][]byte, len(d.CRLPoints))
	for i, point := range d.CRLPoints {
		var err error
		if points[i], err = point.encode(); err != nil {
			return nil, false, fmt.Errorf("Error while parsing CRL distribution point #%d: %w", i, err)
		}
	}
	return unlessEmpty(der.Sequence, points...), false, nil
}

func (p CRLPoint) encode() ([]byte, error) {
	full, fullErr := encodeNames("full name", p.FullName)
	issuer, issuerErr := encodeNames("CRL issuer", p.Issuer)
	relative, relativeErr := encodeRelative(p.RelativeName)
	if err := errors.Join(fullErr, issuerErr, relativeErr); err != nil {
		return nil, err
	}
	if full == nil && issuer == nil && relative == nil {
		return nil, errors.New("it needs a full_name, a relative_name or a crl_issuer")
	}
	var bits []int
	for _, reason := range p.Reasons {
		bits = append(bits, slices.Index(reasons, reason)) // the manifest allows no others
	}
	var why []byte
	if bits != nil {
		why = der.Retag(der.Field+1, flags(bits))
	}
	return der.Seq(unlessEmpty(der.Nested, unlessEmpty(der.Nested, full...), relative), why, unlessEmpty(der.Nested+2, issuer...)), nil
}

func encodeRelative(parts []string) ([]byte, error) {
	if len(parts) == 0 {
		return nil, nil
	}
	var pairs [][]byte
	for _, part := range parts {
		attributes, err := parseAttributes(part)
		if err != nil {
			return nil, err
		}
		for _, attribute := range attributes {
			pair, err := attribute.encode()
			if err != nil {
				return nil, err
			}
			pairs = append(pairs, pair)
		}
	}
	return der.Retag(der.Nested+1, der.SetOf(pairs...)), nil
}
