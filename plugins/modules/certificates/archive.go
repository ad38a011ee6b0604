package certificates

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"

	"github.com/wasible/wasible/plugins/internal/fileattr"
	"github.com/wasible/wasible/plugins/internal/pki/certs"
	"github.com/wasible/wasible/plugins/internal/pki/keys"
	"github.com/wasible/wasible/plugins/internal/pki/pkcs12"
	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/go/plugin"
)

func archive(t *plugin.Task) error {
	file, err := openOutput(t, 0o400)
	if err != nil {
		return err
	}
	plan := planExport
	if t.String("action") == "parse" {
		plan = planUnpack
	}
	if err := file.settle(func(content []byte) (producer, error) { return plan(t, content) }); err != nil {
		return err
	}
	if t.Has("privatekey_path") {
		t.Set("privatekey_path", t.String("privatekey_path"))
	}
	if file.file != nil && !t.Check {
		t.Set("mode", fileattr.Octal(file.entry.Mode, 4))
	}
	file.report("pkcs12", base64.StdEncoding.EncodeToString)
	return nil
}

func planExport(t *plugin.Task, content []byte) (producer, error) {
	wanted, err := archiveOf(t)
	if err != nil {
		return nil, err
	}
	protection := pkcs12.Protection{Passphrase: t.String("passphrase")}
	if t.String("encryption_level") == "compatibility2022" {
		protection.LegacyRounds = cmp.Or(max(t.Int("iter_size"), 0), 50000)
	}
	if content != nil && !t.Bool("force") {
		if old, err := pkcs12.Parse(content, protection.Passphrase); isUnsupported(err) {
			return nil, fmt.Errorf("%s is left alone, as it cannot be checked: %w", t.String("path"), err)
		} else if err == nil && sameArchive(old, wanted) {
			return nil, nil
		}
	}
	return func() ([]byte, error) {
		if wanted.Name == "" {
			return nil, errors.New("Friendly_name is required")
		}
		return wanted.Encode(protection)
	}, nil
}

func sameArchive(a, b *pkcs12.Archive) bool {
	inOrder := func(all [][]byte) [][]byte { return slices.SortedFunc(slices.Values(all), bytes.Compare) }
	sameKey := a.Key == nil && b.Key == nil || a.Key != nil && b.Key != nil && a.Key.Equal(b.Key.Public) && a.Name == b.Name
	return sameKey && bytes.Equal(a.Certificate, b.Certificate) && slices.EqualFunc(inOrder(a.Others), inOrder(b.Others), bytes.Equal)
}

// archiveOf reads what the task puts in an archive.
func archiveOf(t *plugin.Task) (a *pkcs12.Archive, err error) {
	a = &pkcs12.Archive{Name: t.String("friendly_name")}
	if keyInput.given(t) {
		if a.Key, err = keyInput.key(t); err != nil {
			return nil, err
		}
	}
	if in := (input{"certificate_", "certificate"}); in.given(t) {
		own, err := load(t, in, certs.ParseCertificate)
		if err != nil {
			return nil, err
		}
		if a.Certificate = own.DER(); a.Key != nil && !a.Key.Equal(own.Key) {
			return nil, errors.New("Certificate public key and provided private key do not match")
		}
	}
	a.Others, err = otherCertificates(t)
	return a, err
}

func otherCertificates(t *plugin.Task) (all [][]byte, err error) {
	var batch program.Batch
	var files []*program.Answer
	for _, path := range t.Strings("other_certificates") {
		files = append(files, batch.Add(program.Read(path)))
	}
	batch.Send(t)
	sources := t.Strings("other_certificates_content")
	for _, file := range files {
		if file.Error != nil {
			return nil, file.Error
		}
		sources = append(sources, string(file.Data))
	}
	for i, source := range sources {
		found := certs.Split([]byte(source))
		if !t.Bool("other_certificates_parse_all") {
			first, err := certs.ParseAnyCertificate([]byte(source))
			if err != nil {
				return nil, fmt.Errorf("The other certificate #%d cannot be read: %w", i+1, err)
			}
			found = [][]byte{first.DER()}
		}
		all = append(all, found...)
	}
	return all, nil
}

func planUnpack(t *plugin.Task, content []byte) (producer, error) {
	unpack := func() ([]byte, error) {
		packed, err := t.ReadFile(t.String("src"))
		if err != nil {
			return nil, err
		}
		found, err := pkcs12.Parse(packed, t.String("passphrase"))
		if err != nil {
			return nil, err
		}
		return unpacked(found)
	}
	if content != nil && !t.Bool("force") {
		if wanted, err := unpack(); err == nil && bytes.Equal(wanted, content) {
			return nil, nil
		}
	}
	return unpack, nil // which reports the error
}

func unpacked(a *pkcs12.Archive) (text []byte, err error) {
	if a.Key != nil {
		text, err = a.Key.Encode(keys.UsualFormat(a.Key.Type), "")
	}
	for _, each := range append([][]byte{a.Certificate}, a.Others...) {
		if each != nil {
			text = append(text, certs.PEM(each)...)
		}
	}
	return text, err
}
