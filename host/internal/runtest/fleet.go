package runtest

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/wasible/wasible/host/internal/target"
	"github.com/wasible/wasible/sdk/protocol"
)

// Fault is how a piece of work goes wrong.
type Fault int

// The faults.
const (
	Fails       Fault = iota + 1 // it is done, and exits with 1
	Unreachable                  // it never arrives
	Lost                         // it is done, and no answer comes
)

// Faults are by work, such as "a:one" for the label one on host a.
type Faults map[string]Fault

// Fleet is a target.Pool of hosts that only note what they are asked to do.
type Fleet struct {
	Faults Faults
	// Takes is how long each piece of work lasts. Under testing/synctest that costs no real time.
	Takes time.Duration

	mu         sync.Mutex
	done       []string
	busy, peak int
}

// Done returns the work since it was last called, in order, such as "a:one b:one".
func (f *Fleet) Done() string {
	f.mu.Lock()
	defer f.mu.Unlock()
	done := strings.Join(f.done, " ")
	f.done = nil
	return done
}

// Peak is the most hosts that have been at work at once.
func (f *Fleet) Peak() int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.peak
}

func (f *Fleet) work(name string) {
	f.mu.Lock()
	f.done = append(f.done, name)
	f.busy++
	f.peak = max(f.peak, f.busy)
	f.mu.Unlock()

	time.Sleep(f.Takes)

	f.mu.Lock()
	f.busy--
	f.mu.Unlock()
}

// Open implements target.Pool.
func (f *Fleet) Open(endpoint target.Endpoint, _ target.Become, _ map[string]string) target.Session {
	return &session{fleet: f, host: endpoint.Name}
}

func (*Fleet) Preconnect(target.Endpoint, target.Become) {}
func (*Fleet) Reset(target.Endpoint)                     {}
func (*Fleet) Close()                                    {}

type session struct {
	fleet   *Fleet
	host    string
	inDoubt bool
}

func (s *session) Do(_ context.Context, ops []target.Op) ([]protocol.Result, error) {
	results := make([]protocol.Result, len(ops))
	for i, op := range ops {
		name := s.host + ":" + strings.Join(op.Argv, " ")
		fault := s.fleet.Faults[name]
		if fault == Unreachable {
			return nil, &target.UnreachableError{Via: "test", Cause: errors.New("no route")}
		}
		s.fleet.work(name)
		switch fault {
		case Lost:
			s.inDoubt = true
			return nil, target.Lost("test", errors.New("no answer"))
		case Fails:
			results[i].RC = 1
		}
	}
	return results, nil
}

func (s *session) ExpandPath(_ context.Context, path string) (string, error) { return path, nil }
func (s *session) InDoubt() bool                                             { return s.inDoubt }
func (s *session) Close()                                                    {}
