// Package certificates holds the filters of community.crypto.
package certificates

import (
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/wasible/wasible/plugins/filters/internal/define"
	"github.com/wasible/wasible/plugins/internal/pki/certs"
	"github.com/wasible/wasible/plugins/internal/pki/der"
	"github.com/wasible/wasible/plugins/internal/pki/keys"
	"github.com/wasible/wasible/sdk/value"
)

// Register adds the filters to the pack.
func Register() {
	define.Filter("x509_certificate_info", "data, name_encoding='ignore'", described(certs.ParseCertificate))
	define.Filter("openssl_csr_info", "data, name_encoding='ignore'", described(certs.ParseRequest))
	define.Filter("x509_crl_info", "data, name_encoding='ignore', list_revoked_certificates=True", revocationListInfo)
	define.Filter("openssl_privatekey_info", "data, passphrase=None, return_private_key_data=False", privateKeyInfo)
	define.Filter("openssl_publickey_info", "data", publicKeyInfo)
	define.Filter("split_pem", "data", splitPEM)
	define.Filter("parse_serial", "input", parseSerial)
	define.Filter("to_serial", "input", toSerial)
}

// text returns an argument that is text or bytes.
func text(a *define.Args, name string) string {
	if data, isBytes := a.Value(name).(value.Bytes); isBytes {
		return string(data)
	}
	return a.String(name)
}

type describable interface {
	Describe(certs.View) (*value.Dict, error)
}

func described[T describable](parse func([]byte) (T, error)) define.Func {
	return func(a *define.Args) (value.Value, error) {
		encoding := certs.Encoding(text(a, "name_encoding"))
		if !slices.Contains([]certs.Encoding{certs.AsStored, certs.IDNA, certs.Unicode}, encoding) {
			return nil, fmt.Errorf(`The name_encoding option must be one of the values "ignore", "idna", or "unicode", not %q`, encoding)
		}
		found, err := parse([]byte(text(a, "data")))
		if err != nil {
			return nil, err
		}
		return found.Describe(certs.View{Encoding: encoding, Detail: keys.Full, Now: time.Now()})
	}
}

func revocationListInfo(a *define.Args) (value.Value, error) {
	description, err := described(certs.ParseRevocationList)(a)
	if all, _ := description.(*value.Dict); all != nil && !a.Bool("list_revoked_certificates") {
		all.Delete("revoked_certificates")
	}
	return description, err
}

func privateKeyInfo(a *define.Args) (value.Value, error) {
	var passphrase string
	if a.Value("passphrase") != nil {
		passphrase = text(a, "passphrase")
	}
	key, err := keys.ParsePrivate([]byte(text(a, "data")), passphrase)
	if err != nil {
		return nil, err
	}
	description := key.Describe(keys.Full)
	if a.Bool("return_private_key_data") {
		description.Set("private_data", key.SecretNumbers())
	}
	return description, nil
}

func publicKeyInfo(a *define.Args) (value.Value, error) {
	key, err := keys.ParsePublic([]byte(text(a, "data")))
	if err != nil {
		return nil, err
	}
	return key.Describe(keys.Full), nil
}

var pemBlock = regexp.MustCompile(`(?m)^-----BEGIN .*\n(?s:.*?)^-----END .*\n?`)

func splitPEM(a *define.Args) (value.Value, error) {
	return value.Strings(pemBlock.FindAllString(text(a, "data"), -1)), nil
}

func parseSerial(a *define.Args) (value.Value, error) {
	serial, err := certs.ParseSerial(text(a, "input"))
	if err != nil {
		return nil, err
	}
	return value.Integer(serial), nil
}

func toSerial(a *define.Args) (value.Value, error) {
	given := a.Value("input")
	number, isBig := given.(*big.Int)
	if small, isSmall := define.Int(given); isSmall {
		number = big.NewInt(int64(small))
	} else if !isBig {
		return nil, errors.New("The input for the community.crypto.to_serial filter must be an integer; got " + define.Class(given) + " instead")
	}
	if number.Sign() < 0 {
		return nil, errors.New("The input for the community.crypto.to_serial filter must not be negative")
	}
	return strings.ToUpper(der.Hex(number.FillBytes(make([]byte, max(1, len(number.Bytes())))))), nil
}
