package guest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime/debug"
	"runtime/metrics"
	"syscall"
	"time"

	"github.com/wasible/wasible/internal/wasmfile"
)

// A few bytes of code can make a compiler take any amount of memory and time, and wazero's cannot be
// stopped. So untrusted code is compiled first by another process of this program, which can be.

// trialVariable makes a process such a trial. Its value is the folder for wazero's cache, or empty.
const trialVariable = "WASIBLE_COMPILE_TRIAL"

// The exit statuses of a trial, besides 0. Its standard output then says why.
const (
	trialRejected  = 3
	trialTooCostly = 4
)

// errTooCostly ends an error that trying again would only repeat.
var errTooCostly = errors.New("split its largest functions, or build it with optimisation")

// This is not in main, so that every program that compiles a plugin has it, tests included.
func init() {
	if dir, isTrial := os.LookupEnv(trialVariable); isTrial {
		runTrial(dir)
	}
}

// try compiles a hardened module in a trial, which leaves the code in dir unless that is "".
func try(wasm []byte, dir string) error {
	program := "/proc/self/exe" // right even if the file has been replaced since
	if _, err := os.Stat(program); err != nil {
		if program, err = os.Executable(); err != nil {
			return err
		}
	}
	trial := exec.Command(program)
	trial.Env, trial.Stdin = append(os.Environ(), trialVariable+"="+dir), bytes.NewReader(wasm)
	said, err := trial.Output()
	switch status := trial.ProcessState.ExitCode(); {
	case err == nil:
		return nil
	case status == trialRejected:
		return errors.New(string(said))
	case status == trialTooCostly:
		return fmt.Errorf("compiling it passed the limit of %s; %w", said, errTooCostly)
	}
	return fmt.Errorf("the process that compiles it has failed: %w", err)
}

func runTrial(dir string) {
	wasm, err := io.ReadAll(os.Stdin)
	if err == nil {
		go watch(allowance(wasm))
		_, err = compileHardened(wasm, dir)
	}
	if err != nil {
		endTrial(trialRejected, err.Error())
	}
	os.Exit(0)
}

func endTrial(status int, reason string) {
	fmt.Print(reason)
	os.Exit(status)
}

// allowance is several times what the code of real compilers takes, for its size.
func allowance(wasm []byte) (memory uint64, processor time.Duration) {
	var code uint64
	_, _ = wasmfile.Rewrite(wasm, func(id byte, section *wasmfile.Reader) []byte { // it has been hardened, so it can be read
		if id == wasmfile.Code {
			code = uint64(len(section.Rest))
		}
		return nil
	})
	memory = min(48<<20+4*uint64(len(wasm))+256*code, 2<<30)
	return memory, min(5*time.Second+time.Duration(code)*30*time.Second>>20, 5*time.Minute).Round(time.Second)
}

// watch ends the trial at a limit. It counts the processor's time, so that a busy machine refuses nothing more.
func watch(memory uint64, processor time.Duration) {
	debug.SetMemoryLimit(int64(memory / 4 * 3)) // so that garbage does not count
	held := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	for range time.Tick(2 * time.Millisecond) {
		if metrics.Read(held); held[0].Value.Uint64()-held[1].Value.Uint64() > memory {
			endTrial(trialTooCostly, fmt.Sprintf("%d MiB of memory", memory>>20))
		}
		var used syscall.Rusage
		if syscall.Getrusage(syscall.RUSAGE_SELF, &used) == nil && time.Duration(used.Utime.Nano()+used.Stime.Nano()) > processor {
			endTrial(trialTooCostly, fmt.Sprintf("%s of processor time", processor))
		}
	}
}
