package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/lock"
	"github.com/wasible/wasible/host/internal/python/approval"
	"github.com/wasible/wasible/host/internal/python/packages"
	"github.com/wasible/wasible/host/internal/python/wheels"
)

// fetchWanted gets the well-known packages that plugins lack. Where it cannot, the rest is still worth approving.
func (c *approving) fetchWanted(ctx context.Context, request approval.Request, needsCore string) error {
	var wanted, lines []string
	want := func(name, why string) {
		if !slices.Contains(c.tried, name) {
			c.tried, wanted = append(c.tried, name), append(wanted, c.withVersion(name))
			lines = append(lines, "  "+c.withVersion(name)+", "+why)
		}
	}
	for _, exam := range request.Exams {
		for _, name := range exam.Wanted {
			want(name, "for "+exam.Title())
		}
	}
	if needsCore != "" && request.IsProject {
		want(packages.CoreName, "to find "+needsCore)
	}
	if len(wanted) == 0 {
		return nil
	}
	index, err := wheels.Open(c.indexURL)
	if err != nil {
		return err
	}
	if err := c.app.printLines(append([]string{fmt.Sprintf("Not installed, and to be fetched with what they require from %s:", index)}, lines...)); err != nil {
		return err
	}
	if err := c.app.confirm("Fetch them?", c.yes); err != nil {
		c.failures = append(c.failures, "Not fetched: "+strings.Join(wanted, ", ")+".")
		return nil
	}
	var again error
	for _, text := range wanted {
		_, err := c.resolve(ctx, index, packages.NewSearch("", c.app.config.List("COLLECTIONS_PATHS")), text, func(wheels.Requirement) error { return nil })
		if errors.Is(err, errFetched) {
			again = err
		} else if err != nil {
			c.failures = append(c.failures, "Not fetched: "+err.Error())
		}
	}
	return again
}

// withVersion asks for the ansible-core that wasible follows, unless the lock has one.
func (c *approving) withVersion(distribution string) string {
	if distribution != packages.CoreName {
		return distribution
	}
	return distribution + "==" + cmp.Or(cmp.Or(c.held.Lock.Packages[distribution], &lock.Package{}).Version, c.app.generation.Version)
}

// resolve returns errFetched, unless all that a requirement takes was installed.
func (c *approving) resolve(ctx context.Context, index *wheels.Index, search *packages.Search, text string, approve func(wheels.Requirement) error) (wheels.Outcome, error) {
	wanted, err := wheels.ParseRequirement(text)
	if err != nil {
		return wheels.Outcome{}, err
	}
	outcome, err := index.Resolve(ctx, wheels.Needs{Requirements: []wheels.Requirement{wanted}, Search: search, Pins: c.held.Lock.Packages, Approve: approve})
	for _, skipped := range outcome.Skipped {
		if !slices.Contains(c.failures, skipped) {
			c.failures = append(c.failures, skipped)
		}
	}
	if len(outcome.Fetched) == 0 {
		return outcome, err
	}
	var names []string
	for _, release := range outcome.Fetched {
		names = append(names, release.Name+" "+release.Version)
	}
	return outcome, cmp.Or(err, c.app.printLines([]string{"Fetched " + strings.Join(names, ", ") + " into " + packages.Store() + "."}), errFetched)
}
