package action

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/wasible/wasible/internal/datafile"
	"github.com/wasible/wasible/sdk/value"
)

func setStats(_ context.Context, c *Call) (*Result, error) {
	data, isDict := c.arg("data").(*value.Dict)
	if !isDict && c.arg("data") != nil {
		return nil, Refusef("The 'data' option needs to be a dictionary/hash")
	}
	if err := c.allow("data", "per_host", "aggregate"); err != nil {
		return nil, err
	}
	for _, key := range data.Keys() {
		if _, err := c.variableName(value.Str(key)); err != nil {
			return nil, err
		}
	}
	perHost, _ := value.AsBool(c.arg("per_host"))
	aggregate, _ := value.AsBool(cmp.Or(c.arg("aggregate"), value.Value(true)))
	stats := value.NewDict("data", data.Clone(), "per_host", perHost, "aggregate", aggregate)
	result := returns("changed", false, "ansible_stats", stats)
	result.Effect = Effect{SetStats, stats}
	return result, nil
}

// Stats adds up what set_stats is given. Its zero value is ready for use.
type Stats struct {
	mu      sync.Mutex
	byOwner value.Dict
}

// All returns the totals by host, and those of the whole run under "_run".
func (s *Stats) All() *value.Dict {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.byOwner.Clone()
}

func (s *Stats) add(host string, added *value.Dict) {
	owner := "_run"
	if added.At("per_host") == true {
		owner = host
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	stats, _ := s.byOwner.At(owner).(*value.Dict)
	stats = stats.Clone()
	data, _ := added.At("data").(*value.Dict)
	for key, v := range data.All() {
		if added.At("aggregate") == true {
			v = addStat(stats.At(key), v)
		}
		stats.Set(key, v)
	}
	s.byOwner.Set(owner, stats)
}

// addStat is Python's +, or a merge. A value of another type leaves the total alone.
func addStat(total, v value.Value) value.Value {
	if total == nil {
		return v
	}
	switch total := total.(type) {
	case int64:
		n, _ := v.(int64)
		return total + n
	case float64:
		n, _ := v.(float64)
		return total + n
	case string:
		s, _ := v.(string)
		return total + s
	case *value.List:
		more, _ := value.AsSlice(v)
		return value.NewList(slices.Concat(total.Items, more)...)
	case *value.Dict:
		more, _ := v.(*value.Dict)
		return datafile.Merge(total, more.Clone())
	}
	return total
}
