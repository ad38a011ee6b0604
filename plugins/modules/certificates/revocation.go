package certificates

import (
	"fmt"
	"math/big"
	"slices"
	"strings"
	"time"

	"github.com/wasible/wasible/plugins/internal/pki/certs"
	"github.com/wasible/wasible/plugins/internal/pki/keys"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/value"
)

// revocationJob is one run of x509_crl.
type revocationJob struct {
	t       *plugin.Task
	now     time.Time
	issuer  []certs.Attribute
	ordered bool
	wanted  *certs.RevocationList
}

func revocationList(t *plugin.Task) error {
	file, err := findOutput(t, t.String("path"), anyMode)
	if err != nil {
		return err
	}
	job, before := &revocationJob{t: t}, file.content
	if err := file.settle(job.plan); err != nil {
		return err
	}
	t.Set("privatekey", t.Options.At("privatekey_path"))
	file.report("crl", pemOrBase64)
	setDiff(t, before, file.content, func(content []byte) (description *value.Dict) {
		found, err := certs.ParseRevocationList(content)
		if err == nil {
			description, err = found.Describe(certs.View{})
		}
		return parsed("can_parse_crl", description, err)
	})
	if isAbsent(t) {
		return nil
	}
	return job.report(file.content)
}

// report describes the file, or in check mode the list as the task words it.
func (j *revocationJob) report(content []byte) (err error) {
	t, shown := j.t, j.wanted
	if !t.Check {
		if shown, err = certs.ParseRevocationList(content); err != nil {
			return err
		}
	}
	description, err := shown.Describe(fullView(t))
	if err != nil {
		return err
	}
	description.Delete("changed")
	t.Result.Update(description)
	if t.Check {
		asGiven := func(name string) string { return name }
		t.Set("digest", t.String("digest"))
		t.Set("issuer", certs.Name{Attributes: j.issuer}.Dict(asGiven))
		t.Set("issuer_ordered", certs.Pairs(j.issuer, asGiven))
	}
	return nil
}

func (j *revocationJob) plan(content []byte) (producer, error) {
	t := j.t
	if err := j.prepare(); err != nil {
		return nil, err
	}
	key, err := keyInput.key(t)
	if err != nil {
		return nil, err
	}
	signer, err := key.Signer(t.String("digest"))
	if err != nil {
		return nil, err
	}
	old, unreadable := certs.ParseRevocationList(content)
	switch {
	case unreadable != nil || t.Bool("force") || !j.serves(old, key):
	case old.Format == j.wanted.Format:
		return nil, nil
	default:
		return func() ([]byte, error) { return old.Encode(j.wanted.Format), nil }, nil
	}
	return func() ([]byte, error) {
		if unreadable == nil && t.String("crl_mode") == "update" {
			j.wanted.Entries = append(j.without(old.Entries, j.wanted.Entries), j.wanted.Entries...)
		}
		err := j.wanted.Sign(signer)
		return j.wanted.Encode(j.wanted.Format), err
	}, nil
}

// serves reports whether an old list will do. As in Ansible, who has signed it does not count.
func (j *revocationJob) serves(old *certs.RevocationList, key *keys.Private) bool {
	wanted := j.wanted
	switch {
	case !j.t.Bool("ignore_timestamps") && (!old.LastUpdate.Equal(wanted.LastUpdate) || !old.NextUpdate.Equal(wanted.NextUpdate)):
		return false
	case key.Type != keys.Ed25519 && old.Hash() != j.t.String("digest"):
		return false
	case !old.Issuer.Serves(wanted.Issuer, j.ordered):
		return false
	case j.t.String("crl_mode") == "update":
		return len(j.without(wanted.Entries, old.Entries)) == 0
	}
	return slices.EqualFunc(old.Entries, wanted.Entries, j.sameEntry)
}

func (j *revocationJob) sameEntry(a, b certs.Revoked) bool {
	return a.Serial.Cmp(b.Serial) == 0 && a.Extensions.Equal(b.Extensions) && (a.Date.Equal(b.Date) || j.t.Bool("ignore_timestamps"))
}

func (j *revocationJob) without(entries, others []certs.Revoked) []certs.Revoked {
	return slices.DeleteFunc(slices.Clone(entries), func(entry certs.Revoked) bool {
		return slices.ContainsFunc(others, func(other certs.Revoked) bool { return j.sameEntry(entry, other) })
	})
}

// prepare works out the list that is wanted.
func (j *revocationJob) prepare() (err error) {
	t := j.t
	j.now, j.wanted = hostTime(t), &certs.RevocationList{Format: t.String("format")}
	if j.issuer, j.ordered, err = nameOption(t, "issuer"); err != nil {
		return err
	}
	if j.wanted.Issuer, err = certs.NewName(j.issuer); err != nil {
		return err
	}
	if j.wanted.LastUpdate, err = j.time(t.Options, "last_update"); err != nil {
		return err
	}
	if j.wanted.NextUpdate, err = j.time(t.Options, "next_update"); err != nil {
		return err
	}
	for i, options := range dicts(t.Options.At("revoked_certificates")) {
		entry, err := j.entry(options)
		if err != nil {
			return fmt.Errorf("revoked_certificates[%d]: %w", i+1, err)
		}
		j.wanted.Entries = append(j.wanted.Entries, entry)
	}
	return nil
}

func (j *revocationJob) time(options *value.Dict, name string) (time.Time, error) {
	return certs.ParseTime(name, value.Str(options.At(name)), j.now)
}

func (j *revocationJob) entry(options *value.Dict) (entry certs.Revoked, err error) {
	critical := func(name string) bool { return value.Truthy(options.At(name + "_critical")) }
	if entry.Serial, err = j.serial(options); err != nil {
		return entry, err
	}
	if entry.Date, err = j.time(options, "revocation_date"); err != nil {
		return entry, err
	}
	if err := entry.AddIssuer(certs.Wish{Items: texts(options.At("issuer")), Critical: critical("issuer")}); err != nil {
		return entry, err
	}
	if reason := options.At("reason"); reason != nil {
		entry.AddReason(value.Str(reason), critical("reason"))
	}
	if options.At("invalidity_date") != nil {
		var since time.Time
		since, err = j.time(options, "invalidity_date")
		entry.AddInvalidity(since, critical("invalidity_date"))
	}
	return entry, err
}

func (j *revocationJob) serial(options *value.Dict) (_ *big.Int, err error) {
	if given := options.At("serial_number"); given != nil {
		if j.t.String("serial_numbers") == "hex-octets" {
			return certs.ParseSerial(value.Str(given))
		}
		if serial, ok := new(big.Int).SetString(strings.TrimSpace(value.Str(given)), 10); ok {
			return serial, nil
		}
		return nil, fmt.Errorf("the serial_number %s is no integer", value.Repr(given))
	}
	content := []byte(value.Str(options.At("content")))
	if path := options.At("path"); path != nil {
		if content, err = j.t.ReadFile(value.Str(path)); err != nil {
			return nil, err
		}
	}
	revoked, err := certs.ParseCertificate(content)
	if err != nil {
		return nil, err
	}
	return revoked.Serial, nil
}

func revocationListInfo(t *plugin.Task) error {
	found, err := load(t, input{what: "CRL"}, certs.ParseRevocationList)
	if err != nil {
		return err
	}
	description, err := found.Describe(fullView(t))
	if err != nil {
		return err
	}
	if !t.Bool("list_revoked_certificates") {
		description.Delete("revoked_certificates")
	}
	t.Result.Update(description)
	return nil
}
