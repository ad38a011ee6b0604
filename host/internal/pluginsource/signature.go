package pluginsource

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2"
	"oras.land/oras-go/v2/content"
	"oras.land/oras-go/v2/errdef"
	"oras.land/oras-go/v2/registry/remote"

	"github.com/wasible/wasible/host/internal/cosign"
)

// Whoever can push to a repository can hang anything on an artifact.
const (
	maxSignatureSize = 1 << 20
	maxReferrers     = 1000
)

// Verify fails unless a key has signed an artifact in the source's repository, in either of cosign's layouts.
func Verify(ctx context.Context, source, artifact string, key *cosign.PublicKey) error {
	if !isRegistry(source) {
		return fmt.Errorf("%s has no signature: only a plugin in a registry can have one", Public(source))
	}
	ctx, cancel := context.WithTimeout(ctx, transferLimit)
	defer cancel()
	repository, err := openRepository(source)
	if err != nil {
		return err
	}
	subject, err := repository.Resolve(ctx, artifact)
	if err != nil {
		return fmt.Errorf("cannot fetch %s: %w", At(source, artifact), err)
	}
	signed, bundleErr := hasBundle(ctx, repository, subject, key)
	if signed {
		return nil
	}
	_, signed, simpleErr := simpleLayers(ctx, repository, subject, key)
	if signed {
		return nil
	}
	if err := errors.Join(bundleErr, simpleErr); err != nil {
		return fmt.Errorf("cannot fetch the signatures of %s: %w", source, err)
	}
	return fmt.Errorf("%s has no signature by the key %s", source, key)
}

// hasBundle looks into every referrer, as cosign lists its own under the wrong type where a registry has no referrers API.
func hasBundle(ctx context.Context, repository *remote.Repository, subject ocispec.Descriptor, key *cosign.PublicKey) (bool, error) {
	var referrers []ocispec.Descriptor
	failure := repository.Referrers(ctx, subject, "", func(page []ocispec.Descriptor) error {
		if referrers = append(referrers, page...); len(referrers) > maxReferrers {
			return fmt.Errorf("more than %d artifacts refer to it", maxReferrers)
		}
		return nil
	})
	for _, referrer := range referrers[:min(len(referrers), maxReferrers)] {
		_, manifest, err := fetchManifest(ctx, repository, referrer.Digest.String())
		signed := false
		if err == nil {
			signed, err = anySigns(ctx, repository, manifest.Layers, subject, key)
		}
		if signed {
			return true, nil
		} else if !errors.Is(err, errdef.ErrNotFound) { // a list can outlive what was deleted
			failure = errors.Join(failure, err)
		}
	}
	return false, failure
}

func simpleTag(subject ocispec.Descriptor) string {
	return strings.Replace(subject.Digest.String(), ":", "-", 1) + ".sig"
}

// simpleLayers returns the signatures under the .sig tag, and whether the key's is among them.
func simpleLayers(ctx context.Context, repository *remote.Repository, subject ocispec.Descriptor, key *cosign.PublicKey) ([]ocispec.Descriptor, bool, error) {
	_, manifest, err := fetchManifest(ctx, repository, simpleTag(subject))
	if errors.Is(err, errdef.ErrNotFound) {
		return nil, false, nil
	} else if err != nil {
		return nil, false, err
	}
	signed, err := anySigns(ctx, repository, manifest.Layers, subject, key)
	return manifest.Layers, signed, err
}

func anySigns(ctx context.Context, repository *remote.Repository, layers []ocispec.Descriptor, subject ocispec.Descriptor, key *cosign.PublicKey) (bool, error) {
	var failure error
	for _, layer := range layers {
		if layer.Size > maxSignatureSize || layer.MediaType != cosign.BundleType && layer.MediaType != cosign.SimpleType {
			continue
		}
		text, err := content.FetchAll(ctx, repository.Blobs(), layer)
		if digest := subject.Digest.String(); err == nil && (key.SignedBundle(text, digest) || key.SignedSimple(text, layer.Annotations, digest)) {
			return true, nil
		}
		failure = errors.Join(failure, err)
	}
	return false, failure
}

// sign writes both layouts, since each version of cosign looks for its own. It keeps the signatures of other keys.
func sign(ctx context.Context, repository *remote.Repository, subject ocispec.Descriptor, key *cosign.PrivateKey) error {
	signed, err := hasBundle(ctx, repository, subject, key.Public)
	if err == nil && !signed {
		err = pushBundle(ctx, repository, subject, key)
	}
	if err != nil {
		return err
	}
	others, signed, err := simpleLayers(ctx, repository, subject, key.Public)
	if err != nil || signed {
		return err
	}
	return pushSimple(ctx, repository, subject, key, others)
}

func pushBundle(ctx context.Context, repository *remote.Repository, subject ocispec.Descriptor, key *cosign.PrivateKey) error {
	text, annotations, err := key.SignBundle(subject.Digest.String())
	if err != nil {
		return err
	}
	layer, err := oras.PushBytes(ctx, repository, cosign.BundleType, text)
	if err != nil {
		return err
	}
	_, err = oras.PackManifest(ctx, repository, oras.PackManifestVersion1_1, cosign.BundleType, oras.PackManifestOptions{
		Subject: &ocispec.Descriptor{MediaType: subject.MediaType, Digest: subject.Digest, Size: subject.Size},
		Layers:  []ocispec.Descriptor{layer}, ManifestAnnotations: annotations,
	})
	return err
}

func pushSimple(ctx context.Context, repository *remote.Repository, subject ocispec.Descriptor, key *cosign.PrivateKey, layers []ocispec.Descriptor) error {
	text, annotations, err := key.SignSimple(repository.Reference.Registry+"/"+repository.Reference.Repository, subject.Digest.String())
	if err != nil {
		return err
	}
	layer, err := oras.PushBytes(ctx, repository, cosign.SimpleType, text)
	if err != nil {
		return err
	}
	layer.Annotations = annotations
	layers = append(layers, layer)
	// This layout poses as a container image, whose configuration lists its layers.
	image := ocispec.Image{RootFS: ocispec.RootFS{Type: "layers"}}
	for _, layer := range layers {
		image.RootFS.DiffIDs = append(image.RootFS.DiffIDs, layer.Digest)
	}
	if text, err = json.Marshal(image); err != nil {
		return err
	}
	config, err := oras.PushBytes(ctx, repository, ocispec.MediaTypeImageConfig, text)
	if err != nil {
		return err
	}
	manifest, err := oras.PackManifest(ctx, repository, oras.PackManifestVersion1_1, "", oras.PackManifestOptions{ConfigDescriptor: &config, Layers: layers})
	if err != nil {
		return err
	}
	return repository.Tag(ctx, manifest, simpleTag(subject))
}
