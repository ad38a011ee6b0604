package pkcs12

import (
	"crypto/hmac"
	"errors"
	"fmt"

	xpkcs12 "golang.org/x/crypto/pkcs12"

	"github.com/wasible/wasible/plugins/internal/pki/certs"
	"github.com/wasible/wasible/plugins/internal/pki/der"
	"github.com/wasible/wasible/plugins/internal/pki/keys"
	"github.com/wasible/wasible/plugins/internal/pki/pbe"
)

var errInvalid = errors.New("Invalid password or PKCS12 data")

// reader gathers the bags of an archive.
type reader struct {
	passphrase   string
	key          *keys.Private
	certificates []named
}

type named struct {
	name string
	data []byte
}

// Parse reads an archive. Its Certificate is the one that belongs to its key, so without a key all are Others.
func Parse(data []byte, passphrase string) (*Archive, error) {
	r := &reader{passphrase: passphrase}
	err := r.read(data)
	if errors.Is(err, errors.ErrUnsupported) {
		if r = (&reader{passphrase: passphrase}); r.readLegacy(data) == nil {
			err = nil
		}
	}
	switch {
	case errors.Is(err, errors.ErrUnsupported):
		return nil, err
	case err != nil:
		return nil, errInvalid
	}
	archive := &Archive{Key: r.key}
	for _, each := range r.certificates {
		certificate, err := certs.CertificateFromDER(each.data)
		switch {
		case err != nil:
			return nil, err
		case archive.Certificate == nil && r.key != nil && r.key.Equal(certificate.Key):
			archive.Certificate, archive.Name = each.data, each.name
		default:
			archive.Others = append(archive.Others, each.data)
		}
	}
	return archive, nil
}

func (r *reader) read(data []byte) error {
	file, err := der.ParseSequence(data, der.Integer, der.Sequence)
	if err != nil {
		return err
	}
	content := file.At(1, 1, 0).Body
	if err := r.checkSeal(file.At(2), content); err != nil {
		return err
	}
	safes, err := der.ParseSequence(content)
	for _, safe := range safes.Items {
		if err := r.readSafe(safe); err != nil {
			return err
		}
	}
	return err
}

func (r *reader) checkSeal(seal der.Node, content []byte) error {
	if !seal.Exists() {
		return nil
	}
	id := seal.At(0, 0, 0).OID()
	hash, known := keys.Hashes[id]
	if !known {
		return fmt.Errorf("%w: an archive that is sealed with %s", errors.ErrUnsupported, id)
	}
	fits := func(password []byte) bool {
		return hmac.Equal(seal.At(0, 1).Body, mac(hash, password, seal.At(1).Body, int(seal.At(2).Int().Int64()), content))
	}
	// Programs differ on whether no password is the empty one.
	if fits(pbe.Password(r.passphrase)) || r.passphrase == "" && fits(nil) {
		return nil
	}
	return errInvalid
}

func (r *reader) readSafe(safe der.Node) (err error) {
	content := safe.At(1, 0).Body
	if sealed := safe.At(1, 0, 1); safe.At(0).OID() == oidEncryptedData {
		if content, err = pbe.Decrypt(sealed.At(1), r.passphrase, sealed.At(2).Body); err != nil {
			return err
		}
	}
	bags, err := der.ParseSequence(content)
	for _, bag := range bags.Items {
		if err := r.readBag(bag); err != nil {
			return err
		}
	}
	return err
}

func (r *reader) readBag(bag der.Node) (err error) {
	content := bag.At(1, 0)
	switch kind := bag.At(0).OID(); {
	case kind == oidCertBag:
		found := named{data: content.At(1, 0).Body}
		for _, attribute := range bag.At(2).Items {
			if attribute.At(0).OID() == oidFriendlyName {
				found.name = attribute.At(1, 0).Text()
			}
		}
		r.certificates = append(r.certificates, found)
	case r.key != nil: // the first key is the archive's
	case kind == oidKeyBag:
		r.key, err = keys.PrivateFromDER(content.Raw)
	case kind == oidSealedKeyBag:
		var opened []byte
		if opened, err = pbe.Decrypt(content.At(0), r.passphrase, content.At(1).Body); err == nil {
			r.key, err = keys.PrivateFromDER(opened)
		}
	}
	return err
}

// readLegacy reads an archive that uses RC2, as OpenSSL wrote them before version 3.
func (r *reader) readLegacy(data []byte) error {
	blocks, err := xpkcs12.ToPEM(data, r.passphrase)
	for _, block := range blocks {
		if block.Type == "CERTIFICATE" {
			r.certificates = append(r.certificates, named{block.Headers["friendlyName"], block.Bytes})
			continue
		}
		// Whatever the label says, the key is in its traditional form.
		if r.key, err = keys.ParsePrivate(der.PEM("RSA PRIVATE KEY", block.Bytes), ""); err != nil {
			r.key, err = keys.ParsePrivate(der.PEM("EC PRIVATE KEY", block.Bytes), "")
		}
	}
	return err
}
