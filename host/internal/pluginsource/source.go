// Package pluginsource fetches a plugin from a file, a URL or an OCI registry, and pushes one to a registry.
package pluginsource

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/httpclient"
)

const transferLimit = 10 * time.Minute

var errTooLarge = fmt.Errorf("a plugin can have at most %d MiB", catalog.MaxPluginSize>>20)

// IsFile reports whether a source is a path on this machine.
func IsFile(source string) bool { return !strings.Contains(source, "://") }

// Public returns a source without a URL's user and password, to be shown and kept.
func Public(source string) string {
	scheme, rest, isURL := strings.Cut(source, "://")
	authority, _, _ := strings.Cut(rest, "/")
	if at := strings.LastIndexByte(authority, '@'); isURL && at >= 0 {
		return scheme + "://" + rest[at+1:]
	}
	return source
}

// Fetch returns the bytes at a source. Given a digest, a registry is asked for
// those very bytes, wherever the tag has moved since. The caller compares them.
func Fetch(ctx context.Context, source, digest string) (wasm []byte, err error) {
	ctx, cancel := context.WithTimeout(ctx, transferLimit)
	defer cancel()
	switch scheme, _, _ := strings.Cut(strings.ToLower(source), "://"); {
	case IsFile(source):
		return readFile(source)
	case isRegistry(source):
		wasm, err = pull(ctx, source, digest)
	case scheme == "http" || scheme == "https":
		wasm, err = download(ctx, source)
	default:
		err = fmt.Errorf("a source is a file, an http or https URL, or %sREF", ociScheme)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot fetch %s: %w", Public(source), err)
	}
	return wasm, nil
}

func readFile(path string) ([]byte, error) {
	switch info, err := os.Stat(path); {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a .wasm file", path)
	case info.Size() > catalog.MaxPluginSize:
		return nil, fmt.Errorf("%s: %w", path, errTooLarge)
	}
	return os.ReadFile(path)
}

func download(ctx context.Context, address string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, httpclient.WithoutURL(err)
	}
	client := httpclient.New(httpclient.Options{})
	defer client.CloseIdleConnections()
	response, err := client.Do(request)
	if err != nil {
		return nil, httpclient.WithoutURL(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the server answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	wasm, err := io.ReadAll(io.LimitReader(response.Body, catalog.MaxPluginSize+1))
	if len(wasm) > catalog.MaxPluginSize {
		return nil, errTooLarge
	}
	return wasm, err
}
