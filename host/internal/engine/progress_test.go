package engine

import (
	"strings"
	"testing"

	"github.com/wasible/wasible/playbook"
)

func TestHostStates(t *testing.T) {
	for _, c := range []struct {
		events       string
		want         state
		lost, counts bool
	}{
		{"", active, false, false},
		{"fail", failing, true, true},
		{"fail rescue", active, false, false},
		{"fail batch", failed, true, false},
		{"fail clear", ended, false, false},
		{"fail clear batch", active, false, false},
		{"fail leave", failed, true, false},
		{"failBeforeRescue", awaitingRescue, false, false},
		{"failBeforeRescue rescue", active, false, false},
		{"failBeforeRescue always", active, false, false},
		{"failBeforeRescue always endAlways", awaitingRescue, false, false},
		{"failBeforeAlways", failing, true, false},
		{"failBeforeAlways always", cleaningUp, true, false},
		{"failBeforeAlways always endAlways", failing, true, false},
		{"failBeforeAlways always failBeforeRescue rescue endAlways", failing, true, false},
		{"failBeforeAlways always clear endAlways", active, false, false},
		{"failBeforeAlways always end endAlways", failed, true, false},
		{"failBeforeAlways always unreachable endAlways", unreachable, true, false},
		{"end", ended, false, false},
		{"end rescue", ended, false, false},
		{"end batch", active, false, false},
		{"leaveFailed rescue", failed, true, false},
		{"unreachable rescue batch", unreachable, true, false},
		{"unreachable clear batch", active, false, false},
	} {
		var p, beforeAlways progress
		events := map[string]func(){
			"fail":             func() { p.fail(enclosingBlocks{}) },
			"failBeforeRescue": func() { p.fail(enclosingBlocks{rescue: true}) },
			"failBeforeAlways": func() { p.fail(enclosingBlocks{always: true}) },
			"rescue":           func() { p.rescue(&playbook.Task{}) },
			"always":           func() { beforeAlways = p.beginAlways() },
			"endAlways":        func() { p.endAlways(beforeAlways) },
			"batch":            p.beginBatch, "clear": p.clearErrors, "end": p.endHost,
			"leave": p.leave, "leaveFailed": p.leaveFailed, "unreachable": p.becomeUnreachable,
		}
		for name := range strings.FieldsSeq(c.events) {
			events[name]()
		}
		if p.state != c.want || p.isLost() != c.lost || p.countsAsFailed() != c.counts {
			t.Errorf("after %q: state %d, lost %t, counts as failed %t; want %d, %t, %t",
				c.events, p.state, p.isLost(), p.countsAsFailed(), c.want, c.lost, c.counts)
		}
	}
}
