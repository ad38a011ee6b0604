package cosign

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// Since version 3, cosign keeps a signature as a bundle of this type, which refers to the artifact.
const (
	BundleType  = "application/vnd.dev.sigstore.bundle.v0.3+json"
	payloadType = "application/vnd.in-toto+json"
	// signPredicate tells a signature from an attestation, such as a report of faults, by the same key.
	signPredicate = "https://sigstore.dev/cosign/sign/v1"
)

type bundle struct {
	MediaType string `json:"mediaType"`
	Material  struct {
		PublicKey struct {
			Hint []byte `json:"hint"`
		} `json:"publicKey"`
	} `json:"verificationMaterial"`
	Envelope envelope `json:"dsseEnvelope"`
}

type envelope struct {
	Payload     []byte      `json:"payload"`
	PayloadType string      `json:"payloadType"`
	Signatures  []signature `json:"signatures"`
}

type signature struct {
	Sig []byte `json:"sig"`
}

// message is what DSSE signs.
func (e *envelope) message() []byte {
	return fmt.Appendf(nil, "DSSEv1 %d %s %d %s", len(e.PayloadType), e.PayloadType, len(e.Payload), e.Payload)
}

type statement struct {
	Type          string    `json:"_type"`
	Subject       []subject `json:"subject"`
	PredicateType string    `json:"predicateType"`
}

type subject struct {
	Digest map[string]string `json:"digest"`
}

// SignBundle returns a bundle that signs an artifact's digest, and the annotations of the manifest that holds it.
func (k *PrivateKey) SignBundle(digest string) (layer []byte, annotations map[string]string, err error) {
	algorithm, sum, _ := strings.Cut(digest, ":")
	payload, err := json.Marshal(statement{"https://in-toto.io/Statement/v1", []subject{{map[string]string{algorithm: sum}}}, signPredicate})
	if err != nil {
		return nil, nil, err
	}
	b := bundle{MediaType: BundleType, Envelope: envelope{Payload: payload, PayloadType: payloadType}}
	sig, err := k.sign(b.Envelope.message())
	if err != nil {
		return nil, nil, err
	}
	b.Material.PublicKey.Hint, b.Envelope.Signatures = hash(k.Public.der), []signature{{sig}}
	layer, err = json.Marshal(b)
	return layer, map[string]string{"dev.sigstore.bundle.content": "dsse-envelope", "dev.sigstore.bundle.predicateType": signPredicate}, err
}

// SignedBundle reports whether a bundle is this key's signature of a digest.
func (k *PublicKey) SignedBundle(layer []byte, digest string) bool {
	var b bundle
	if json.Unmarshal(layer, &b) != nil || b.Envelope.PayloadType != payloadType {
		return false
	}
	var s statement
	algorithm, sum, _ := strings.Cut(digest, ":")
	message := b.Envelope.message()
	return slices.ContainsFunc(b.Envelope.Signatures, func(s signature) bool { return k.verifies(message, s.Sig) }) &&
		json.Unmarshal(b.Envelope.Payload, &s) == nil && s.PredicateType == signPredicate &&
		slices.ContainsFunc(s.Subject, func(s subject) bool { return sum != "" && s.Digest[algorithm] == sum })
}
