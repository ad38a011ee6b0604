package pluginsource

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2"
	"oras.land/oras-go/v2/content"
	"oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"
	"oras.land/oras-go/v2/registry/remote/retry"

	"github.com/wasible/wasible/host/internal/catalog"
)

const (
	ociScheme    = "oci://"
	artifactType = "application/vnd.wasible.plugin.v1"
	layerType    = "application/wasm"
)

func openRepository(source string) (*remote.Repository, error) {
	if !strings.HasPrefix(strings.ToLower(source), ociScheme) || Public(source) != source {
		return nil, errors.New("expected " + ociScheme + "REGISTRY/NAME:TAG, with credentials from \"docker login\"")
	}
	repository, err := remote.NewRepository(source[len(ociScheme):])
	if err != nil {
		return nil, err
	}
	store, err := credentials.NewStoreFromDocker(credentials.StoreOptions{})
	if err != nil {
		return nil, err
	}
	repository.Client = &auth.Client{Client: retry.DefaultClient, Cache: auth.NewCache(), Credential: credentials.Credential(store)}
	host := (&url.URL{Host: repository.Reference.Registry}).Hostname()
	repository.PlainHTTP = host == "localhost" || net.ParseIP(host).IsLoopback()
	return repository, nil
}

func pull(ctx context.Context, source, digest string) ([]byte, error) {
	repository, err := openRepository(source)
	if err != nil {
		return nil, err
	}
	var layer ocispec.Descriptor
	if digest != "" {
		layer, err = repository.Blobs().Resolve(ctx, digest)
	} else {
		layer, err = findLayer(ctx, repository)
	}
	if err != nil {
		return nil, err
	}
	if layer.Size > catalog.MaxPluginSize {
		return nil, errTooLarge
	}
	return content.FetchAll(ctx, repository.Blobs(), layer)
}

// findLayer takes any artifact with one Wasm layer, or with only one layer, as "oras push" makes it.
func findLayer(ctx context.Context, repository *remote.Repository) (ocispec.Descriptor, error) {
	_, text, err := oras.FetchBytes(ctx, repository, repository.Reference.ReferenceOrDefault(), oras.DefaultFetchBytesOptions)
	if err != nil {
		return ocispec.Descriptor{}, err
	}
	var artifact ocispec.Manifest
	if err := json.Unmarshal(text, &artifact); err != nil {
		return ocispec.Descriptor{}, fmt.Errorf("its manifest is malformed: %w", err)
	}
	layers := artifact.Layers
	if len(layers) > 1 {
		layers = slices.DeleteFunc(layers, func(layer ocispec.Descriptor) bool { return layer.MediaType != layerType })
	}
	if len(layers) != 1 {
		return ocispec.Descriptor{}, errors.New("it is not a plugin, which has one layer of the type " + layerType)
	}
	return layers[0], nil
}

// Push uploads a plugin, and returns a source that names this very upload.
func Push(ctx context.Context, target, name string, wasm []byte) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, transferLimit)
	defer cancel()
	repository, err := openRepository(target)
	if err != nil {
		return "", err
	}
	layer, err := oras.PushBytes(ctx, repository, layerType, wasm)
	if err != nil {
		return "", err
	}
	layer.Annotations = map[string]string{ocispec.AnnotationTitle: name + ".wasm"}
	artifact, err := oras.PackManifest(ctx, repository, oras.PackManifestVersion1_1, artifactType, oras.PackManifestOptions{
		Layers: []ocispec.Descriptor{layer},
		// With a fixed time, the same plugin always gets the same digest.
		ManifestAnnotations: map[string]string{ocispec.AnnotationCreated: "1970-01-01T00:00:00Z"},
	})
	if err != nil {
		return "", err
	}
	if err := repository.Tag(ctx, artifact, repository.Reference.ReferenceOrDefault()); err != nil {
		return "", err
	}
	exact := repository.Reference
	exact.Reference = artifact.Digest.String()
	return ociScheme + exact.String(), nil
}
