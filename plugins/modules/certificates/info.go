package certificates

import (
	"fmt"

	"github.com/wasible/wasible/plugins/internal/pki/certs"
	"github.com/wasible/wasible/plugins/internal/pki/keys"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/value"
)

func setKeyUnread(t *plugin.Task) {
	t.Result.Update(value.NewDict("can_load_key", false, "can_parse_key", false, "key_is_consistent", nil))
}

func privateKeyInfo(t *plugin.Task) error {
	setKeyUnread(t)
	in := input{what: "private key"}
	content, err := in.read(t)
	if err != nil {
		return err
	}
	t.Set("can_load_key", true)
	key, err := keys.ParsePrivate(content, t.String("passphrase"))
	if err != nil {
		return in.explain(err)
	}
	t.Set("can_parse_key", true)
	t.Result.Update(key.Describe(keys.Full))
	if t.Bool("return_private_key_data") {
		t.Set("private_data", key.SecretNumbers())
	}
	if t.Bool("check_consistency") {
		checkConsistency(t, key)
	}
	return nil
}

// checkConsistency answers for the types for which Ansible does. Reading such a key has derived its public half from the private one.
func checkConsistency(t *plugin.Task, key *keys.Private) {
	if key.Type == keys.RSA || key.Type == keys.X25519 || key.Secret == nil {
		t.Warn("Cannot determine consistency for key of type " + key.Type)
		return
	}
	t.Set("key_is_consistent", true)
}

func publicKeyInfo(t *plugin.Task) error {
	setKeyUnread(t) // Ansible leaves them so even for a key that it has read
	key, err := load(t, input{what: "public key"}, keys.ParsePublic)
	if err == nil {
		t.Result.Update(key.Describe(keys.Full))
	}
	return err
}

func fullView(t *plugin.Task) certs.View {
	return certs.View{Encoding: certs.Encoding(t.String("name_encoding")), Detail: keys.Full}
}

func requestInfo(t *plugin.Task) error {
	found, err := load(t, input{what: requestInput.what}, certs.ParseRequest)
	if err != nil {
		return err
	}
	description, err := found.Describe(fullView(t))
	if err != nil {
		return err
	}
	t.Result.Update(description)
	return nil
}

func certificateInfo(t *plugin.Task) error {
	found, err := load(t, input{what: "certificate"}, certs.ParseAnyCertificate)
	if err != nil {
		return err
	}
	view := fullView(t)
	view.Now = hostTime(t)
	description, err := found.Describe(view)
	if err != nil {
		return err
	}
	times, _ := t.Options.At("valid_at").(*value.Dict)
	valid := value.NewDict()
	for name, given := range times.All() {
		option := "valid_at." + value.Str(name)
		text, isText := value.AsString(given)
		if !isText {
			return fmt.Errorf("The value for %s must be of type string (got <class '%s'>)", option, value.TypeName(given))
		}
		at, err := certs.ParseTime(option, text, view.Now)
		if err != nil {
			return err
		}
		valid.Set(name, !at.Before(found.NotBefore) && !at.After(found.NotAfter))
	}
	t.Result.Update(description)
	t.Set("valid_at", valid)
	return nil
}
