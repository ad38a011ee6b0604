package remote

import (
	"os"
	"os/exec"
	"sync"
	"testing"

	"github.com/wasible/wasible/host/internal/transport/ssh/sshtest"
	"github.com/wasible/wasible/sdk/protocol"
)

// siteWithHook is a host without Perl on which a program, each time it has run, is followed by a script.
func siteWithHook(t *testing.T, program, script string) *site {
	genuine, err := exec.LookPath(program)
	must(t, err)
	bin := t.TempDir()
	must(t, os.WriteFile(bin+"/"+program, []byte("#!/bin/sh\n"+genuine+` "$@"; status=$?; `+script+"; exit $status"), 0o700))
	return siteWithoutPerl(t, bin)
}

func TestAFileThatAppearsDuringARead(t *testing.T) {
	t.Parallel()
	for program, when := range map[string]string{"stat": "while it is described", "cat": "after it was described"} {
		s := siteWithHook(t, program, `for p; do case $p in */early) echo new >"${p%/*}/late" ;; esac; done`)
		s.write("old", "")
		s.sh("mv old early")
		r := s.do(op{Op: protocol.OpRead, Path: s.path("early")}, op{Op: protocol.OpRead, Path: s.path("late")})[1]
		equal(t, when, codeOf(r)+string(r.Data)+r.Digest+r.Info.Type, "new\n"+digest("new\n")+protocol.TypeFile)
	}
}

// A validator that leaves a process behind costs its task the shell, while the others hold theirs and wait to write.
func TestEditorsThatLoseTheirShellsDoNotDeadlock(t *testing.T) {
	t.Parallel()
	s := newSite(t, endpointOf(sshtest.Start(t, "MaxSessions 2")), Become{})
	var wg sync.WaitGroup
	for i := range int64(8) {
		wg.Go(func() {
			path := s.path(number(i))
			target := s.target()
			defer target.Close()
			_, err := target.one(t.Context(), Op{Op: op{Op: protocol.OpRead, Path: path}})
			if err == nil {
				_, err = target.must(t.Context(), Op{Op: op{
					Op: protocol.OpWrite, Path: path, IfDigest: "absent", Validate: []string{"sh", "-c", "sleep 2 &"},
				}})
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
}
