package guest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/experimental"
)

// Host answers a guest while it runs.
type Host interface {
	// Exchange answers a batch. An error ends the guest and comes back from Call.
	Exchange(batch []byte) (reply []byte, err error)
	// Log takes what the guest prints.
	Log(text string)
}

// Instance is a plugin with its own memory. It serves one call at a time, and
// must be closed, never reused, once a call has returned an error. That of a plain WASI program serves only one.
type Instance struct {
	program *Program
	module  module
	arena   arena
	current *call
}

// NewInstance costs nothing until the first call.
func (p *Program) NewInstance() *Instance {
	i := &Instance{program: p, arena: arena{limit: 1 << 32, program: p}}
	if p.limits != nil {
		i.arena.limit = uint64(p.limits.Memory)
	}
	return i
}

// Size is the bytes of linear memory that the instance has, besides an image that it shares.
func (i *Instance) Size() uint64 { return i.arena.used - min(i.arena.used, i.program.image.size()) }

// Close frees the instance's memory.
func (i *Instance) Close() {
	if i.module != nil {
		i.module.close()
	}
	i.arena.release()
}

// Failure is a plugin's own report that it failed, as opposed to a crash.
type Failure string

func (f Failure) Error() string { return string(f) }

// Call passes a request to the plugin's entry point or, for a plain Extism
// plugin, to the named export. An error's text completes "the plugin ...".
func (i *Instance) Call(ctx context.Context, export string, request []byte, host Host) ([]byte, error) {
	c := &call{host: host, program: i.program, limits: i.program.limits}
	if c.limits != nil {
		var cancel context.CancelCauseFunc
		ctx, cancel = context.WithCancelCause(ctx)
		defer cancel(nil)
		c.clock = startClock(c.limits.Time, cancel)
		defer c.clock.pause()
	}
	c.done = ctx.Done()
	i.current = c
	response, err := i.run(context.WithValue(ctx, callKey{}, c), export, request)
	i.current = nil
	_, reported := errors.AsType[Failure](err)
	switch {
	case c.aborted != nil:
		return nil, c.aborted
	case i.arena.exceeded:
		return nil, fmt.Errorf("passed its memory limit of %d MiB", i.arena.limit>>20)
	case err == nil || reported:
		return response, err
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	}
	return nil, fmt.Errorf("crashed: %s", strings.TrimSpace(string(c.printed)+"\n"+withoutHostStack(err)))
}

func (i *Instance) run(ctx context.Context, export string, request []byte) (_ []byte, err error) {
	defer contain(&err)
	if i.module == nil {
		config := wazero.NewModuleConfig().WithName("").WithStartFunctions().
			WithSysWalltime().WithSysNanotime().WithNanosleep(i.sleep).WithRandSource(rand.Reader).
			WithStdout(console{i}).WithStderr(console{i})
		if i.module, err = i.program.abi.instantiate(experimental.WithMemoryAllocator(ctx, &i.arena), config, i); err != nil {
			return nil, err
		}
	}
	return i.module.call(ctx, i.current, export, request)
}

func withoutHostStack(err error) string {
	text, _, _ := strings.Cut(err.Error(), "\n\nGo runtime stack trace:")
	return text
}

// sleep serves WASI. It counts as guest time, and ends when that runs out.
func (i *Instance) sleep(nanoseconds int64) {
	select {
	case <-time.After(time.Duration(nanoseconds)):
	case <-i.current.done:
	}
}

const printedKept = 4 << 10 // enough for a panic's message and the top of its stack

// console is a guest's standard output and error.
type console struct{ owner *Instance }

func (w console) Write(text []byte) (int, error) {
	c := w.owner.current
	c.admit(uint64(len(text))) // before it is copied
	c.printed = append(c.printed, text[:min(len(text), printedKept-len(c.printed))]...)
	c.log(string(text))
	return len(text), nil
}
