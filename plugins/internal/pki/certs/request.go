package certs

import (
	"errors"
	"slices"

	"github.com/wasible/wasible/plugins/internal/pki/der"
	"github.com/wasible/wasible/plugins/internal/pki/keys"
)

const labelRequest = "CERTIFICATE REQUEST"

// The attribute that holds a request's extensions, and Microsoft's older one.
const oidExtensionRequest, oidMicrosoftRequest = "1.2.840.113549.1.9.14", "1.3.6.1.4.1.311.2.1.14"

// Request is a certificate signing request.
type Request struct {
	Subject    Name
	Key        *keys.Public
	Extensions Extensions
	signed     der.Node
}

// ParseRequest reads the first request in PEM text.
func ParseRequest(text []byte) (*Request, error) {
	blocks := der.Blocks(text, labelRequest, "NEW "+labelRequest)
	if blocks == nil {
		return nil, errors.New("it holds no certificate signing request in PEM form")
	}
	signed, err := der.ParseSequence(blocks[0].Bytes, der.Sequence, der.Sequence, der.BitString)
	content := signed.At(0)
	if err != nil || !content.Begins(der.Integer, der.Sequence, der.Sequence) {
		return nil, der.ErrMalformed
	}
	r := &Request{Subject: readName(content.At(1)), signed: signed}
	for _, attribute := range content.Find(der.Nested).Items {
		if id := attribute.At(0).OID(); id == oidExtensionRequest || id == oidMicrosoftRequest {
			r.Extensions = readExtensions(attribute.At(1, 0))
		}
	}
	r.Key, err = keys.PublicFromDER(content.At(2).Raw)
	return r, err
}

// Verify checks that the request was signed with its own key.
func (r *Request) Verify() error { return r.Key.Verify(r.signed) }

// Request returns what the draft says, for a key.
func (d *Draft) Request(key *keys.Public) (*Request, error) {
	subject, err := NewName(d.Subject)
	if err != nil {
		return nil, err
	}
	extensions, err := d.extensions(key)
	return &Request{Subject: subject, Key: key, Extensions: extensions}, err
}

// Sign writes the request in PEM.
func (r *Request) Sign(signer *keys.Signer) ([]byte, error) {
	var attribute []byte
	if r.Extensions != nil {
		attribute = der.Seq(der.OID(oidExtensionRequest), der.SetOf(r.Extensions.encode()))
	}
	signed, err := signer.Sign(der.Seq(der.Small(0), r.Subject.raw, r.Key.DER, der.Make(der.Nested, attribute)))
	return der.PEM(labelRequest, signed), err
}

// Serves reports whether r says what a draft's request does. It may have extensions that no draft decides.
func (r *Request) Serves(wanted *Request, ordered bool) bool {
	for _, each := range draftedExtensions {
		own, other := r.Extensions.get(each.oid), wanted.Extensions.get(each.oid)
		if own.Critical != other.Critical || !sameSet(own.meaning(), other.meaning()) {
			return false
		}
	}
	return r.Subject.Serves(wanted.Subject, ordered) && r.Key.Equal(wanted.Key) && !errors.Is(r.Verify(), keys.ErrSignature)
}

// meaning lists what an extension says, in parts whose order does not matter.
func (e Extension) meaning() []string {
	content := e.content()
	names := func(prefix string, nodes []der.Node) (texts []string) {
		for _, node := range nodes {
			text, err := AsStored.showOne(node)
			if err != nil {
				text = string(node.Raw)
			}
			texts = append(texts, prefix+text)
		}
		return texts
	}
	switch e.OID {
	case "":
		return nil
	case oidAltNames, oidExtendedKeyUsage:
		return names("", content.Items)
	case oidKeyUsage:
		return usagesIn(content)
	case oidNameConstraints:
		return slices.Concat(names("+", subtrees(content.Find(der.Nested))), names("-", subtrees(content.Find(der.Nested+1))))
	}
	return []string{string(e.Value)}
}
