package cli

import (
	"runtime/debug"
	"testing"
)

func TestDescribeBuild(t *testing.T) {
	const commit, date = "0123456789abcdef0123456789abcdef01234567", "2026-01-02T03:04:05Z"
	checkout := func(modified string) []debug.BuildSetting {
		return []debug.BuildSetting{{Key: "vcs.revision", Value: commit}, {Key: "vcs.time", Value: date}, {Key: "vcs.modified", Value: modified}}
	}
	for _, test := range []struct {
		settings []debug.BuildSetting
		want     provenance
	}{
		{checkout("false"), provenance{"v1.2.3", commit, date}},
		{checkout("true"), provenance{"v0.0.0-20260102030405-0123456789ab+dirty", commit + " (modified)", date}},
		{nil, provenance{"v1.2.4-0.20260102030405-0123456789ab", commit[:12], date}},
		{nil, provenance{"v1.2.3", "unknown", "unknown"}},
		{nil, provenance{"(devel)", "unknown", "unknown"}},
	} {
		if got := describeBuild(&debug.BuildInfo{Main: debug.Module{Version: test.want.version}, Settings: test.settings}); got != test.want {
			t.Errorf("got %v, want %v", got, test.want)
		}
	}
}
