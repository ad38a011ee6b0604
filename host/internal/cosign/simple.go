package cosign

import (
	"encoding/base64"
	"encoding/json"
)

// Up to version 2, cosign keeps a signature as a layer of this type, under a tag that ends in .sig.
const (
	SimpleType          = "application/vnd.dev.cosign.simplesigning.v1+json"
	signatureAnnotation = "dev.cosignproject.cosign/signature"
	claimType           = "cosign container image signature"
)

type claim struct {
	Critical struct {
		Identity struct {
			Repository string `json:"docker-reference"`
		} `json:"identity"`
		Image struct {
			Digest string `json:"docker-manifest-digest"`
		} `json:"image"`
		Type string `json:"type"`
	} `json:"critical"`
	Optional any `json:"optional"`
}

// SignSimple returns the content and annotations of a layer that signs an artifact's digest.
func (k *PrivateKey) SignSimple(repository, digest string) (layer []byte, annotations map[string]string, err error) {
	var c claim
	c.Critical.Identity.Repository, c.Critical.Image.Digest, c.Critical.Type = repository, digest, claimType
	if layer, err = json.Marshal(c); err != nil {
		return nil, nil, err
	}
	signature, err := k.sign(layer)
	return layer, map[string]string{signatureAnnotation: base64.StdEncoding.EncodeToString(signature)}, err
}

// SignedSimple reports whether a layer is this key's signature of a digest.
// Like cosign, it ignores the repository, so that a mirror's copy counts.
func (k *PublicKey) SignedSimple(layer []byte, annotations map[string]string, digest string) bool {
	signature, err := base64.StdEncoding.DecodeString(annotations[signatureAnnotation])
	var c claim
	return err == nil && k.verifies(layer, signature) && json.Unmarshal(layer, &c) == nil &&
		c.Critical.Type == claimType && c.Critical.Image.Digest == digest
}
