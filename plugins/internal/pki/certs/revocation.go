package certs

import (
	"encoding/asn1"
	"encoding/base64"
	"errors"
	"math/big"
	"slices"
	"time"

	"github.com/wasible/wasible/plugins/internal/pki/der"
	"github.com/wasible/wasible/plugins/internal/pki/keys"
	"github.com/wasible/wasible/sdk/value"
)

const oidReason, oidInvalidSince, oidEntryIssuer = "2.5.29.21", "2.5.29.24", "2.5.29.29"

// reasonCodes are in the order of their numbers, which are not those of their bits.
var reasonCodes = []string{
	"unspecified", "key_compromise", "ca_compromise", "affiliation_changed", "superseded", "cessation_of_operation",
	"certificate_hold", "", "remove_from_crl", "privilege_withdrawn", "aa_compromise",
}

// Revoked is an entry of a revocation list.
type Revoked struct {
	Serial     *big.Int
	Date       time.Time
	Extensions Extensions
}

// AddIssuer names the issuer of the certificate.
func (r *Revoked) AddIssuer(issuer Wish) error {
	names, err := encodeNames("issuer", issuer.Items)
	if names != nil {
		r.Extensions = r.Extensions.with(Extension{oidEntryIssuer, issuer.Critical, der.Seq(names...)})
	}
	return err
}

// AddReason takes one of the names that community.crypto has for them.
func (r *Revoked) AddReason(reason string, critical bool) {
	r.Extensions = r.Extensions.with(Extension{oidReason, critical, der.Retag(der.Enumerated, der.Small(slices.Index(reasonCodes, reason)))})
}

// AddInvalidity says since when the certificate is not to be trusted.
func (r *Revoked) AddInvalidity(since time.Time, critical bool) {
	r.Extensions = r.Extensions.with(Extension{oidInvalidSince, critical, der.Make(der.GeneralizedTime, []byte(Stamp(since)))})
}

// Describe returns what x509_crl_info says of the entry.
func (r *Revoked) Describe(view View) (*value.Dict, error) {
	d := &description{View: view, Dict: value.NewDict("serial_number", value.Integer(r.Serial), "revocation_date", Stamp(r.Date)), extensions: r.Extensions}
	d.extension("issuer", oidEntryIssuer, func(content der.Node) value.Value { return d.names(content.Items) })
	d.extension("reason", oidReason, func(content der.Node) value.Value {
		if code := content.Int().Uint64(); code < uint64(len(reasonCodes)) {
			return reasonCodes[code]
		}
		return nil
	})
	d.extension("invalidity_date", oidInvalidSince, func(content der.Node) value.Value { return content.Text() })
	return d.Dict, d.err
}

// RevocationList is a certificate revocation list.
type RevocationList struct {
	Issuer Name
	// NextUpdate is zero if the list names none.
	LastUpdate, NextUpdate time.Time
	Entries                []Revoked
	// Format is pem or der.
	Format string
	signed der.Node
}

const labelRevocationList = "X509 CRL"

// ParseRevocationList reads a list in PEM, in DER, or in the base64 of that.
func ParseRevocationList(data []byte) (*RevocationList, error) {
	list := &RevocationList{Format: "der"}
	if blocks := der.Blocks(data, labelRevocationList); blocks != nil {
		data, list.Format = blocks[0].Bytes, "pem"
	} else if decoded, err := base64.StdEncoding.DecodeString(string(data)); err == nil {
		data = decoded
	}
	list.signed, _ = der.ParseSequence(data, der.Sequence, der.Sequence, der.BitString)
	content := list.signed.At(0)
	if content.At(0).Tag == der.Integer { // the version
		content.Items = content.Items[1:]
	}
	if !content.Begins(der.Sequence, der.Sequence) || !readTime(content.At(2), &list.LastUpdate) {
		return nil, errors.New("it holds no certificate revocation list")
	}
	list.Issuer, content.Items = readName(content.At(1)), content.Items[3:]
	readTime(content.At(0), &list.NextUpdate)
	for _, item := range content.Find(der.Sequence).Items {
		entry := Revoked{Serial: item.At(0).Int(), Extensions: readExtensions(item.At(2))}
		if !readTime(item.At(1), &entry.Date) {
			return nil, der.ErrMalformed
		}
		list.Entries = append(list.Entries, entry)
	}
	return list, nil
}

func readTime(node der.Node, into *time.Time) bool {
	_, err := asn1.Unmarshal(node.Raw, into)
	return err == nil
}

// Hash is that of the signature of a list that was read, or "" if it has none.
func (l *RevocationList) Hash() string { return keys.DigestOf(l.signed.At(1, 0).OID()) }

// Encode writes a list that was read or signed, in one of the forms.
func (l *RevocationList) Encode(format string) []byte {
	if format == "der" {
		return l.signed.Raw
	}
	return der.PEM(labelRevocationList, l.signed.Raw)
}

// Sign gives the list its signature.
func (l *RevocationList) Sign(signer *keys.Signer) (err error) {
	if l.NextUpdate.Before(l.LastUpdate) {
		return errors.New("The next update date must be after the last update date.")
	}
	stamp := func(at time.Time) []byte {
		written, invalid := asn1.Marshal(at.UTC())
		err = errors.Join(err, invalid)
		return written
	}
	entries := make([][]byte, len(l.Entries))
	for i, entry := range l.Entries {
		if entry.Serial.Sign() <= 0 {
			return errors.New("The serial number should be positive")
		}
		var extensions []byte
		if entry.Extensions != nil {
			extensions = entry.Extensions.encode()
		}
		entries[i] = der.Seq(der.Int(entry.Serial), stamp(entry.Date), extensions)
	}
	content := der.Seq(der.Small(1), signer.Algorithm(), l.Issuer.raw, stamp(l.LastUpdate), stamp(l.NextUpdate), unlessEmpty(der.Sequence, entries...))
	if err != nil {
		return err
	}
	signed, err := signer.Sign(content)
	if err == nil {
		l.signed, err = der.Parse(signed)
	}
	return err
}

// Describe returns what x509_crl_info says of the list.
func (l *RevocationList) Describe(view View) (*value.Dict, error) {
	d := &description{View: view, Dict: value.NewDict("changed", false, "format", l.Format, "last_update", Stamp(l.LastUpdate), "next_update", nil)}
	if !l.NextUpdate.IsZero() {
		d.Set("next_update", Stamp(l.NextUpdate))
	}
	d.Set("digest", LongName(l.signed.At(1, 0).OID()))
	d.name("issuer", l.Issuer)
	entries := value.NewList()
	for _, entry := range l.Entries {
		described, err := entry.Describe(view)
		if err != nil {
			return nil, err
		}
		entries.Items = append(entries.Items, described)
	}
	d.Set("revoked_certificates", entries)
	return d.Dict, nil
}
