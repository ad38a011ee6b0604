package remote

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/wasible/wasible/host/internal/transport/ssh/sshtest"
)

// A controller is the built program, with a real sshd for its one host.
type controller struct {
	*testing.B
	*sshtest.Server
}

func newController(b *testing.B) controller {
	c := controller{b, sshtest.Start(b)}
	if output, err := exec.CommandContext(b.Context(), "go", "build", "-o", c.Dir, "../../cmd/wasible").CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, output)
	}
	c.run("ping", "", "SUCCESS") // compiles the pack, which only a machine's first run does
	return c
}

// run carries out one task, and returns the most memory that the program held, in MiB.
func (c controller) run(module, options, want string) float64 {
	cmd := exec.CommandContext(c.Context(), c.Dir+"/wasible", "adhoc", "all", "-i", "127.0.0.1,", "-e", fmt.Sprint("ansible_port=", c.Port),
		"--private-key", c.KeyFile, "--ssh-common-args="+c.Args(), "-m", module, "-a", options)
	output, err := cmd.CombinedOutput()
	if err != nil || !strings.Contains(string(output), want) {
		c.Fatalf("%v: %.2000s", err, output)
	}
	return float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss >> 10)
}

func BenchmarkProgramCopiesGigabyte(b *testing.B) {
	c := newController(b)
	sshtest.Write(b, c.Dir+"/src", "")
	must(b, os.Truncate(c.Dir+"/src", 1<<30))
	b.SetBytes(1 << 30)
	for b.Loop() {
		must(b, os.RemoveAll(c.Dir+"/dest"))
		b.ReportMetric(c.run("copy", "src="+c.Dir+"/src dest="+c.Dir+"/dest", "CHANGED"), "MiB-peak")
	}
}

func BenchmarkProgramCopies5000Files(b *testing.B) {
	c := newController(b)
	for i := range 5000 {
		folder := fmt.Sprint(c.Dir, "/src/", i/50)
		must(b, os.MkdirAll(folder, 0o755))
		sshtest.Write(b, fmt.Sprint(folder, "/", i), string(noise(1000)))
	}
	for _, outcome := range []string{"CHANGED", "SUCCESS"} {
		b.Run(strings.ToLower(outcome), func(b *testing.B) {
			for c.B = b; b.Loop(); {
				if outcome == "CHANGED" {
					must(b, os.RemoveAll(c.Dir+"/dest"))
				}
				c.run("copy", "src="+c.Dir+"/src/ dest="+c.Dir+"/dest", outcome)
			}
		})
	}
}
