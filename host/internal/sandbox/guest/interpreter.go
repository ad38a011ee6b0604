package guest

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"runtime"
	"sync"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"golang.org/x/sys/unix"

	"github.com/wasible/wasible/internal/wasmfile"
)

const pageSize = 64 << 10

// Interpreter is a module of our own that runs a stranger's program. It has the direct ABI and no data, and
// wasmfile.AddCounter has made it call tick, so it can be stopped at a fraction of the cost of hardening.
// Its state must all be in its memory whenever a call has returned. Besides read and call, it may import:
//
//	tick()                   ends a call whose time is up
//	load(query, size) size   asks the Library, whose answer is then the waiting message
//	draws() count            how often this call has read the time of day or random numbers
type Interpreter struct {
	direct *directABI
	data   []wasmfile.Segment
	spares *spares
}

// A Library answers an interpreter's questions for code. An error ends the guest.
// That counts as the guest's time, but for work that is passed to offClock.
type Library func(query []byte, offClock func(work func())) ([]byte, error)

// An Image is an interpreter's memory between two calls. Instances share its pages until they write to them.
type Image struct {
	file  *os.File
	bytes uint64
	view  func() []byte // nil if it cannot be mapped
}

// NewImage takes the first size bytes of a file that Instance.Memory was written to. Nothing may change it afterwards.
func NewImage(file *os.File, size int64) *Image {
	image := &Image{file: file, bytes: uint64(size)}
	image.view = sync.OnceValue(func() []byte {
		view, err := unix.Mmap(int(file.Fd()), 0, int(size), unix.PROT_READ, unix.MAP_SHARED)
		if err == nil {
			runtime.AddCleanup(image, func(view []byte) { _ = unix.Munmap(view) }, view)
		}
		return view
	})
	return image
}

func (m *Image) size() uint64 {
	if m == nil {
		return 0
	}
	return m.bytes
}

// CompileInterpreter is Compile for an interpreter, and the data section that was taken out of it.
func CompileInterpreter(wasm, data []byte, cacheDir string) (*Interpreter, error) {
	if !runsNativeCode() {
		cacheDir = ""
	}
	compiled, err := throughCache(cacheDir, wasm, true, func(wasm []byte, dir string) (abi, error) {
		return compileWith(compileInterpreter, engineConfig(), runtime.GOMAXPROCS(0), wasm, dir)
	})
	if err != nil {
		return nil, err
	}
	section := &wasmfile.Reader{Rest: data}
	in := &Interpreter{compiled.(*directABI), wasmfile.Segments(section), &spares{}}
	runtime.AddCleanup(in.direct, (*spares).drain, in.spares)
	return in, section.Err
}

func compileInterpreter(ctx context.Context, wasm []byte, config wazero.RuntimeConfig) (abi, error) {
	const i32 = api.ValueTypeI32
	compiled, err := compileImporting(ctx, wasm, config, func(imports wazero.HostModuleBuilder) {
		imports.NewFunctionBuilder().WithGoFunction(api.GoFunc(tick), nil, nil).Export("tick").
			NewFunctionBuilder().WithGoFunction(api.GoFunc(draws), nil, []api.ValueType{i32}).Export("draws").
			NewFunctionBuilder().WithGoModuleFunction(api.GoModuleFunc(load), []api.ValueType{i32, i32}, []api.ValueType{i32}).Export("load")
	})
	if err != nil {
		return nil, err
	}
	return compiled, nil
}

func tick(ctx context.Context, _ []uint64) {
	if ctx.Err() != nil {
		callIn(ctx).abort(context.Cause(ctx))
	}
}

func draws(ctx context.Context, stack []uint64) { stack[0] = uint64(callIn(ctx).draws) }

func load(ctx context.Context, m api.Module, stack []uint64) {
	c := callIn(ctx)
	tick(ctx, nil)
	var err error
	if c.pending, err = c.program.library(view(c, m, api.DecodeU32(stack[0]), api.DecodeU32(stack[1])), c.offClock); err != nil {
		c.abort(err)
	}
	stack[0] = uint64(len(c.pending))
}

// Program returns one whose instances start from an image, or from the very beginning if that is nil.
func (in *Interpreter) Program(image *Image, library Library, limits Limits) *Program {
	return &Program{limits: &limits, abi: in, image: image, library: library, spares: in.spares}
}

// drawing counts a guest's random numbers.
type drawing struct{ owner *Instance }

func (d drawing) Read(p []byte) (int, error) {
	d.owner.current.draws++
	return rand.Read(p)
}

func (d drawing) now() (seconds int64, nanoseconds int32) {
	d.owner.current.draws++
	now := time.Now()
	return now.Unix(), int32(now.Nanosecond())
}

func (in *Interpreter) instantiate(ctx context.Context, config wazero.ModuleConfig, owner *Instance) (module, error) {
	started, err := in.direct.start(ctx, config.WithRandSource(drawing{owner}).WithWalltime(drawing{owner}.now, 1000))
	if err != nil {
		return nil, err
	}
	m := started.(*directModule)
	if image := owner.program.image; image != nil {
		return m, restore(m.Memory(), image, owner.arena.isMapped)
	}
	for _, segment := range in.data {
		if !m.Memory().Write(uint32(segment.Address), segment.Data) {
			return m, errBadPointer
		}
	}
	_, err = m.ExportedFunction("_initialize").Call(ctx)
	return m, err
}

func restore(memory api.Memory, image *Image, isMapped bool) error {
	if _, grown := memory.Grow(uint32(image.bytes/pageSize) - memory.Size()/pageSize); !grown {
		return errors.New("its image does not fit in memory")
	}
	if isMapped {
		return nil
	}
	all, _ := memory.Read(0, memory.Size())
	_, err := io.ReadFull(io.NewSectionReader(image.file, 0, int64(image.bytes)), all)
	return err
}

// Memory returns that of an interpreter's instance, which has served a call. It is gone once the instance is closed.
func (i *Instance) Memory() []byte {
	memory := i.module.(*directModule).Memory()
	all, _ := memory.Read(0, memory.Size())
	return all
}
