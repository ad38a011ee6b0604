package certificates

import (
	"errors"
	"fmt"
	"time"

	"github.com/wasible/wasible/plugins/internal/pki/certs"
	"github.com/wasible/wasible/plugins/internal/pki/keys"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/value"
)

// certificateJob is what x509_certificate and its _pipe form share.
type certificateJob struct {
	t *plugin.Task
	// provider begins the names of its options.
	provider string
	now      time.Time

	request *certs.Request // an empty one if a self-signed certificate has none
	ownKey  *keys.Private  // nil if a CA's task names none
	signer  *keys.Signer
	issuer  *keys.Public
	wanted  *certs.Certificate
}

func certificate(t *plugin.Task) error {
	file, err := findOutput(t, t.String("path"), anyMode)
	if err == nil && !isAbsent(t) {
		err = file.needFolder()
	}
	if err != nil {
		return err
	}
	job, before := &certificateJob{t: t}, file.content
	if err := file.settle(job.plan); err != nil {
		return err
	}
	job.report(before, file.content)
	file.report("certificate", asText)
	return nil
}

func certificatePipe(t *plugin.Task) error {
	job := &certificateJob{t: t}
	after, err := pipe(t, existing(t), job.plan)
	if err != nil {
		return err
	}
	job.report(existing(t), after)
	t.Set("certificate", string(after))
	return nil
}

func (j *certificateJob) plan(content []byte) (producer, error) {
	if err := j.prepare(); err != nil {
		return nil, err
	}
	if old, err := certs.ParseCertificate(content); err == nil && !j.t.Bool("force") && j.serves(old) {
		return nil, nil
	}
	return func() ([]byte, error) { return j.wanted.Sign(j.signer) }, nil
}

// prepare works out the certificate that is wanted.
func (j *certificateJob) prepare() (err error) {
	t := j.t
	j.provider = t.String("provider")
	if err := j.checkOptions(); err != nil {
		return err
	}
	if err := j.readSubject(); err != nil {
		return err
	}
	j.now = hostTime(t)
	c := &certs.Certificate{Serial: certs.NewSerial(), Subject: j.request.Subject, Issuer: j.request.Subject, Key: j.request.Key, Extensions: j.request.Extensions}
	j.wanted = c
	if c.NotBefore, err = j.time("_not_before"); err != nil {
		return err
	}
	if c.NotAfter, err = j.time("_not_after"); err != nil {
		return err
	}
	if j.provider == "selfsigned" {
		c.Key = j.ownKey.Public
	}
	rule := t.String(j.provider + "_create_subject_key_identifier")
	if rule == "always_create" || rule == "create_if_not_provided" && !c.Extensions.HasSubjectKeyID() {
		c.Extensions = c.Extensions.WithSubjectKeyID(c.Key)
	}
	key := j.ownKey
	if j.provider == "ownca" {
		if key, err = j.readAuthority(); err != nil {
			return err
		}
	}
	j.issuer = key.Public
	j.signer, err = key.Signer(t.String(j.provider + "_digest"))
	return err
}

func (j *certificateJob) checkOptions() error {
	needed := []input{keyInput}
	switch {
	case j.provider == "acme":
		return errors.New("the provider acme is not implemented: run acme-tiny with the command module, or use community.crypto.acme_certificate")
	case j.provider == "ownca" && !requestInput.given(j.t):
		return errors.New("csr_path or csr_content is required for ownca provider")
	case j.provider == "ownca":
		needed = []input{authorityInput, caKeyInput}
	}
	for _, in := range needed {
		if !in.given(j.t) {
			return fmt.Errorf("One of %spath and %[1]scontent must be specified for the %s provider.", in.prefix, j.provider)
		}
	}
	return nil
}

func (j *certificateJob) readSubject() (err error) {
	if requestInput.given(j.t) {
		if j.request, err = load(j.t, requestInput, certs.ParseRequest); err != nil {
			return err
		}
	}
	if keyInput.given(j.t) {
		j.ownKey, err = keyInput.key(j.t)
	}
	if err == nil && j.request == nil {
		j.request, err = new(certs.Draft).Request(j.ownKey.Public)
	}
	return err
}

// readAuthority makes the CA the issuer, and returns its key.
func (j *certificateJob) readAuthority() (*keys.Private, error) {
	authority, err := load(j.t, authorityInput, certs.ParseCertificate)
	if err != nil {
		return nil, err
	}
	key, err := caKeyInput.key(j.t)
	if err != nil {
		return nil, err
	}
	if !key.Equal(authority.Key) {
		return nil, errors.New("The CA private key does not belong to the CA certificate")
	}
	if j.wanted.Issuer = authority.Subject; j.t.Bool("ownca_create_authority_key_identifier") {
		j.wanted.Extensions = j.wanted.Extensions.WithAuthorityKeyID(authority)
	}
	return key, nil
}

func (j *certificateJob) time(suffix string) (time.Time, error) {
	return certs.ParseTime(j.provider+suffix, j.t.String(j.provider+suffix), j.now)
}

// serves reports whether an old certificate will do. As in Ansible, its digest and its expiry do not count.
func (j *certificateJob) serves(old *certs.Certificate) bool {
	wanted := j.wanted
	switch {
	case j.ownKey != nil && !old.Key.Equal(j.ownKey.Public), !old.Key.Equal(j.request.Key):
		return false
	case requestInput.given(j.t) && errors.Is(j.request.Verify(), keys.ErrSignature):
		return false
	case j.provider == "ownca" && !old.Issuer.Equal(wanted.Issuer):
		return false
	case !j.t.Bool("ignore_timestamps") && (!old.NotBefore.Equal(wanted.NotBefore) || !old.NotAfter.Equal(wanted.NotAfter)):
		return false
	}
	return old.Subject.Equal(wanted.Subject) && old.Extensions.Equal(wanted.Extensions) && old.Verify(j.issuer) == nil
}

func (j *certificateJob) report(before, after []byte) {
	t := j.t
	t.Set("privatekey", t.Options.At("privatekey_path"))
	t.Set("csr", t.Options.At("csr_path"))
	if isAbsent(t) {
		return
	}
	if j.provider == "ownca" {
		t.Set("ca_cert", t.Options.At("ownca_path"))
		t.Set("ca_privatekey", t.Options.At("ownca_privatekey_path"))
	}
	shown := j.wanted
	if made, err := certs.ParseCertificate(after); err == nil && (!t.Check || !t.Has("path")) {
		shown = made
	}
	t.Set("notBefore", certs.Stamp(shown.NotBefore))
	t.Set("notAfter", certs.Stamp(shown.NotAfter))
	t.Set("serial_number", value.Integer(shown.Serial))
	setDiff(t, before, after, func(content []byte) (description *value.Dict) {
		found, err := certs.ParseCertificate(content)
		if err == nil {
			description, err = found.Describe(certs.View{Now: j.now})
		}
		return parsed("can_parse_certificate", description, err)
	})
}
