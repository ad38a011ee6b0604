package certificates

import (
	"errors"
	"fmt"
	"math/big"
	"slices"

	"github.com/wasible/wasible/plugins/internal/pki/certs"
	"github.com/wasible/wasible/plugins/internal/pki/der"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/value"
)

// subjectOptions are in the order in which their attributes are written.
var subjectOptions = []struct{ option, attribute string }{
	{"country_name", "C"}, {"state_or_province_name", "ST"}, {"locality_name", "L"}, {"organization_name", "O"},
	{"organizational_unit_name", "OU"}, {"common_name", "CN"}, {"email_address", "emailAddress"},
}

// draftOf reads the options that say what a request holds.
func draftOf(t *plugin.Task) (*certs.Draft, error) {
	wish := func(option string) certs.Wish {
		return certs.Wish{Items: t.Strings(option), Critical: t.Bool(option + "_critical")}
	}
	d := &certs.Draft{
		AltNames: wish("subject_alt_name"), KeyUsage: wish("key_usage"),
		ExtendedKeyUsage: wish("extended_key_usage"), BasicConstraints: wish("basic_constraints"),
		MustStaple: t.Bool("ocsp_must_staple"), MustStapleCritical: t.Bool("ocsp_must_staple_critical"),
		Permitted: t.Strings("name_constraints_permitted"), Excluded: t.Strings("name_constraints_excluded"),
		NameConstraintsCritical: t.Bool("name_constraints_critical"), CreateSubjectKeyID: t.Bool("create_subject_key_identifier"),
		AuthorityIssuer: t.Strings("authority_cert_issuer"), AuthoritySerial: bigInt(t.Options.At("authority_cert_serial_number")),
	}
	for _, point := range dicts(t.Options.At("crl_distribution_points")) {
		d.CRLPoints = append(d.CRLPoints, certs.CRLPoint{
			FullName: texts(point.At("full_name")), RelativeName: texts(point.At("relative_name")),
			Issuer: texts(point.At("crl_issuer")), Reasons: texts(point.At("reasons")),
		})
	}
	if err := readSubject(t, d); err != nil {
		return nil, err
	}
	at := slices.IndexFunc(d.Subject, func(a certs.Attribute) bool { return a.Type == "CN" || a.Type == "commonName" })
	if at >= 0 && len(d.AltNames.Items) == 0 && t.Bool("use_common_name_for_san") {
		d.AltNames.Items = []string{"DNS:" + d.Subject[at].Value}
	}
	if d.CreateSubjectKeyID && t.Has("subject_key_identifier") {
		return nil, errors.New("subject_key_identifier cannot be specified if create_subject_key_identifier is true")
	}
	var ownErr, authorityErr error
	d.SubjectKeyID, ownErr = hexOption(t, "subject_key_identifier")
	d.AuthorityKeyID, authorityErr = hexOption(t, "authority_key_identifier")
	return d, errors.Join(ownErr, authorityErr)
}

func readSubject(t *plugin.Task, d *certs.Draft) error {
	for _, each := range subjectOptions {
		if text := t.String(each.option); text != "" {
			d.Subject = append(d.Subject, certs.Attribute{Type: each.attribute, Value: text})
		}
	}
	more, ordered, err := nameOption(t, "subject")
	if ordered && d.Subject != nil {
		return errors.New("subject_ordered cannot be combined with any other subject field")
	}
	d.Subject, d.Ordered = append(d.Subject, more...), ordered
	return err
}

// nameOption reads a name from a dict, or from the list of dicts in OPTION_ordered.
func nameOption(t *plugin.Task, option string) (attributes []certs.Attribute, ordered bool, err error) {
	whole, _ := t.Options.At(option).(*value.Dict)
	parts := dicts(t.Options.At(option + "_ordered"))
	if ordered = len(parts) > 0; !ordered {
		parts = []*value.Dict{whole}
	}
	for i, part := range parts {
		if ordered && part.Len() != 1 {
			return nil, false, fmt.Errorf("Entry #%d in %s_ordered must be a dictionary with exactly one key-value pair", i+1, option)
		}
		for key, given := range part.All() {
			items, isList := value.AsSlice(given)
			if !isList {
				items = []value.Value{given}
			}
			for _, item := range items {
				text, _ := value.AsString(item)
				if text == "" {
					return nil, false, fmt.Errorf("Value for %s in %s must be a string or a list of strings, and none may be empty", value.Str(key), option)
				}
				attributes = append(attributes, certs.Attribute{Type: value.Str(key), Value: text})
			}
		}
	}
	return attributes, ordered, nil
}

func hexOption(t *plugin.Task, option string) ([]byte, error) {
	data, err := der.ParseHex(t.String(option))
	if err != nil {
		return nil, fmt.Errorf("Cannot parse %s: %w", option, err)
	}
	return data, nil
}

// bigInt gives nil for none.
func bigInt(v value.Value) *big.Int {
	if small, isSmall := v.(int64); isSmall {
		return big.NewInt(small)
	}
	number, _ := v.(*big.Int)
	return number
}

func texts(list value.Value) (all []string) {
	items, _ := value.AsSlice(list)
	for _, item := range items {
		all = append(all, value.Str(item))
	}
	return all
}

func dicts(list value.Value) (all []*value.Dict) {
	items, _ := value.AsSlice(list)
	for _, item := range items {
		dict, _ := item.(*value.Dict)
		all = append(all, dict)
	}
	return all
}
