package galaxy

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
)

const (
	maxAnswerBytes = 32 << 20
	maxPages       = 1000
)

var errNotFound = errors.New("not found")

// Server is a Galaxy server and the credentials for it.
type Server struct {
	Name, URL                 string
	Token, Username, Password string
	// Client replaces the installer's, for a server with its own settings.
	Client *http.Client

	apis map[string]string // v1, v2 or v3 → its URL
	down error             // why there are no apis
}

func (in *Installer) getJSON(ctx context.Context, s *Server, address string, into any) error {
	return in.fetch(ctx, s, address, func(body io.Reader) error {
		return json.NewDecoder(io.LimitReader(body, maxAnswerBytes)).Decode(into)
	})
}

// download fetches and unpacks an archive, which must have the given SHA-256 unless that is "".
func (in *Installer) download(ctx context.Context, s *Server, address, digest string) (dir string, err error) {
	var path, sum string
	err = in.fetch(ctx, s, address, func(body io.Reader) error {
		f, err := os.CreateTemp(in.scratch, "download-")
		if err != nil {
			return err
		}
		hash := sha256.New()
		size, err := io.Copy(io.MultiWriter(f, hash), io.LimitReader(body, maxArchiveBytes))
		if size == maxArchiveBytes {
			err = errTooLarge
		}
		path, sum = f.Name(), hex.EncodeToString(hash.Sum(nil))
		return errors.Join(err, f.Close())
	})
	if err != nil {
		return "", err
	}
	if digest != "" && !strings.EqualFold(digest, sum) {
		return "", fmt.Errorf("%s does not have the SHA-256 that the server gave for it", redact(address))
	}
	return in.unpack(path)
}

// api returns the URL of the first of versions that the server offers.
func (in *Installer) api(ctx context.Context, s *Server, versions ...string) (string, error) {
	if s.down != nil {
		return "", s.down
	}
	if s.apis == nil {
		var index struct {
			Versions map[string]string `json:"available_versions"`
		}
		base := strings.TrimSuffix(s.URL, "/") + "/"
		err := in.getJSON(ctx, s, base, &index)
		if index.Versions == nil && !strings.HasSuffix(base, "/api/") && !isPassing(err) {
			base += "api/"
			err = in.getJSON(ctx, s, base, &index)
		}
		if err != nil {
			s.down = fmt.Errorf("no Galaxy API answers: %s", err.Error())
			return "", s.down
		}
		s.apis = map[string]string{}
		for version, path := range index.Versions {
			s.apis[version] = base + strings.Trim(path, "/") + "/"
		}
	}
	for _, version := range versions {
		if address, ok := s.apis[version]; ok {
			return address, nil
		}
	}
	return "", errNotFound
}

// release is a version as the lists and details of all three APIs give it.
type release struct {
	Name        string // a role's version
	Version     string // a collection's
	DownloadURL string `json:"download_url"`
	Artifact    struct{ SHA256 string }
	Metadata    struct{ Dependencies map[string]string }
}

func (in *Installer) listReleases(ctx context.Context, s *Server, address string) (all []release, err error) {
	for range maxPages {
		var page struct {
			Data, Results []release
			Links         struct{ Next string }
			Next          string
			NextLink      string `json:"next_link"`
		}
		if err := in.getJSON(ctx, s, address, &page); err != nil {
			return nil, err
		}
		all = append(append(all, page.Data...), page.Results...)
		next := cmp.Or(page.Links.Next, page.NextLink, page.Next)
		if next == "" {
			return all, nil
		}
		address = resolveURL(address, next)
	}
	return nil, fmt.Errorf("%s lists more than %d pages of versions", redact(s.URL), maxPages)
}

// resolveURL leaves a reference that does not parse for the request to refuse.
func resolveURL(base, reference string) string {
	if parsed, err := url.Parse(base); err == nil {
		if resolved, err := parsed.Parse(reference); err == nil {
			return resolved.String()
		}
	}
	return reference
}

// findRole returns the address of a role's archive, at the newest version if none is asked for.
func (in *Installer) findRole(ctx context.Context, s *Server, role Role) (address, version string, err error) {
	dot := strings.LastIndexByte(role.Source, '.')
	api, err := in.api(ctx, s, "v1")
	if err != nil || dot < 0 {
		return "", "", cmp.Or(err, errNotFound)
	}
	var found struct {
		Results []struct {
			ID     int
			User   string `json:"github_user"`
			Repo   string `json:"github_repo"`
			Branch string `json:"github_branch"`
		}
	}
	query := url.Values{"owner__username": {role.Source[:dot]}, "name": {role.Source[dot+1:]}}
	if err := in.getJSON(ctx, s, api+"roles/?"+query.Encode(), &found); err != nil || len(found.Results) == 0 {
		return "", "", cmp.Or(err, errNotFound)
	}
	entry := found.Results[0]
	releases, err := in.listReleases(ctx, s, api+"roles/"+strconv.Itoa(entry.ID)+"/versions/?page_size=50")
	if err != nil {
		return "", "", err
	}
	slices.SortFunc(releases, func(a, b release) int { return compareVersions(b.Name, a.Name) })
	branch := cmp.Or(entry.Branch, "master")
	chosen := release{Name: cmp.Or(role.Version, branch)}
	if i := slices.IndexFunc(releases, func(r release) bool { return role.Version == "" || r.Name == role.Version }); i >= 0 {
		chosen = releases[i]
	} else if len(releases) > 0 && role.Version != branch {
		return "", "", fmt.Errorf("the specified version (%s) of %s was not found in the list of available versions", role.Version, role.Source)
	}
	onGitHub := "https://github.com/" + entry.User + "/" + entry.Repo + "/archive/" + chosen.Name + ".tar.gz"
	return resolveURL(api, cmp.Or(chosen.DownloadURL, onGitHub)), chosen.Name, nil
}
