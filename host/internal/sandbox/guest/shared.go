package guest

import (
	"context"
	"errors"
	"math/bits"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
)

const (
	// stepExport is the guest's side of this file: see plugins/internal/park.
	stepExport = "wasible_step"
	slots      = 8
	// An instance has 4 GiB. Once it has grown past crowded it admits no more calls,
	// and those in it that are given a heavy input go on one at a time.
	crowded    = 1 << 30
	heavyInput = 16 << 20
)

var errNeighbourCrashed = errors.New("was cut off, because another task crashed the instance that they shared")

// Shared runs calls of a trusted plugin on few instances. A call that waits for the
// host is parked inside its instance, which meanwhile serves others.
type Shared struct {
	program *Program
	mu      sync.Mutex
	open    []*sharedInstance
}

// sharedInstance is an instance with the calls that share it.
type sharedInstance struct {
	instance *Instance
	taken    uint8 // a bit for each slot; guarded by Shared.mu

	turn, heavy chan struct{} // locks that can be given up on
	crashed     bool          // guarded by turn
	size        atomic.Uint64
}

// Share returns nil unless the plugin is trusted and can park its calls.
func (p *Program) Share() *Shared {
	direct, is := p.abi.(*directABI)
	if !is || p.limits != nil || direct.compiled.ExportedFunctions()[stepExport] == nil {
		return nil
	}
	return &Shared{program: p}
}

// Call is like an Instance's. If the guest crashes, the calls that are parked in the same instance fail too.
func (s *Shared) Call(ctx context.Context, request []byte, host Host) ([]byte, error) {
	r, slot := s.enter()
	defer s.leave(r, slot)
	// Nothing can interrupt a trusted guest, so new calls must not queue behind one that is overdue.
	defer context.AfterFunc(ctx, func() { s.retire(r) })()
	response, err := r.serve(ctx, slot, request, host)
	if err != nil || r.size.Load() > crowded { // after an error, the slot still holds the call
		s.retire(r)
	}
	return response, err
}

// enter opens an instance for each processor, up to a few, and after that only when all are full.
func (s *Shared) enter() (r *sharedInstance, slot byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	fewest := slots
	for _, candidate := range s.open {
		if calls := bits.OnesCount8(candidate.taken); calls < fewest {
			r, fewest = candidate, calls
		}
	}
	if r == nil || fewest > 0 && len(s.open) < min(runtime.GOMAXPROCS(0), 8) {
		r = &sharedInstance{instance: s.program.NewInstance(), turn: make(chan struct{}, 1), heavy: make(chan struct{}, 1)}
		s.open = append(s.open, r)
	}
	slot = byte(bits.TrailingZeros8(^r.taken))
	r.taken |= 1 << slot
	return r, slot
}

func (s *Shared) leave(r *sharedInstance, slot byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	r.taken &^= 1 << slot
	if r.taken == 0 && !slices.Contains(s.open, r) {
		r.instance.Close()
	}
}

// retire admits no more calls to an instance, and frees it once it is empty.
func (s *Shared) retire(r *sharedInstance) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := slices.Index(s.open, r); i >= 0 {
		s.open = slices.Delete(s.open, i, i+1)
		if r.taken == 0 {
			r.instance.Close()
		}
	}
}

// Discard frees every instance as soon as its calls have ended. Later calls get new ones.
func (s *Shared) Discard() {
	s.mu.Lock()
	instances := slices.Clone(s.open)
	s.mu.Unlock()
	for _, r := range instances {
		s.retire(r)
	}
}

func (r *sharedInstance) serve(ctx context.Context, slot byte, input []byte, host Host) (_ []byte, err error) {
	defer contain(&err)
	for isHeavy := false; ; {
		if !isHeavy && len(input) >= heavyInput && r.size.Load() > crowded {
			if err := acquire(ctx, r.heavy); err != nil {
				return nil, err
			}
			defer func() { <-r.heavy }()
			isHeavy = true
		}
		output, err := r.step(ctx, append(input, slot), host)
		if err != nil {
			return nil, err
		}
		output, finished := output[:len(output)-1], output[len(output)-1] != 0
		if finished {
			return output, nil
		}
		if input, err = host.Exchange(output); err != nil {
			return nil, err
		}
	}
}

func (r *sharedInstance) step(ctx context.Context, input []byte, host Host) (output []byte, err error) {
	if err := acquire(ctx, r.turn); err != nil {
		return nil, err
	}
	defer func() { <-r.turn }()
	if r.crashed {
		return nil, errNeighbourCrashed
	}
	output, err = r.instance.Call(ctx, stepExport, input, host)
	r.crashed = err != nil
	r.size.Store(r.instance.Size())
	return output, err
}

func acquire(ctx context.Context, lock chan<- struct{}) error {
	select {
	case lock <- struct{}{}:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
