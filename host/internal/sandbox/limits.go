package sandbox

import (
	"cmp"
	"fmt"
	"time"

	"github.com/wasible/wasible/host/internal/sandbox/guest"
	"github.com/wasible/wasible/host/internal/target"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// Limits bound one task or call of an outside plugin. A zero field takes its default.
type Limits struct {
	Memory     int           // bytes
	GuestTime  time.Duration // not counting waits for the host
	Output     int           // bytes in a message either way, and in all that it logs
	Operations int
	Sleep      time.Duration // in all its sleep operations
}

func (l Limits) withDefaults() Limits {
	return Limits{
		Memory: cmp.Or(l.Memory, 256<<20), GuestTime: cmp.Or(l.GuestTime, 10*time.Second), Output: cmp.Or(l.Output, 16<<20),
		Operations: cmp.Or(l.Operations, 10000), Sleep: cmp.Or(l.Sleep, 10*time.Minute),
	}
}

func (l Limits) forGuest() guest.Limits {
	return guest.Limits{Memory: l.Memory, Time: l.GuestTime, Output: l.Output}
}

// What the parts of a message count for, besides their text.
const (
	itemSize  = 16
	entrySize = 200 // about what one takes on the wire
)

// admitMessage refuses an outside plugin's message before it is parsed, if it has too many parts.
// Three bytes of JSON can ask for a dict or an operation, which takes hundreds.
func (g *gate) admitMessage(wire []byte) error {
	if !g.trust().IsLimited() {
		return nil
	}
	limits := g.program.limits
	if items, _ := countParts(wire); items > limits.Output/itemSize {
		return fmt.Errorf("passed its limit of %d values in one message", limits.Output/itemSize)
	}
	return nil
}

// admitBatch is admitMessage for a batch, whose operations it also counts.
func (g *gate) admitBatch(wire []byte) error {
	if !g.trust().IsLimited() {
		return nil
	}
	limits := g.program.limits
	_, ops := countParts(wire)
	if g.operations+max(ops, 1) > limits.Operations {
		return fmt.Errorf("passed its limit of %d host calls", limits.Operations)
	}
	return g.admitMessage(wire)
}

// countParts returns about how many values some JSON has, and how many objects lie two levels down, as a batch's operations do.
func countParts(wire []byte) (items, ops int) {
	depth, inText := 0, false
	for i := 0; i < len(wire); i++ {
		switch c := wire[i]; {
		case inText && c == '\\':
			i++
		case c == '"':
			inText = !inText
		case inText:
		case c == '{' || c == '[':
			if depth == 2 {
				ops++
			}
			items, depth = items+1, depth+1
		case c == '}' || c == ']':
			depth--
		case c == ',':
			items++
		}
	}
	return items, ops
}

// budget is how many more bytes the reply may be given, or 0 for any number. It has one to spare, so that too much shows as such.
func (g *gate) budget() int64 {
	if !g.policy.Trust.IsLimited() {
		return 0
	}
	return max(int64(g.program.limits.Output)-g.replied, 0) + 1
}

func (g *gate) readLimit(asked int64) int64 {
	if most := g.budget(); most > 0 && (asked <= 0 || asked > most) {
		return most
	}
	return asked
}

// endsTrip reports whether a result must be counted before more is asked for: a target's budget leaves out entries, paths and headers.
func (g *gate) endsTrip(op *protocol.Op) bool {
	return g.budget() > 0 && (op.Op == protocol.OpList || op.Op == protocol.OpGlob || op.Op == protocol.OpHTTP)
}

// spend ends an outside plugin whose reply has grown too large, before that is encoded.
func (g *gate) spend(result *protocol.Result) {
	most := g.budget()
	if most == 0 {
		return
	}
	size := sizeOf(result, most)
	g.replied += size
	if size >= most || result.Error != nil && result.Error.Code == target.OverBudget {
		g.abort(fmt.Errorf("%s asked for a reply past its output limit of %d MiB", g.definition, g.program.limits.Output>>20))
	}
}

// sizeOf stops counting at most, since a value can hold one list any number of times.
func sizeOf(result *protocol.Result, most int64) int64 {
	size := len(result.Data) + len(result.Stdout) + len(result.Stderr) + len(result.Path)
	for _, entry := range result.Entries {
		size += entrySize + len(entry.Path) + len(entry.LinkTarget)
	}
	for _, path := range result.Paths {
		size += itemSize + len(path)
	}
	if result.Error != nil {
		size += len(result.Error.Message)
	}
	if result.HTTP != nil {
		for _, header := range result.HTTP.Headers {
			size += itemSize + len(header.Name) + len(header.Value)
		}
	}
	if result.Value != nil {
		walk(result.Value, func(key, item value.Value) bool {
			size += itemSize + lengthOf(key) + lengthOf(item)
			return int64(size) < most
		})
	}
	return int64(size)
}

func lengthOf(v value.Value) int {
	if data, isBytes := v.(value.Bytes); isBytes {
		return len(data)
	}
	text, _ := value.AsString(v)
	return len(text)
}
