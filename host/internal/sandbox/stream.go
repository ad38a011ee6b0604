package sandbox

import (
	"github.com/wasible/wasible/host/internal/target"
	"github.com/wasible/wasible/sdk/protocol"
)

func closesStream(op target.Op) bool { return op.Kind() == protocol.OpStreamClose }

// closeStreams closes what the plugin has left open. The session may go on to
// serve another, after a handover, and that one numbers its streams from 1 again.
func (g *gate) closeStreams() {
	if g.task.Replay != nil || g.fatal != nil {
		return
	}
	for _, controller := range []bool{false, true} {
		if ops := g.policy.Closings(controller); len(ops) > 0 {
			_, _ = g.target(controller).Do(g.ctx, plain(ops)) // the plugin's work is done, and a lost connection has closed them too
		}
	}
}
