package remote

import (
	"bytes"
	"io"
	"maps"
	"path"
	"slices"
	"sync"

	"github.com/wasible/wasible/host/internal/operation"
	"github.com/wasible/wasible/host/internal/target"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// allowance is the memory that a batch's output may still take. Its lock also keeps a command's two streams in turn.
type allowance struct {
	sync.Mutex
	left     int64
	isBudget bool
}

func allowanceFor(ops []Op) *allowance {
	if len(ops) > 0 && ops[0].Budget > 0 {
		return &allowance{left: ops[0].Budget, isBudget: true}
	}
	return &allowance{left: operation.MaxOutput}
}

// collector gathers one stream of a call's output.
type collector struct {
	*allowance
	data     []byte
	show     func(stderr bool, text string)
	isStderr bool
	isCut    bool
}

func (c *collector) Write(p []byte) (int, error) {
	c.Lock()
	defer c.Unlock()
	if err := c.spend(len(p)); err != nil {
		return 0, err
	}
	if len(c.data)+len(p) > cap(c.data) {
		c.data = slices.Grow(c.data, max(len(p), len(c.data))) // append alone would copy a large output many times over
	}
	c.data = append(c.data, p...)
	if c.show != nil {
		c.show(c.isStderr, string(p))
	}
	return len(p), nil
}

// Spend counts memory that a call takes for something other than its output.
func (c *collector) Spend(size int) error {
	c.Lock()
	defer c.Unlock()
	return c.spend(size)
}

func (c *collector) spend(size int) error {
	if c.left -= int64(size); c.left < 0 {
		c.isCut = true
		return operation.ErrTooLarge
	}
	return nil
}

func isOverBudget(w io.Writer) bool {
	c, is := w.(*collector)
	return is && c.isCut && c.isBudget
}

// newCall gives an operation streams in place of its data.
func newCall(op *Op, memory *allowance) *operation.Call {
	out := &collector{allowance: memory, show: op.Live}
	c := &operation.Call{
		Op: op.Op, Size: op.Size, Live: op.Live != nil, Subject: op.Subject, Fence: op.Fence, Confinement: op.Confinement,
		Memory: out, Out: out, Err: &collector{allowance: memory, show: op.Live, isStderr: true},
	}
	c.Data = nil
	switch {
	case op.Body != nil:
		c.Open = func() (io.ReadCloser, error) {
			content, err := op.Body()
			if err != nil {
				return nil, operation.Failf(protocol.Failed, "cannot read the content: %s", err)
			}
			return operation.Exactly(content, op.Size), nil
		}
	case len(op.Data) > 0:
		c.Size, c.Open = int64(len(op.Data)), func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(op.Data)), nil }
	}
	if op.Sink != nil {
		c.Out = op.Sink
	}
	return c
}

func collected(w io.Writer) []byte {
	if c, is := w.(*collector); is {
		return c.data
	}
	return nil
}

// resultOf puts a call's output where the protocol has it.
func resultOf(c *operation.Call) protocol.Result {
	if isOverBudget(c.Out) || isOverBudget(c.Err) {
		return protocol.Result{Error: &protocol.Error{Code: target.OverBudget, Message: "the output is past its budget"}}
	}
	r := c.Result
	switch out := collected(c.Out); {
	case c.Kind() == protocol.OpExec || c.Kind() == protocol.OpWrite:
		r.Stdout, r.Stderr = out, collected(c.Err)
	case r.Error != nil:
	case c.Kind() == protocol.OpEnv:
		r.Value = matching(operation.ParseVariables(string(out)), c.Name)
	default:
		r.Data = out
	}
	return r
}

func matching(variables map[string]string, pattern string) *value.Dict {
	found := value.NewDict()
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		if matches, _ := path.Match(pattern, name); matches || pattern == "" {
			found.Set(name, variables[name])
		}
	}
	return found
}
