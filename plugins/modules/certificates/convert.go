package certificates

import (
	"github.com/wasible/wasible/plugins/internal/pki/keys"
	"github.com/wasible/wasible/sdk/go/plugin"
)

func convertPrivateKey(t *plugin.Task) error {
	file, err := findOutput(t, t.String("dest_path"), 0o600)
	if err != nil {
		return err
	}
	if err := file.needFolder(); err != nil {
		return err
	}
	key, err := load(t, input{"src_", "private key"}, func(content []byte) (*keys.Private, error) {
		return keys.ParseAny(content, t.String("src_passphrase"), keys.Ed25519)
	})
	if err != nil {
		return err
	}
	format, passphrase := t.String("format"), t.String("dest_passphrase")
	return file.settle(func(content []byte) (producer, error) {
		if old, err := keys.ParseAny(content, passphrase, key.Type); err == nil && old.Format == format && old.Equal(key.Public) {
			return nil, nil
		}
		return func() ([]byte, error) { return key.Encode(format, passphrase) }, nil
	})
}
