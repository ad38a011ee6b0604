package target

import (
	"errors"
	"fmt"
	"io"
	"testing"

	"github.com/wasible/wasible/sdk/protocol"
)

func TestClasses(t *testing.T) {
	for _, test := range []struct {
		op                       protocol.Op
		change, query, fileQuery bool
	}{
		{protocol.Op{Op: protocol.OpStat}, false, true, true},
		{protocol.Op{Op: protocol.OpEnv}, false, true, false},
		{protocol.Op{Op: protocol.OpConnect}, false, false, false},
		{protocol.Op{Op: protocol.OpExec, Query: true}, false, false, false},
		{protocol.Op{Op: protocol.OpExec}, true, false, false},
		{protocol.Op{Op: protocol.OpWrite, Query: true}, true, false, false},
		{protocol.Op{Op: protocol.OpHTTP}, true, false, false},
		{protocol.Op{Op: "not yet invented"}, true, false, false},
	} {
		got := [...]bool{IsChange(&test.op), IsQuery(&test.op), IsFileQuery(&test.op)}
		if want := [...]bool{test.change, test.query, test.fileQuery}; got != want {
			t.Errorf("%s (query: %v): got %v, want %v", test.op.Op, test.op.Query, got, want)
		}
	}
}

func TestLossIsKnownByTypeAndNotByText(t *testing.T) {
	lost := fmt.Errorf("copy: %w", Lost("ssh", io.EOF))
	if !IsLost(lost) || !IsUnreachable(lost) || !errors.Is(lost, io.EOF) {
		t.Errorf("%v is not known as a lost connection", lost)
	}
	if banner := (&UnreachableError{Cause: errors.New(lost.Error())}); IsLost(banner) {
		t.Errorf("%v is taken for a lost connection", banner)
	}
}
