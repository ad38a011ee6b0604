package packages

import (
	"errors"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
)

const maxRedirects = 10

func isURL(text string) bool { return strings.Contains(text, "://") && !strings.Contains(text, "\n") }

// tempPath names a file in a folder on the target that goes when the task ends.
func tempPath(t *plugin.Task, name string) (string, error) {
	dir, err := t.One(protocol.Op{Op: protocol.OpTemp, Name: "packages"})
	return dir.Path + "/" + name, err
}

// downloadFile has the target fetch a URL, and returns where the file is.
func downloadFile(t *plugin.Task, address, name string) (string, error) {
	if path, ok := strings.CutPrefix(address, "file://"); ok {
		return path, nil
	}
	path, err := tempPath(t, name)
	if err == nil {
		_, err = get(t, address, path)
	}
	return path, err
}

// download has the target fetch something small, such as a key.
func download(t *plugin.Task, address string) ([]byte, error) {
	if path, ok := strings.CutPrefix(address, "file://"); ok {
		return t.ReadFile(path)
	}
	return get(t, address, "")
}

func get(t *plugin.Task, address, saveAs string) ([]byte, error) {
	location, err := url.Parse(address)
	if err != nil {
		return nil, errors.New("malformed URL: " + errors.Unwrap(err).Error())
	}
	failure := "Failed to download " + location.Redacted() + ": "
	for range maxRedirects {
		result, err := t.One(protocol.Op{Op: protocol.OpHTTP, Path: saveAs, Timeout: 60, HTTP: &protocol.HTTPRequest{
			URL: location.String(), Insecure: t.Has("validate_certs") && !t.Bool("validate_certs"),
		}})
		if err != nil {
			return nil, errors.New(failure + err.Error())
		}
		response := result.HTTP
		next := slices.IndexFunc(response.Headers, func(h protocol.Header) bool { return strings.EqualFold(h.Name, "Location") })
		if response.Status == 200 {
			return result.Data, nil
		} else if response.Status/100 != 3 || next < 0 {
			return nil, errors.New(failure + "HTTP Error " + strconv.Itoa(response.Status) + ": " + response.Reason)
		}
		if location, err = location.Parse(response.Headers[next].Value); err != nil {
			return nil, errors.New(failure + err.Error())
		}
	}
	return nil, errors.New(failure + "too many redirects")
}
