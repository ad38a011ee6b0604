package certs

import (
	"encoding/base64"
	"errors"
	"slices"
	"time"

	"github.com/wasible/wasible/plugins/internal/pki/der"
	"github.com/wasible/wasible/plugins/internal/pki/keys"
	"github.com/wasible/wasible/sdk/value"
)

// View says how a certificate or request is described.
type View struct {
	Encoding Encoding
	Detail   keys.Detail
	Now      time.Time
}

// description gathers the facts, and the first error.
type description struct {
	View
	*value.Dict
	extensions Extensions
	err        error
}

// Describe returns what x509_certificate_info says of the certificate.
func (c *Certificate) Describe(view View) (*value.Dict, error) {
	d := &description{View: view, Dict: value.NewDict("signature_algorithm", c.Algorithm()), extensions: c.Extensions}
	d.name("subject", c.Subject)
	d.name("issuer", c.Issuer)
	d.Set("version", int64(c.Version))
	d.uses()
	d.Set("not_before", Stamp(c.NotBefore))
	d.Set("not_after", Stamp(c.NotAfter))
	d.Set("expired", c.NotAfter.Before(view.Now))
	d.key(c.Key)
	d.Set("fingerprints", keys.Fingerprints(c.DER(), view.Detail))
	d.identifiers()
	d.Set("serial_number", value.Integer(c.Serial))
	d.everyExtension()
	d.Set("ocsp_uri", d.access("1.3.6.1.5.5.7.48.1"))
	d.Set("issuer_uri", d.access("1.3.6.1.5.5.7.48.2"))
	return d.Dict, d.err
}

// Describe returns what openssl_csr_info says of the request.
func (r *Request) Describe(view View) (*value.Dict, error) {
	d := &description{View: view, Dict: value.NewDict(), extensions: r.Extensions}
	d.name("subject", r.Subject)
	d.uses()
	constraints := r.Extensions.get(oidNameConstraints)
	for field, key := range []string{"name_constraints_permitted", "name_constraints_excluded"} {
		d.Set(key, ifThere(constraints.content(), d.names(subtrees(constraints.content().Find(der.Nested+byte(field))))))
	}
	d.Set("name_constraints_critical", constraints.Critical)
	d.key(r.Key)
	d.identifiers()
	d.everyExtension()
	err := r.Verify()
	if errors.Is(err, errors.ErrUnsupported) {
		return nil, err
	}
	d.Set("signature_valid", err == nil)
	return d.Dict, d.err
}

// ifThere gives v, or none if what it describes is absent.
func ifThere(described der.Node, v value.Value) value.Value {
	if !described.Exists() {
		return nil
	}
	return v
}

func (d *description) name(key string, name Name) {
	d.Set(key, name.Dict(LongName))
	d.Set(key+"_ordered", Pairs(name.Attributes, LongName))
}

func (d *description) names(nodes []der.Node) value.Value {
	texts, err := d.Encoding.show(nodes)
	if d.err == nil {
		d.err = err
	}
	return value.Strings(texts)
}

func (d *description) extension(key, oid string, read func(content der.Node) value.Value) {
	found := d.extensions.get(oid)
	d.Set(key, ifThere(found.content(), read(found.content())))
	d.Set(key+"_critical", found.Critical)
}

func sorted(texts []string) value.Value { return value.Strings(slices.Sorted(slices.Values(texts))) }

func (d *description) uses() {
	d.extension("key_usage", oidKeyUsage, func(content der.Node) value.Value { return sorted(usagesIn(content)) })
	d.extension("extended_key_usage", oidExtendedKeyUsage, func(content der.Node) value.Value {
		var purposes []string
		for _, item := range content.Items {
			purposes = append(purposes, LongName(item.OID()))
		}
		return sorted(purposes)
	})
	d.extension("basic_constraints", oidBasicConstraints, func(content der.Node) value.Value {
		constraints := []string{"CA:FALSE"}
		if content.At(0).True() {
			constraints[0] = "CA:TRUE"
		}
		if depth := content.Find(der.Integer); depth.Exists() {
			constraints = append(constraints, "pathlen:"+depth.Int().String())
		}
		return value.Strings(constraints)
	})
	d.extension("ocsp_must_staple", oidTLSFeature, func(content der.Node) value.Value {
		return slices.ContainsFunc(content.Items, func(feature der.Node) bool { return feature.Int().Int64() == statusRequest })
	})
	d.extension("subject_alt_name", oidAltNames, func(content der.Node) value.Value { return d.names(content.Items) })
}

func (d *description) key(key *keys.Public) {
	d.Set("public_key", string(key.PEM()))
	d.Set("public_key_type", key.Type)
	d.Set("public_key_data", key.Numbers())
	d.Set("public_key_fingerprints", keys.Fingerprints(key.DER, d.Detail))
}

func (d *description) identifiers() {
	own, authority := d.extensions.get(oidSubjectKeyID).content(), d.extensions.get(oidAuthorityKeyID).content()
	id, issuer, serial := authority.Find(der.Field), authority.Find(der.Nested+1), authority.Find(der.Field+2)
	d.Set("subject_key_identifier", ifThere(own, der.Hex(own.Body)))
	d.Set("authority_key_identifier", ifThere(id, der.Hex(id.Body)))
	d.Set("authority_cert_issuer", ifThere(issuer, d.names(issuer.Items)))
	d.Set("authority_cert_serial_number", ifThere(serial, value.Integer(serial.Int())))
}

func (d *description) everyExtension() {
	all := value.NewDict()
	for _, each := range d.extensions {
		all.Set(each.OID, value.NewDict("critical", each.Critical, "value", base64.StdEncoding.EncodeToString(each.Value)))
	}
	d.Set("extensions_by_oid", all)
}

// access returns the first address at which the authority offers a service.
func (d *description) access(method string) value.Value {
	for _, offer := range d.extensions.get(oidAuthorityAccess).content().Items {
		if offer.At(0).OID() == method && offer.At(1).Tag == tagURI {
			return string(offer.At(1).Body)
		}
	}
	return nil
}
