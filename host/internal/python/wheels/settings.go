package wheels

import (
	"cmp"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/wasible/wasible/host/internal/httpclient"
)

const defaultIndex = "https://pypi.org/simple/"

// Index is where wheels come from: a package index, and folders or pages that list them.
type Index struct {
	root   *url.URL // nil with no-index
	links  []*url.URL
	client *http.Client
}

// Open takes pip's settings index-url, no-index, find-links and cert. A given address comes before the first two.
// It leaves out extra-index-url, with which anyone who publishes a name can outbid a private package.
func Open(address string) (*Index, error) {
	setting := pipSettings()
	options := httpclient.Options{Timeout: 15 * time.Second}
	if file := setting("cert"); file != "" {
		options.Roots = x509.NewCertPool()
		if pem, err := os.ReadFile(file); err != nil || !options.Roots.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("pip's setting cert names %s, which has no certificates that can be read", file)
		}
	}
	index := &Index{client: httpclient.New(options)}
	var err error
	if address != "" || !slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(setting("no-index"))) {
		if index.root, err = locate(cmp.Or(address, setting("index-url"), defaultIndex)); err != nil {
			return nil, err
		}
	}
	for _, place := range strings.Fields(setting("find-links")) {
		link, err := locate(place)
		if err != nil {
			return nil, err
		}
		index.links = append(index.links, link)
	}
	return index, nil
}

// locate takes a URL or a path.
func locate(place string) (*url.URL, error) {
	if !strings.Contains(place, "://") {
		path, err := filepath.Abs(place)
		return &url.URL{Scheme: "file", Path: path}, err
	}
	address, err := url.Parse(place)
	if err != nil || !slices.Contains([]string{"http", "https", "file"}, address.Scheme) {
		return nil, errors.New("the address of the package index is no http, https or file URL") // it may hold a password
	}
	return address, nil
}

// public leaves out all that may be a credential.
func public(address *url.URL) string {
	if address.Scheme == "file" {
		return address.Path
	}
	return address.Scheme + "://" + address.Host + address.Path
}

func (i *Index) String() string {
	var places []string
	for _, place := range append([]*url.URL{i.root}, i.links...) {
		if place != nil {
			places = append(places, public(place))
		}
	}
	return cmp.Or(strings.Join(places, " or "), "nowhere (pip's no-index is set)")
}

// pipSettings reads the environment and pip's files, of which later ones win.
func pipSettings() func(key string) string {
	home, _ := os.UserHomeDir()
	own := os.Getenv("PIP_CONFIG_FILE")
	files := []string{
		"/etc/xdg/pip/pip.conf", "/etc/pip.conf", filepath.Join(home, ".pip", "pip.conf"),
		filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "pip", "pip.conf"), own,
	}
	if own == os.DevNull {
		files = nil
	}
	values := map[string]string{}
	for _, file := range files {
		text, _ := os.ReadFile(file) // most do not exist
		readPipFile(string(text), values)
	}
	return func(key string) string {
		inEnvironment := os.Getenv("PIP_" + strings.ToUpper(strings.ReplaceAll(key, "-", "_")))
		return strings.TrimSpace(cmp.Or(inEnvironment, values["[install]"+key], values["[global]"+key]))
	}
}

func readPipFile(text string, values map[string]string) {
	var section, key string
	for line := range strings.Lines(text) {
		switch trimmed, at := strings.TrimSpace(line), strings.IndexAny(line, "=:"); {
		case trimmed == "" || trimmed[0] == '#' || trimmed[0] == ';':
		case trimmed[0] == '[':
			section, key = trimmed, ""
		case key != "" && (line[0] == ' ' || line[0] == '\t'):
			values[key] += " " + trimmed
		case at > 0:
			key = section + strings.ReplaceAll(strings.TrimSpace(line[:at]), "_", "-")
			values[key] = strings.TrimSpace(line[at+1:])
		}
	}
}
