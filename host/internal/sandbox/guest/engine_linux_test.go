package guest

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"
)

// Neither restriction can be lifted, so the test starts itself again under each.
func TestAWarmCacheWhereNativeCodeCannotRun(t *testing.T) {
	if cache := os.Getenv("TEST_WARM_CACHE"); cache != "" {
		if os.Getenv("TEST_DENY_WRITE_EXECUTE") != "" {
			if err := unix.Prctl(unix.PR_SET_MDWE, unix.PR_MDWE_REFUSE_EXEC_GAIN, 0, 0, 0); err != nil {
				t.Skip("this kernel cannot forbid it:", err)
			}
		}
		runPing(t, nil, cache, slowHost(0))
		return
	}
	cache := filepath.Join(t.TempDir(), "cache")
	warm := cacheFiles(t, cache)
	for _, restriction := range []string{"GODEBUG=cpu.sse41=off", "TEST_DENY_WRITE_EXECUTE=1"} {
		again := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
		again.Env = append(os.Environ(), "TEST_WARM_CACHE="+cache, restriction)
		output, err := again.CombinedOutput()
		t.Logf("with %s: %s", restriction, output)
		if err != nil {
			t.Error(err)
		}
		for _, file := range warm {
			if _, err := os.Stat(file); err != nil {
				t.Errorf("with %s, the code for other runs is gone: %v", restriction, err)
			}
		}
	}
}
