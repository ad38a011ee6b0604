package plugintest

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/wasible/wasible/host/internal/target"
	"github.com/wasible/wasible/sdk/protocol"
)

const recordHint = "run the test with --record"

// A player answers a plugin's calls from one run of a recording.
type player struct {
	recorded *run // nil if there is none
	next     int
	departed error
}

func (p *player) answer(op protocol.Op) (protocol.Result, error) {
	switch {
	case p.departed != nil:
	case p.recorded == nil:
		p.departed = fmt.Errorf("it calls the host, and there is no recording; %s\n  asked:    %s", recordHint, show(&op))
	case p.next == len(p.recorded.Calls):
		p.departed = fmt.Errorf("call %d is not in the recording\n  asked:    %s", p.next+1, show(&op))
	case !bytes.Equal(wire(&op), wire(&p.recorded.Calls[p.next].Op.Op)):
		p.departed = fmt.Errorf("call %d departs from the recording\n  recorded: %s\n  asked:    %s",
			p.next+1, show(&p.recorded.Calls[p.next].Op.Op), show(&op))
	default:
		p.next++
		return p.recorded.Calls[p.next-1].Result.Result, nil
	}
	return protocol.Result{}, p.departed
}

// finish reports how the calls differed from the recorded ones.
func (p *player) finish() error {
	if p.departed == nil && p.recorded != nil && p.next < len(p.recorded.Calls) {
		return fmt.Errorf("call %d of the recording was not made\n  recorded: %s", p.next+1, show(&p.recorded.Calls[p.next].Op.Op))
	}
	return p.departed
}

func wire(op *protocol.Op) []byte {
	text, _ := protocol.Append(nil, op) // it was read from the same form
	return text
}

func show(op *protocol.Op) string { return fmt.Sprintf("%.1000s", wire(op)) }

// A machine notes how a real target expands paths. Without one, it answers from those notes.
type machine struct {
	real  target.Target
	paths map[string]string
}

func (m *machine) Do(ctx context.Context, ops []target.Op) ([]protocol.Result, error) {
	if m.real == nil {
		return nil, errors.New("there is no host; " + recordHint)
	}
	return m.real.Do(ctx, ops)
}

func (m *machine) ExpandPath(ctx context.Context, path string) (string, error) {
	if m.real != nil {
		expanded, err := m.real.ExpandPath(ctx, path)
		m.paths[path] = expanded
		return expanded, err
	}
	if expanded, ok := m.paths[path]; ok {
		return expanded, nil
	}
	return "", fmt.Errorf("the recording does not say where %s is; %s", path, recordHint)
}
