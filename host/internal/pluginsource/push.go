package pluginsource

import (
	"context"
	"errors"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2"
	"oras.land/oras-go/v2/content/memory"
	"oras.land/oras-go/v2/errdef"

	"github.com/wasible/wasible/host/internal/cosign"
)

// Upload is a plugin to push.
type Upload struct {
	Name  string
	Wasm  []byte
	Key   *cosign.PrivateKey // signs it, if set
	Force bool               // the tag may be taken from other content
}

// Push uploads a plugin, and returns a source that names this very upload.
func Push(ctx context.Context, target string, upload Upload) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, transferLimit)
	defer cancel()
	repository, err := openRepository(target)
	if err != nil {
		return "", err
	}
	staged := memory.New()
	artifact, err := upload.pack(ctx, staged)
	if err != nil {
		return "", err
	}
	tag := repository.Reference.ReferenceOrDefault()
	switch there, err := repository.Resolve(ctx, tag); {
	case errors.Is(err, errdef.ErrNotFound):
	case err != nil:
		return "", err
	case there.Digest != artifact.Digest && !upload.Force:
		return "", errors.New("that version exists, with other content. Give this one a new tag, or overwrite it with --force")
	}
	if err := oras.CopyGraph(ctx, staged, repository, artifact, oras.DefaultCopyGraphOptions); err != nil {
		return "", err
	}
	// The tag comes last, so that it never names what is not yet signed.
	if upload.Key != nil {
		if err := sign(ctx, repository, artifact, upload.Key); err != nil {
			return "", err
		}
	}
	return At(target, artifact.Digest.String()), repository.Tag(ctx, artifact, tag)
}

func (u Upload) pack(ctx context.Context, store *memory.Store) (ocispec.Descriptor, error) {
	layer, err := oras.PushBytes(ctx, store, layerType, u.Wasm)
	if err != nil {
		return layer, err
	}
	layer.Annotations = map[string]string{ocispec.AnnotationTitle: u.Name + ".wasm"}
	return oras.PackManifest(ctx, store, oras.PackManifestVersion1_1, artifactType, oras.PackManifestOptions{
		Layers: []ocispec.Descriptor{layer},
		// With a fixed time, the same plugin always gets the same digest.
		ManifestAnnotations: map[string]string{ocispec.AnnotationCreated: "1970-01-01T00:00:00Z"},
	})
}
