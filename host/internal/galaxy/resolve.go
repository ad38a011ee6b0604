package galaxy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
)

// maxAttempts bounds the search for versions that fit together.
const maxAttempts = 20_000

// candidate is one version of a collection: installed, in a folder, or on a server.
type candidate struct {
	name, version string
	dependencies  map[string]string

	installed bool
	dir       string
	server    *Server
	details   string   // the server's address for this version
	release   *release // read from details when first needed
}

// need is a range of versions that someone asks of a collection.
type need struct{ name, versions, by string }

type conflict struct{ error }

type resolver struct {
	installer *Installer
	pinned    map[string]*candidate // given as a folder, an archive or a repository
	installed map[string]*candidate
	requested map[string]Collection
	offered   map[string][]*candidate
	chosen    map[string]*candidate
	attempts  int
}

// solve chooses a version for each need from next on, going back on a choice that leads to a conflict.
func (r *resolver) solve(ctx context.Context, needs []need, next int) error {
	for ; next < len(needs) && r.chosen[needs[next].name] != nil; next++ {
		if n := needs[next]; !satisfies(r.chosen[n.name].version, n.versions) {
			return conflictOver(n.name, needs)
		}
	}
	if next == len(needs) {
		return nil
	}
	name := needs[next].name
	failure := conflictOver(name, needs)
	// The server is asked only if what is at hand will not do.
	for _, source := range []func(context.Context, string) ([]*candidate, error){r.atHand, r.onServers} {
		candidates, err := source(ctx, name)
		if err != nil {
			return err
		}
		for _, c := range candidates {
			if !r.fits(c, needs) {
				continue
			}
			failure = r.try(ctx, c, needs, next)
			if !errors.As(failure, new(conflict)) {
				return failure
			}
		}
	}
	return failure
}

func (r *resolver) try(ctx context.Context, c *candidate, needs []need, next int) error {
	r.attempts++
	if r.attempts > maxAttempts {
		return fmt.Errorf("no versions that fit together were found in %d attempts; narrow the ranges", maxAttempts)
	}
	if c.server != nil && c.release == nil {
		c.release = &release{}
		if err := r.installer.getJSON(ctx, c.server, c.details, c.release); err != nil {
			return err
		}
		c.dependencies = c.release.Metadata.Dependencies
	}
	for _, name := range slices.Sorted(maps.Keys(c.dependencies)) {
		if r.installer.NoDeps {
			break
		}
		more, err := r.dependency(ctx, name, c.dependencies[name], c.name+":"+c.version)
		if err != nil {
			return err
		}
		needs = slices.Concat(needs, more)
	}
	r.chosen[c.name] = c
	err := r.solve(ctx, needs, next+1)
	if err != nil {
		delete(r.chosen, c.name)
	}
	return err
}

// dependency reads an entry of a collection's dependencies, which is a name or a git repository.
func (r *resolver) dependency(ctx context.Context, name, versions, by string) ([]need, error) {
	if IsCollectionName(name) {
		return []need{{name, versions, "dependency of " + by}}, nil
	}
	if kindOf(name) != "git" {
		return nil, fmt.Errorf("%s depends on %q, which is not a collection's name or a git repository", by, redact(name))
	}
	url, version, _ := strings.Cut(strings.TrimPrefix(name, "git+"), ",")
	return r.pin(ctx, Collection{Kind: "git", Source: url, Versions: strings.TrimPrefix(cmp.Or(version, versions), anyVersion)}, "dependency of "+by)
}

// pin fetches a source that is not a server, and makes its collections the only candidates for their names.
func (r *resolver) pin(ctx context.Context, source Collection, by string) (needs []need, err error) {
	found, err := r.installer.fetchCollections(ctx, source)
	for _, c := range found {
		if r.pinned[c.name] == nil {
			r.pinned[c.name] = c
		}
		needs = append(needs, need{c.name, c.version, by})
	}
	return needs, err
}

func (r *resolver) fits(c *candidate, needs []need) bool {
	allowed := r.installer.Pre || c.server == nil || !isPreRelease(c.version)
	for _, n := range needs {
		if n.name == c.name && !satisfies(c.version, n.versions) {
			return false
		}
		allowed = allowed || n.name == c.name && strings.TrimLeft(n.versions, "=") == c.version
	}
	return allowed
}

func conflictOver(name string, needs []need) error {
	message := "Failed to resolve the requested dependencies map. Could not satisfy the following requirements:"
	for _, n := range needs {
		if n.name == name {
			message += fmt.Sprintf("\n* %s:%s (%s)", name, cmp.Or(n.versions, anyVersion), n.by)
		}
	}
	return conflict{errors.New(message)}
}

func (r *resolver) forced(name string) bool {
	_, requested := r.requested[name]
	return r.installer.ForceDeps || r.installer.Force && requested
}

func (r *resolver) atHand(_ context.Context, name string) ([]*candidate, error) {
	if c := r.pinned[name]; c != nil {
		return []*candidate{c}, nil
	}
	if c := r.installed[name]; c != nil && !r.forced(name) && (!r.installer.Upgrade || r.installer.Offline) {
		return []*candidate{c}, nil
	}
	return nil, nil
}

// onServers lists a collection's versions on all servers, newest first.
func (r *resolver) onServers(ctx context.Context, name string) ([]*candidate, error) {
	if offered, known := r.offered[name]; known || r.pinned[name] != nil || r.installer.Offline {
		return offered, nil
	}
	var offered []*candidate
	if c := r.installed[name]; c != nil && r.installer.Upgrade && !r.forced(name) {
		offered = append(offered, c)
	}
	var failure error
	answered := false
	servers := r.serversFor(name)
	for _, server := range servers {
		api, err := r.installer.api(ctx, server, "v3", "v2")
		address := api + "collections/" + strings.Replace(name, ".", "/", 1) + "/versions/"
		var releases []release
		if err == nil {
			releases, err = r.installer.listReleases(ctx, server, address+"?limit=100")
		}
		answered = answered || err == nil
		if err != nil && !errors.Is(err, errNotFound) {
			failure = err
			r.installer.passOver(server, len(servers), err)
		}
		for _, listed := range releases {
			offered = append(offered, &candidate{name: name, version: listed.Version, server: server, details: address + url.PathEscape(listed.Version) + "/"})
		}
	}
	if !answered && failure != nil {
		return nil, failure
	}
	slices.SortStableFunc(offered, func(a, b *candidate) int { return compareVersions(b.version, a.version) })
	r.offered[name] = offered
	return offered, nil
}

func (r *resolver) serversFor(name string) []*Server {
	source := r.requested[name].Source
	if source == "" {
		return r.installer.Servers
	}
	if i := slices.IndexFunc(r.installer.Servers, func(s *Server) bool { return s.Name == source || s.URL == source }); i >= 0 {
		return r.installer.Servers[i : i+1]
	}
	return []*Server{{URL: source}}
}
