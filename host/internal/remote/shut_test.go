package remote

import (
	"fmt"
	"strings"
	"testing"

	"github.com/wasible/wasible/host/internal/fence"
)

func TestAJobIsToldWhatIsShut(t *testing.T) {
	whereConfining(t, func(s *site) {
		job, f := shOp("true"), s.ownFence()
		job.Detach, f.Shut = s.path("own/job"), fence.Scopes{fence.Tree(s.path("own/file"))}
		results, err := s.try(Op{Op: job, Fence: f, Confinement: fence.Confined})
		must(s, err)
		if got := fmt.Sprint(results[0].Error); !strings.Contains(got, fence.IsShut.Reason) {
			s.Errorf("got %s", got)
		}
	})
}
