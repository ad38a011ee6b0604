package certificates

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wasible/wasible/plugins/internal/pki/keys"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/value"
)

// pairJob is one run of openssh_keypair.
type pairJob struct {
	t                        *plugin.Task
	private, public          *output
	kind, format, passphrase string
	size                     int
	// likeKeygen says that Ansible would use ssh-keygen and not its library. Their files differ in small ways.
	likeKeygen bool
	key        *keys.SSHKey // nil if there is none that can be read
}

func keyPair(t *plugin.Task) (err error) {
	j := &pairJob{t: t, kind: t.String("type"), format: t.String("private_key_format"), passphrase: t.String("passphrase")}
	if err := j.readOptions(); err != nil {
		return err
	}
	if j.private, err = openOutput(t, anyMode); err != nil {
		return err
	}
	if j.public, err = findOutput(t, j.private.path+".pub", anyMode); err != nil {
		return err
	}
	j.private.private = true
	var unreadable error
	j.key, unreadable = keys.ParseSSH(j.private.content, j.passphrase)
	before, after := j.describe(), value.NewDict()
	j.report()
	if isAbsent(t) {
		err = errors.Join(j.private.remove(), j.public.remove())
	} else if err = j.settle(unreadable); err == nil {
		after = j.describe()
		j.report()
	}
	if t.Diff {
		t.Set("diff", value.NewDict("before", before, "after", after))
	}
	return err
}

func (j *pairJob) readOptions() error {
	backend := j.t.String("backend")
	j.likeKeygen = backend == "opensshbin" || backend == "auto" && j.passphrase == ""
	j.size = cmp.Or(j.t.Int("size"), map[string]int{"rsa": 4096, "rsa1": 4096, "dsa": 1024, "ecdsa": 256}[j.kind])
	switch {
	case j.likeKeygen && j.format != "auto":
		return errors.New("'auto' is the only valid option for 'private_key_format' when 'backend' is not 'cryptography'")
	case j.likeKeygen && j.passphrase != "": // Ansible would write the key in the clear
		return errors.New("a passphrase needs the backend auto or cryptography")
	case j.kind == "rsa1" && !isAbsent(j.t):
		return errors.New("keys of type rsa1 are not implemented, and OpenSSH has dropped them: use rsa")
	case j.kind == "rsa" && j.size < 1024:
		return errors.New("For RSA keys, the minimum size is 1024 bits and the default is 4096 bits.")
	case j.kind == "dsa" && j.size != 1024:
		return errors.New("DSA keys must be exactly 1024 bits as specified by FIPS 186-2.")
	case j.kind == "ecdsa" && !slices.Contains([]int{256, 384, 521}, j.size):
		return errors.New("For ECDSA keys, the size must be 256, 384 or 521 bits.")
	case j.kind == "ed25519":
		j.size = 256
	}
	return nil
}

func (j *pairJob) settle(unreadable error) error {
	replace, err := j.needsNewKey(unreadable)
	if err != nil {
		return err
	}
	var private, public producer
	old, comment := keys.ParseSSHPublic(j.public.content)
	switch wrongComment := j.t.Has("comment") && comment != j.t.String("comment"); {
	case replace:
		private, public = j.generate, j.publicLine(true)
	case old != j.key.Public || wrongComment:
		if public = j.publicLine(false); j.likeKeygen && j.t.String("comment") != "" {
			private = func() ([]byte, error) { return j.key.WithComment(j.t.String("comment")) }
		}
	}
	if err := j.private.update(private); err != nil {
		return err
	}
	return j.public.update(public)
}

func (j *pairJob) needsNewKey(unreadable error) (bool, error) {
	rule := policyOf(j.t)
	switch {
	case j.private.content == nil || rule == always:
		return true, nil
	case unreadable != nil:
		return rule.unreadable(unreadable, "a passphrase")
	}
	if kind, size := j.key.Public.Kind(); kind != j.kind || size != j.size || j.format != "auto" && j.format != j.key.Format {
		return rule.mismatch("type and/or size", "")
	}
	return false, nil
}

func (j *pairJob) generate() (content []byte, err error) {
	kind := map[string]string{"rsa": keys.RSA, "dsa": keys.DSA, "ecdsa": keys.ECC, "ed25519": keys.Ed25519}[j.kind]
	pair, err := hostOrController.generate(j.t, keys.Spec{Type: kind, Size: j.size, Curve: fmt.Sprintf("secp%dr1", j.size)})
	if err != nil {
		return nil, err
	}
	j.key = &keys.SSHKey{Format: keys.OpenSSH}
	if j.key.Public, err = pair.SSH(); err != nil {
		return nil, err
	}
	if j.format == "auto" || j.format == keys.OpenSSH {
		return pair.EncodeSSH(j.t.String("comment"), j.passphrase)
	}
	j.key.Format = j.format
	return pair.Encode(j.format, j.passphrase)
}

func (j *pairJob) publicLine(isNew bool) producer {
	return func() ([]byte, error) {
		line, comment := j.key.Public.Line(), j.t.String("comment")
		if comment != "" || isNew && j.likeKeygen {
			line += " " + comment
		}
		if j.likeKeygen {
			line += "\n"
		}
		return []byte(line), nil
	}
}

func (j *pairJob) describe() *value.Dict {
	description := value.NewDict()
	if j.key != nil {
		kind, size := j.key.Public.Kind()
		format := ""
		if !j.likeKeygen {
			format = strings.ToUpper(j.key.Format)
		}
		description = value.NewDict("size", int64(size), "type", kind, "fingerprint", j.key.Public.Fingerprint(), "format", format)
	}
	if public, comment := keys.ParseSSHPublic(j.public.content); public != "" {
		description.Update(value.NewDict("comment", comment, "public_key", public.Data()))
	}
	return description
}

func (j *pairJob) report() {
	public, comment := keys.ParseSSHPublic(j.public.content)
	j.t.Result.Update(value.NewDict("size", int64(j.size), "type", j.kind, "filename", j.private.path, "fingerprint", "", "public_key", "", "comment", comment))
	if j.key != nil {
		j.t.Set("fingerprint", j.key.Public.Fingerprint())
	}
	if public != "" {
		j.t.Set("public_key", public.Line())
	}
}
