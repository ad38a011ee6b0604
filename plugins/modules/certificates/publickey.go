package certificates

import (
	"bytes"

	"github.com/wasible/wasible/plugins/internal/pki/keys"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/value"
)

func publicKey(t *plugin.Task) error {
	file, err := openOutput(t, anyMode)
	if err != nil {
		return err
	}
	before, fingerprint := file.content, value.NewDict()
	derive := func() ([]byte, error) {
		key, err := keyInput.key(t)
		if err != nil {
			return nil, err
		}
		if !t.Check {
			fingerprint = keys.Fingerprints(key.DER, keys.Full)
		}
		if t.String("format") == "PEM" {
			return key.PEM(), nil
		}
		public, err := key.SSH()
		return []byte(public.Line()), err
	}
	err = file.settle(func(content []byte) (producer, error) {
		if content == nil || t.Bool("force") {
			return derive, nil
		}
		wanted, err := derive()
		if err == nil && bytes.Equal(wanted, tidyPublicKey(content)) {
			return nil, nil
		}
		return derive, nil // which reports the error
	})
	if err != nil {
		return err
	}
	t.Set("privatekey", t.Options.At("privatekey_path"))
	t.Set("format", t.String("format"))
	t.Set("fingerprint", fingerprint)
	file.report("publickey", asText)
	setDiff(t, before, file.content, func(content []byte) *value.Dict {
		key, err := keys.ParsePublic(content)
		if err != nil {
			return parsed("can_parse_key", nil, err)
		}
		return parsed("can_parse_key", key.Describe(keys.Brief), nil)
	})
	return nil
}

// tidyPublicKey writes a key of either form as we would, without a comment.
func tidyPublicKey(content []byte) []byte {
	if key, err := keys.ParsePublic(content); err == nil {
		return key.PEM()
	}
	if key, _ := keys.ParseSSHPublic(content); key != "" {
		return []byte(key.Line())
	}
	return nil
}
