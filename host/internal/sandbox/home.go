package sandbox

import (
	"strings"

	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// withLoginHome replaces the ~ at the start of a path, if its option asks for the login's home.
func (g *gate) withLoginHome(option *protocol.Option, v value.Value, options *value.Dict) value.Value {
	path, _ := v.(string)
	wanted := option != nil && option.LoginHome && !value.Truthy(options.At(option.LoginHomeUnless))
	if !wanted || !strings.HasPrefix(path+"/", "~/") || !g.reachesTarget() {
		return v
	}
	me := g.trip(false, plain([]protocol.Op{{Op: protocol.OpIdentity}}))[0].Identity
	if me == nil || !strings.HasPrefix(me.Home, "/") {
		return v
	}
	if path == "~" {
		return me.Home
	}
	return strings.TrimRight(me.Home, "/") + path[1:]
}
