package ip

import (
	"cmp"
	"errors"
	"slices"

	"github.com/wasible/wasible/plugins/filters/internal/define"
	"github.com/wasible/wasible/sdk/value"
)

func cidrMerge(a *define.Args) (value.Value, error) {
	var networks []network
	for _, item := range listOf(a, "value") {
		n, ok := parseNetwork(value.Str(item))
		if !ok {
			return nil, errors.New("cidr_merge: error in netaddr:\ninvalid IPNetwork " + value.Str(item))
		}
		networks = append(networks, n)
	}
	slices.SortStableFunc(networks, func(x, y network) int {
		return cmp.Or(x.bits-y.bits, x.first().ip.Cmp(y.first().ip), x.prefix-y.prefix)
	})
	switch action := a.Text("action"); action {
	case "merge":
		merged := value.NewList()
		for _, n := range merge(networks) {
			merged.Items = append(merged.Items, n.String())
		}
		return merged, nil
	case "span":
		return spanning(networks)
	default:
		return nil, errors.New("cidr_merge: invalid action '" + action + "'")
	}
}

// merge drops the networks that lie in others, and joins halves into wholes.
func merge(sorted []network) (merged []network) {
	for _, n := range sorted {
		if last := len(merged) - 1; last >= 0 && merged[last].contains(n) {
			merged[last] = merged[last].first()
			continue
		}
		for last := len(merged) - 1; last >= 0 && merged[last].prefix == n.prefix && n.prefix > 0; last-- {
			whole := n.withPrefix(n.prefix - 1).first()
			if !whole.contains(merged[last]) {
				break
			}
			merged, n = merged[:last], whole
		}
		merged = append(merged, n)
	}
	return merged
}

func spanning(sorted []network) (value.Value, error) {
	if len(sorted) == 0 {
		return nil, nil
	}
	whole := sorted[0]
	for _, n := range sorted[1:] {
		if n.bits != whole.bits {
			return nil, errors.New("cidr_merge: error in netaddr:\nIP sequence cannot contain both IPv4 and IPv6!")
		}
		for !whole.contains(n) {
			whole.prefix--
		}
		whole = whole.first()
	}
	return whole.String(), nil
}
