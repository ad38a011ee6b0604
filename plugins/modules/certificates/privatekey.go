package certificates

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"

	"github.com/wasible/wasible/plugins/internal/pki/keys"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// keyJob is what openssl_privatekey and its _pipe form share.
type keyJob struct {
	t                  *plugin.Task
	where              place
	spec               keys.Spec
	format, passphrase string
	// key is the one that there is, and later the one that was made.
	key *keys.Private
}

func newKeyJob(t *plugin.Task, where place) *keyJob {
	j := &keyJob{t: t, where: where, format: t.String("format"), passphrase: t.String("passphrase")}
	j.spec = keys.Spec{Type: t.String("type"), Curve: t.String("curve"), Size: t.Int("size")}
	if j.format == "auto" || j.format == "auto_ignore" {
		j.format = keys.UsualFormat(j.spec.Type)
	}
	return j
}

func privateKey(t *plugin.Task) error {
	file, err := openOutput(t, 0o600)
	if err != nil {
		return err
	}
	job, before := newKeyJob(t, hostOrController), file.content
	if err := file.settle(job.plan); err != nil {
		return err
	}
	job.report(before, file.content)
	file.report("privatekey", pemOrBase64)
	return nil
}

func privateKeyPipe(t *plugin.Task) (err error) {
	before := existing(t)
	if before != nil && t.Bool("content_base64") {
		if before, err = base64.StdEncoding.DecodeString(t.String("content")); err != nil {
			return fmt.Errorf("Cannot decode Base64 encoded data: %w", err)
		}
	}
	job := newKeyJob(t, controllerOnly)
	after, err := pipe(t, before, job.plan)
	if err != nil {
		return err
	}
	if !bytes.Equal(before, after) || t.Bool("return_current_key") {
		t.Set("privatekey", pemOrBase64(after))
	}
	if !t.Bool("return_current_key") && before != nil { // no_log would hide it from later tasks as well
		_, err = t.One(protocol.Op{Op: protocol.OpSecret, Args: []value.Value{t.String("content")}})
	}
	job.report(before, after)
	return err
}

func (j *keyJob) plan(content []byte) (producer, error) {
	var unreadable error
	j.key, unreadable = keys.ParseAny(content, j.passphrase, j.spec.Type)
	rule, converts := policyOf(j.t), j.t.String("format_mismatch") == "convert"
	wrongFormat := j.key != nil && j.key.Format != j.format && j.t.String("format") != "auto_ignore"
	var replace bool
	var err error
	switch {
	case content == nil || rule == always:
		replace = true
	case unreadable != nil:
		replace, err = rule.unreadable(unreadable, "a another passphrase / no passphrase")
	case !j.spec.Fits(j.key.Public):
		replace, err = rule.mismatch("type and/or size", "")
	case wrongFormat && !converts:
		replace, err = rule.mismatch("format", " To convert the key, set `format_mismatch` to `convert`.")
	}
	switch {
	case replace:
		return j.generate, nil
	case err == nil && wrongFormat && converts:
		return j.encode, nil
	}
	return nil, err
}

func (j *keyJob) generate() (_ []byte, err error) {
	if err := keys.CheckFormat(j.spec.Type, j.format, j.passphrase); err != nil { // before the long wait
		return nil, err
	}
	if j.key, err = j.where.generate(j.t, j.spec); err != nil {
		return nil, err
	}
	return j.encode()
}

func (j *keyJob) encode() ([]byte, error) {
	if j.passphrase != "" && j.t.String("cipher") != "auto" {
		return nil, errors.New(`Cryptography backend can only use "auto" for cipher option.`)
	}
	return j.key.Encode(j.format, j.passphrase)
}

func (j *keyJob) report(before, after []byte) {
	t := j.t
	t.Set("type", j.spec.Type)
	t.Set("size", int64(j.spec.Size))
	if t.Set("fingerprint", nil); j.key != nil {
		t.Set("fingerprint", keys.Fingerprints(j.key.DER, keys.Full))
	}
	if j.spec.Type == keys.ECC {
		t.Set("curve", j.spec.Curve)
	}
	setDiff(t, before, after, func(content []byte) *value.Dict {
		key, err := keys.ParsePrivate(content, j.passphrase)
		description := value.NewDict("can_parse_key", err == nil, "key_is_consistent", nil)
		if err == nil {
			description.Update(key.Describe(keys.Brief))
		}
		return description
	})
}
