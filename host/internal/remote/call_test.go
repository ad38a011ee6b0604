package remote

import (
	"testing"

	"github.com/wasible/wasible/host/internal/target"
	"github.com/wasible/wasible/sdk/protocol"
)

func TestABatchKeepsToItsBudget(t *testing.T) {
	everywhere(t, func(s *site) {
		const budget = 5000
		s.sh("head -c 3000 /dev/zero >file")
		read := op{Op: protocol.OpRead, Path: s.path("file")}
		for name, second := range map[string]op{
			"a read": read, "endless output": shOp("yes"), "errors": shOp("yes | head -c 100000 >&2"),
		} {
			results, err := s.try(Op{Op: read, Budget: budget}, Op{Op: second})
			must(s, err)
			equal(s, "the data before "+name, len(results[0].Data), 3000)
			equal(s, name, codeOf(results[1]), target.OverBudget)
		}
	})
}

func TestAListIsCountedAsItComes(t *testing.T) {
	everywhere(t, func(s *site) {
		s.sh("touch $(seq 1000 1200)")
		for _, query := range []op{{Op: protocol.OpList, Path: s.dir}, {Op: protocol.OpGlob, Path: s.path("*")}} {
			results, err := s.try(Op{Op: query, Budget: 1000})
			must(s, err)
			equal(s, query.Op, codeOf(results[0]), target.OverBudget)
		}
	})
}
