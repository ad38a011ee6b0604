package selection

import "testing"

// Slices of one run may come from different releases, so these must never move.
func TestAHostKeepsItsSlice(t *testing.T) {
	for host, text := range map[string]string{"web1": "246/1000", "db.example.org": "905/1000"} {
		var s Slice
		if err := s.Set(text); err != nil || !s.holds(host) {
			t.Errorf("%s is not in %s: %v", host, text, err)
		}
	}
}

func TestMalformedSlicesAreRefused(t *testing.T) {
	for _, text := range []string{"", "1", "4/3", "0/0", "-1/3", "a/b", "1/2/3", "$(JOB_COMPLETION_INDEX)/8"} {
		if new(Slice).Set(text) == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}
