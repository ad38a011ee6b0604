// Package selection says which hosts and tasks a run takes.
//
//   - hosts.go: a play's pattern, order and serial batches.
//   - slice.go: --slice, and where it changes what a play means.
//   - tags.go: --tags and --skip-tags.
//   - start.go: --start-at-task.
//   - outline.go: all of these together, for --list-hosts, --list-tasks and --list-tags.
package selection

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/wasible/wasible/host/internal/scope"
	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/inventory"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

// Hosts picks hosts from an inventory, which has applied --limit already.
type Hosts struct {
	Inventory *inventory.Inventory
	Slice     Slice
	Warn      func(string)
}

// PlayHosts are the hosts of one play.
type PlayHosts struct {
	Patterns []string
	Ordered  []string // as the order keyword says
	Shuffled bool

	serial value.Value
	pos    value.Pos
}

// OfPlay picks the hosts of a play, and gives them to its variables.
func (h Hosts) OfPlay(play *scope.Play) (*PlayHosts, error) {
	root := play.Source().Root
	keywords := play.Keywords(root)
	written, order := keywords.Own("hosts"), keywords.Text("order")
	hosts := &PlayHosts{Patterns: playbook.Texts(written), Shuffled: order == "shuffle", serial: keywords.Own("serial"), pos: root.Pos}
	if err := keywords.Err(); err != nil {
		return nil, diag.Parsef(root.Pos, "%w", err)
	}
	var patterns []string
	for _, item := range playbook.Listed(written) {
		for _, pattern := range playbook.Texts(item) {
			patterns = append(patterns, strings.TrimSpace(pattern))
		}
	}
	all, err := h.Inventory.Select(patterns...)
	if err != nil {
		return nil, diag.Errorf(root.Pos, "%w", err)
	}
	all = h.InSlice(all)
	play.SetHosts(all)
	hosts.Ordered = slices.Clone(all)
	if err := inventory.Order(hosts.Ordered, cmp.Or(order, "inventory")); err != nil {
		return nil, diag.Errorf(root.Pos, "%w", err)
	}
	return hosts, nil
}

// Batches applies serial, whose last size repeats.
func (p *PlayHosts) Batches() (batches [][]string, err error) {
	sizes := playbook.Texts(p.serial)
	for i, rest := 0, p.Ordered; len(rest) > 0; i++ {
		size := 0
		if len(sizes) > 0 {
			if size, err = p.batchSize(sizes[min(i, len(sizes)-1)]); err != nil {
				return nil, err
			}
		}
		if size <= 0 || size > len(rest) {
			size = len(rest)
		}
		batches, rest = append(batches, rest[:size]), rest[size:]
	}
	return batches, nil
}

func (p *PlayHosts) batchSize(written string) (int, error) {
	text, isPercent := strings.CutSuffix(written, "%")
	n, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	switch {
	case err != nil:
		return 0, diag.Errorf(p.pos, "serial must be a number or a percentage, not '%s'", text)
	case isPercent:
		return max(int(n/100*float64(len(p.Ordered))), 1), nil
	}
	return int(n), nil
}
