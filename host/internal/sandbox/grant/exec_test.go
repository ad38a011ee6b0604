package grant

import (
	"testing"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/fence"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

func TestHowACommandIsConfined(t *testing.T) {
	const held, orFree, reads, asks = fence.Confined, fence.OrFree, fence.ReadsAll, fence.AsksDaemons
	granting := func(query bool, argv ...string) *protocol.Needs {
		return &protocol.Needs{Exec: []protocol.Command{{Argv: argv, Query: query}}}
	}
	git, gitQuery := granting(false, "git", "config", "..."), granting(true, "git", "config", "...")
	status, anyScript := granting(true, "systemctl", "show", "*"), granting(true, "sh", "-c", "*")
	lent, anywhere := &protocol.Needs{Shell: "handover"}, &protocol.Needs{Shell: "any", Connect: []string{"*", "/**"}}
	config, show := protocol.Op{Argv: []string{"git", "config", "a"}}, protocol.Op{Argv: []string{"systemctl", "show", "a"}}
	elsewhere := &protocol.Needs{Connect: anywhere.Connect, Controller: protocol.ControllerNeeds{Exec: []protocol.Command{{Argv: show.Argv}}}}
	partly := &protocol.Needs{Exec: []protocol.Command{{Argv: show.Argv}, {Argv: []string{"systemctl", "..."}, Query: true}}}
	for name, c := range map[string]struct {
		policy Policy
		op     protocol.Op
		want   fence.Confinement
	}{
		"narrow":                        {Policy{Needs: git}, config, held},
		"narrow, with leave":            {Policy{Needs: git, Unconfined: true}, config, held | orFree},
		"a narrow query, checking":      {Policy{Needs: gitQuery, Check: true}, config, held},
		"with leave, checking":          {Policy{Needs: git, Unconfined: true, Check: true}, config, held},
		"a query with leave":            {Policy{Needs: gitQuery, Unconfined: true, Check: true}, config, held | orFree},
		"top":                           {Policy{Needs: status}, show, 0},
		"top and read-only":             {Policy{Needs: status, Check: true, ReadOnly: true}, show, 0},
		"a shell, checking":             {Policy{Needs: lent, Check: true}, protocol.Op{Argv: []string{"rm"}, Query: true}, held | reads | fence.GoesAnywhere},
		"connecting anywhere":           {Policy{Needs: anywhere, Check: true}, show, held | reads | asks | fence.GoesAnywhere},
		"connecting by a handover":      {Policy{Needs: lent, Check: true}.Lending(anywhere, nil), show, held | reads | fence.GoesAnywhere},
		"connecting to any address":     {Policy{Needs: &protocol.Needs{Shell: "any", Connect: []string{"*"}}, Check: true}, show, held | reads | fence.GoesAnywhere},
		"connecting to any socket":      {Policy{Needs: &protocol.Needs{Shell: "any", Connect: []string{"/**"}}, Check: true}, show, held | reads | fence.GoesAnywhere},
		"connecting only on the target": {Policy{Needs: elsewhere, Check: true}, protocol.Op{Argv: show.Argv, Controller: true}, held | reads},
		"a question that is no query":   {Policy{Needs: partly, Check: true}, show, held | reads | orFree},
		"a query about the other temp":  {Policy{Needs: status, Check: true}, protocol.Op{Argv: []string{"systemctl", "show", "/tmp/the-other/a"}}, held | reads},
		"a plain question":              {Policy{Needs: status, Check: true}, show, held | reads | orFree | asks},
		"a question with input":         {Policy{Needs: status, Check: true}, protocol.Op{Argv: show.Argv, Data: []byte("x")}, held | reads | orFree},
		"any script as a query":         {Policy{Needs: anyScript, Check: true}, protocol.Op{Argv: []string{"sh", "-c", "id"}}, held | reads | orFree},
		"a query in its own folder":     {Policy{Needs: status, Check: true}, protocol.Op{Argv: show.Argv, Dir: "/tmp/its-own"}, held | reads},
		"a query about its own file":    {Policy{Needs: status, Check: true}, protocol.Op{Argv: []string{"systemctl", "show", "/tmp//its-own/a"}}, held | reads},
		"a narrow callee":               {Policy{Needs: lent, Callee: &Policy{Needs: git}}, config, held},
		"a narrow callee, checking":     {Policy{Needs: lent, Check: true, Callee: &Policy{Needs: git, Check: true}}, config, held},
		"a built-in callee, checking":   {Policy{Needs: lent, Check: true, Callee: &Policy{Needs: gitQuery, Check: true, Trust: catalog.Builtin}}, config, held | reads | fence.GoesAnywhere},
		"a built-in":                    {Policy{Needs: git, Trust: catalog.Builtin}, config, 0},
	} {
		c.op.Op = protocol.OpExec
		c.policy.Observe(&protocol.Op{Op: protocol.OpTemp}, &protocol.Result{Path: "/tmp/its-own"})
		c.policy.Observe(&protocol.Op{Op: protocol.OpTemp, Controller: true}, &protocol.Result{Path: "/tmp/the-other"})
		if review := c.policy.Review(&c.op); review.Refusal != nil || review.Confinement != c.want {
			t.Errorf("%s gave %05b, want %05b (%v)", name, review.Confinement, c.want, review.Refusal)
		}
	}
}

func TestTheSpecialBitsThatAModeAsksFor(t *testing.T) {
	for mode, want := range map[string]int{
		"0644": 0, "2755": setgid, "0o4755": setuid, "g+s": setgid, "u=rwxs,g-s": setuid, "+s": setuid | setgid, "o+s": 0, "u+x-s": 0, "ug+s": setuid | setgid,
	} {
		if got := (&Policy{Needs: &protocol.Needs{}, Given: value.NewDict("mode", mode)}).specialBits(); got != want {
			t.Errorf("%s gave %#o", mode, got)
		}
	}
}
