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
	"oras.land/oras-go/v2/registry"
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

func isRegistry(source string) bool { return strings.HasPrefix(strings.ToLower(source), ociScheme) }

func parseReference(source string) (registry.Reference, error) {
	if !isRegistry(source) || Public(source) != source {
		return registry.Reference{}, errors.New("expected " + ociScheme + "REGISTRY/NAME:TAG, with credentials from \"docker login\"")
	}
	return registry.ParseReference(source[len(ociScheme):])
}

func openRepository(source string) (*remote.Repository, error) {
	reference, err := parseReference(source)
	if err != nil {
		return nil, err
	}
	// Many registries refuse to delete the list of referrers that a new one replaces.
	repository := &remote.Repository{Reference: reference, SkipReferrersGC: true}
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
	_, artifact, err := fetchManifest(ctx, repository, repository.Reference.ReferenceOrDefault())
	if err != nil {
		return ocispec.Descriptor{}, err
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

// Resolve returns the digest of the artifact that a source names now, or "" if it is not in a registry.
func Resolve(ctx context.Context, source string) (string, error) {
	if !isRegistry(source) {
		return "", nil
	}
	ctx, cancel := context.WithTimeout(ctx, transferLimit)
	defer cancel()
	var artifact ocispec.Descriptor
	repository, err := openRepository(source)
	if err == nil {
		artifact, _, err = fetchManifest(ctx, repository, repository.Reference.ReferenceOrDefault())
	}
	if err != nil {
		return "", fmt.Errorf("cannot fetch %s: %w", Public(source), err)
	}
	return artifact.Digest.String(), nil
}

// At returns the source of one artifact in a source's repository, wherever its tags move. Any other source stays as it is.
func At(source, artifact string) string {
	reference, err := parseReference(source)
	if err != nil {
		return source
	}
	reference.Reference = artifact
	return ociScheme + reference.String()
}

// SameRepository reports whether two sources are in one repository of a registry.
func SameRepository(a, b string) bool {
	return isRegistry(a) && strings.EqualFold(At(a, ""), At(b, ""))
}

// fetchManifest checks the manifest against its digest.
func fetchManifest(ctx context.Context, repository *remote.Repository, reference string) (ocispec.Descriptor, *ocispec.Manifest, error) {
	descriptor, text, err := oras.FetchBytes(ctx, repository, reference, oras.DefaultFetchBytesOptions)
	if err != nil {
		return descriptor, nil, err
	}
	var manifest ocispec.Manifest
	if err := json.Unmarshal(text, &manifest); err != nil {
		return descriptor, nil, fmt.Errorf("its manifest is malformed: %w", err)
	}
	return descriptor, &manifest, nil
}
