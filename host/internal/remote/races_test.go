package remote

import (
	"fmt"
	"sync"
	"testing"

	"github.com/wasible/wasible/host/internal/transport/ssh/sshtest"
	"github.com/wasible/wasible/sdk/protocol"
)

// A validator that leaves a process behind costs its task the shell, while the others hold theirs and wait to write.
func TestEditorsThatLoseTheirShellsDoNotDeadlock(t *testing.T) {
	t.Parallel()
	s := newSite(t, withoutExecutor(sshtest.Start(t, "MaxSessions 2")), Become{})
	var wg sync.WaitGroup
	for i := range 4 {
		wg.Go(func() {
			path := s.path(fmt.Sprint(i))
			target := s.target()
			defer target.Close()
			_, err := target.one(t.Context(), op{Op: protocol.OpWrite, Path: path, IfDigest: "absent", Validate: []string{"sh", "-c", "sleep 3 &"}})
			if err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
}
