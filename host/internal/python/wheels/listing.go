package wheels

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/wasible/wasible/host/internal/httpclient"
	"github.com/wasible/wasible/host/internal/python/packages"
	"github.com/wasible/wasible/internal/origin"
)

const (
	maxListing = 64 << 20
	maxWheel   = 256 << 20
)

// A link is one file that an index offers.
type link struct {
	file           string
	address        *url.URL
	hashes         map[string]string
	requiresPython string
	isYanked       bool
}

// list returns the files of a distribution, and perhaps those of others.
func (i *Index) list(ctx context.Context, name string) (all []link, err error) {
	pages := i.links
	if i.root != nil {
		pages = append(pages[:len(pages):len(pages)], i.root.JoinPath(packages.Normal(name)+"/"))
	}
	for _, page := range pages {
		links, failure := i.read(ctx, page)
		if all = append(all, links...); !errors.Is(failure, fs.ErrNotExist) {
			err = cmp.Or(err, failure)
		}
	}
	return all, err
}

func (i *Index) read(ctx context.Context, page *url.URL) (links []link, err error) {
	if info, err := os.Stat(page.Path); page.Scheme == "file" && err == nil && info.IsDir() {
		if _, err := os.Stat(filepath.Join(page.Path, "index.html")); err == nil {
			return i.read(ctx, page.JoinPath("index.html"))
		}
		for _, file := range packages.Children(page.Path) {
			links = append(links, link{file: filepath.Base(file), address: &url.URL{Scheme: "file", Path: file}})
		}
		return links, nil
	}
	body, base, err := i.get(ctx, page, "application/vnd.pypi.simple.v1+json, text/html;q=0.5, */*;q=0.1", maxListing)
	if err != nil {
		return nil, err
	}
	if strings.HasPrefix(strings.TrimSpace(string(body)), "{") {
		return fromJSON(body, base)
	}
	return fromHTML(string(body), base), nil
}

// get also returns where a redirect has led, which is what the links of a page start from.
func (i *Index) get(ctx context.Context, address *url.URL, accept string, limit int64) (body []byte, base *url.URL, err error) {
	var content io.ReadCloser
	if address.Scheme == "file" {
		base = address
		content, err = os.Open(address.Path)
	} else {
		content, base, err = i.request(ctx, address, accept)
	}
	if err == nil {
		defer func() { _ = content.Close() }()
		if body, err = io.ReadAll(io.LimitReader(content, limit+1)); int64(len(body)) > limit {
			err = fmt.Errorf("it is larger than %d MiB", limit>>20)
		}
	}
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", public(address), httpclient.WithoutURL(err))
	}
	return body, base, nil
}

func (i *Index) request(ctx context.Context, address *url.URL, accept string) (io.ReadCloser, *url.URL, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, nil, err
	}
	if request.URL.User == nil && i.root != nil && origin.Same(i.root, address) {
		request.URL.User = i.root.User
	}
	request.Header.Set("Accept", accept)
	response, err := i.client.Do(request)
	if err != nil {
		return nil, nil, err
	}
	if response.StatusCode == http.StatusOK {
		return response.Body, response.Request.URL, nil
	}
	_ = response.Body.Close()
	if response.StatusCode == http.StatusNotFound {
		return nil, nil, fs.ErrNotExist
	}
	return nil, nil, fmt.Errorf("the server answers %d %s", response.StatusCode, http.StatusText(response.StatusCode))
}

// resolve returns nil for a link that is bad, or with which a server names a file of this machine.
func resolve(base *url.URL, reference string) *url.URL {
	address, err := base.Parse(reference)
	if err != nil || address.Scheme != "https" && address.Scheme != "http" && (address.Scheme != "file" || base.Scheme != "file") {
		return nil
	}
	return address
}

// fromJSON reads a page of PEP 691.
func fromJSON(body []byte, base *url.URL) (links []link, err error) {
	var page struct {
		Files []struct {
			Filename, URL  string
			Hashes         map[string]string
			RequiresPython string `json:"requires-python"`
			Yanked         any    // true, or the reason
		}
	}
	if err := json.Unmarshal(body, &page); err != nil {
		return nil, fmt.Errorf("%s is no page of a package index: %w", public(base), err)
	}
	for _, f := range page.Files {
		if address := resolve(base, f.URL); address != nil {
			links = append(links, link{f.Filename, address, f.Hashes, f.RequiresPython, f.Yanked != nil && f.Yanked != false})
		}
	}
	return links, nil
}

var (
	anchor    = regexp.MustCompile(`(?is)<a\s((?:[^>"']|"[^"]*"|'[^']*')*)>`)
	attribute = regexp.MustCompile(`([\w-]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+)))?`)
)

// fromHTML reads a page of PEP 503.
func fromHTML(body string, base *url.URL) (links []link) {
	for _, tag := range anchor.FindAllStringSubmatch(body, -1) {
		attributes := map[string]string{}
		for _, m := range attribute.FindAllStringSubmatch(tag[1], -1) {
			attributes[strings.ToLower(m[1])] = html.UnescapeString(m[2] + m[3] + m[4])
		}
		if address := resolve(base, attributes["href"]); address != nil {
			algorithm, sum, _ := strings.Cut(address.Fragment, "=")
			_, isYanked := attributes["data-yanked"]
			links = append(links, link{path.Base(address.Path), address, map[string]string{algorithm: sum}, attributes["data-requires-python"], isYanked})
		}
	}
	return links
}
