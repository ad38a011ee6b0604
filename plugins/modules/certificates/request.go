package certificates

import (
	"github.com/wasible/wasible/plugins/internal/pki/certs"
	"github.com/wasible/wasible/plugins/internal/pki/keys"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/value"
)

// requestJob is what openssl_csr and its _pipe form share.
type requestJob struct {
	t     *plugin.Task
	draft *certs.Draft
	// key and wanted are read when they are first needed.
	key    *keys.Private
	wanted *certs.Request
}

func request(t *plugin.Task) error {
	file, err := openOutput(t, anyMode)
	if err != nil {
		return err
	}
	job, before := &requestJob{t: t}, file.content
	if job.draft, err = draftOf(t); err != nil {
		return err
	}
	if err := file.settle(job.plan); err != nil {
		return err
	}
	job.report(before, file.content)
	file.report("csr", asText)
	return nil
}

func requestPipe(t *plugin.Task) (err error) {
	job := &requestJob{t: t}
	if job.draft, err = draftOf(t); err != nil {
		return err
	}
	after, err := pipe(t, existing(t), job.plan)
	if err != nil {
		return err
	}
	job.report(existing(t), after)
	t.Set("csr", string(after))
	return nil
}

func (j *requestJob) load() (err error) {
	if j.wanted != nil {
		return nil
	}
	if j.key, err = keyInput.key(j.t); err == nil {
		j.wanted, err = j.draft.Request(j.key.Public)
	}
	return err
}

func (j *requestJob) plan(content []byte) (producer, error) {
	if j.t.Bool("force") {
		return j.sign, nil
	}
	old, err := certs.ParseRequest(content)
	if err != nil {
		return j.sign, nil
	}
	if err := j.load(); err != nil || old.Serves(j.wanted, j.draft.Ordered) {
		return nil, err
	}
	return j.sign, nil
}

func (j *requestJob) sign() ([]byte, error) {
	if err := j.load(); err != nil {
		return nil, err
	}
	signer, err := j.key.Signer(j.t.String("digest"))
	if err != nil {
		return nil, err
	}
	return j.wanted.Sign(signer)
}

func (j *requestJob) report(before, after []byte) {
	t, d := j.t, j.draft
	t.Set("privatekey", t.Options.At("privatekey_path"))
	t.Set("subject", certs.Pairs(d.Subject, func(asGiven string) string { return asGiven }))
	if t.Set("subjectAltName", t.Options.At("subject_alt_name")); len(d.AltNames.Items) > 0 {
		t.Set("subjectAltName", value.Strings(d.AltNames.Items))
	}
	t.Set("keyUsage", t.Options.At("key_usage"))
	t.Set("extendedKeyUsage", t.Options.At("extended_key_usage"))
	t.Set("basicConstraints", t.Options.At("basic_constraints"))
	t.Set("ocspMustStaple", d.MustStaple)
	t.Set("name_constraints_permitted", value.Strings(d.Permitted))
	t.Set("name_constraints_excluded", value.Strings(d.Excluded))
	setDiff(t, before, after, func(content []byte) (description *value.Dict) {
		found, err := certs.ParseRequest(content)
		if err == nil {
			description, err = found.Describe(certs.View{})
		}
		return parsed("can_parse_csr", description, err)
	})
}
