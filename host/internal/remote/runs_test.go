package remote

import (
	"errors"
	"fmt"
	"io"
	"testing"

	"github.com/wasible/wasible/sdk/protocol"
)

func (s *site) writes(folder string, mode int, names ...string) (ops []op) {
	for _, name := range names {
		ops = append(ops, op{Op: protocol.OpWrite, Path: s.path(folder + "/" + name), Data: []byte(name), Mode: &mode})
	}
	return ops
}

func TestRunsOfNewFiles(t *testing.T) {
	everywhere(t, func(s *site) {
		s.sh("mkdir odd mixed failing; printf old >mixed/c")
		for folder, names := range map[string][]string{"odd": append([]string{".hidden"}, oddNames...), "mixed": {"a", "b", "c", "d", "e"}} {
			for i, r := range s.do(s.writes(folder, 0o640, names...)...) {
				equal(s, names[i], fmt.Sprint(r.Error, r.Info.Mode, s.read(folder+"/"+names[i])), fmt.Sprint(nil, 0o640, names[i]))
			}
			equal(s, "entries", len(s.ok(op{Op: protocol.OpList, Path: s.path(folder)}).Entries), len(names))
		}

		var ops []Op
		for _, o := range s.writes("failing", 0o600, "a", "b", "c", "d", "e") {
			ops = append(ops, Op{Op: o})
		}
		ops[2].Size, ops[2].Body = 1, func() (io.ReadCloser, error) { return nil, errors.New("gone") }
		results, err := s.try(ops...)
		must(s, err)
		left := ""
		for i, r := range results {
			if r.Error == nil {
				left += string(ops[i].Data) + "\n"
			}
		}
		equal(s, "the writes that claim success", s.sh("ls -A failing"), left)
		equal(s, "codes", codeOf(results[2])+" "+codeOf(results[3]), "failed skipped")

		strange := s.writes("failing", 0o600, "f", "g", "h", "i")
		for i := range strange {
			strange[i].Owner = "no-such-user"
		}
		equal(s, "with an unknown owner", codeOf(s.do(strange...)[0]), protocol.Failed)
		equal(s, "what is left", s.sh("ls -A failing"), left)
	})
}
