package program

import (
	"slices"
	"strings"
	"testing"

	"github.com/wasible/wasible/sdk/protocol"
)

// narrowHost has ls on PATH and sysctl in /sbin. As on a real one, a failed change stops its batch.
type narrowHost struct{ ran []string }

func (h *narrowHost) Do(ops ...protocol.Op) ([]protocol.Result, error) {
	results, stopped := make([]protocol.Result, len(ops)), false
	for i, op := range ops {
		switch {
		case stopped:
			results[i].Error = &protocol.Error{Code: protocol.Skipped}
		case op.Op == protocol.OpWhich:
			results[i].Path = map[string]string{"sysctl": "/sbin/sysctl"}[op.Name]
		case op.Argv[0] == "ls" || op.Argv[0] == "/sbin/sysctl":
			h.ran = append(h.ran, strings.Join(op.Argv, " "))
		default:
			results[i].Error, stopped = &protocol.Error{Code: protocol.NotFound}, !op.Query
		}
	}
	return results, nil
}

func TestProgramsAreFoundInSbin(t *testing.T) {
	for name, test := range map[string]struct {
		ops   []protocol.Op
		ran   []string
		fails bool
	}{
		"a query":          {[]protocol.Op{Query("sysctl", "-a"), Change("ls")}, []string{"ls", "/sbin/sysctl -a"}, false},
		"the rest follows": {[]protocol.Op{Change("ls", "1"), Change("sysctl", "-p"), Change("ls", "2")}, []string{"ls 1", "/sbin/sysctl -p", "ls 2"}, false},
		"nowhere":          {[]protocol.Op{Change("absent"), Change("ls")}, nil, true},
	} {
		host := &narrowHost{}
		_, err := Do(host, test.ops...)
		if !slices.Equal(host.ran, test.ran) || (err != nil) != test.fails {
			t.Errorf("%s: ran %q, with the error %v", name, host.ran, err)
		}
	}
}
