package hostinfo

import (
	"strings"
	"testing"

	"github.com/wasible/wasible/plugins/internal/fakemac"
	"github.com/wasible/wasible/sdk/protocol"
)

func TestAccountsOfAMac(t *testing.T) {
	for query, want := range map[[2]string]string{
		{"passwd", "ann"}:    "ann:********:501:20:Ann Lee:/Users/ann:/bin/zsh",
		{"passwd", "501"}:    "ann:********:501:20:Ann Lee:/Users/ann:/bin/zsh",
		{"passwd", "nobody"}: "nobody:*:4294967294:4294967294:Unprivileged User:/var/empty:/usr/bin/false",
		{"group", "staff"}:   "staff:*:20:root,ann",
		{"passwd", "bob"}:    "",
	} {
		answer := fakemac.New().Answer(protocol.Op{Op: protocol.OpExec, Argv: MacLookUp(query[0], query[1])})
		if got := strings.Join(MacEntry(query[0], string(answer.Stdout)), ":"); got != want {
			t.Errorf("%s gives %q, want %q", query, got, want)
		}
	}
}
