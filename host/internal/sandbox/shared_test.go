package sandbox

import (
	"context"
	"encoding/base64"
	"errors"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/target"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// meetingTarget answers a read only once every task is waiting for its own.
type meetingTarget struct {
	everyone *sync.WaitGroup
	answer   func() (string, error)
}

func (m meetingTarget) Do(context.Context, []target.Op) ([]protocol.Result, error) {
	m.everyone.Done()
	m.everyone.Wait()
	content, err := m.answer()
	return []protocol.Result{{Data: []byte(content)}}, err
}

func (meetingTarget) ExpandPath(_ context.Context, path string) (string, error) { return path, nil }

func TestTasksThatShareInstancesKeepTheirOwnResults(t *testing.T) {
	slurp := builtins(t, scratch).Module("slurp")
	lost := &target.UnreachableError{Cause: errors.New("gone")}
	for range 2 { // the second round follows tasks that were abandoned in their slots
		const count = 100
		var everyone, tasks sync.WaitGroup
		everyone.Add(count)
		for i := range count {
			tasks.Go(func() {
				ctx, cancel := context.WithCancel(t.Context())
				defer cancel()
				content, failure := strconv.Itoa(i), error(nil)
				switch {
				case i%30 == 7:
					failure = lost
				case i%30 == 8:
					failure = context.Canceled
				case i == 0:
					content = strings.Repeat("large", 3<<20)
				}
				host := meetingTarget{&everyone, func() (string, error) {
					if errors.Is(failure, context.Canceled) {
						cancel()
					}
					return content, failure
				}}
				path := "/file" + strconv.Itoa(i)
				result, err := slurp.Run(ctx, catalog.Task{Target: host, Options: value.NewDict("src", path)})
				if !errors.Is(err, failure) {
					t.Errorf("task %d: error %v, want %v", i, err, failure)
				} else if err == nil && (result.At("source") != path || result.At("content") != base64.StdEncoding.EncodeToString([]byte(content))) {
					t.Errorf("task %d: %.200s", i, value.Repr(result))
				}
			})
		}
		tasks.Wait()
	}
	if runnerOf(slurp).program.shared.Load() == nil {
		t.Error("the pack does not share its instances")
	}
}

func TestAPanicInTheHostFailsOneTask(t *testing.T) {
	var alone sync.WaitGroup
	alone.Add(1)
	host := meetingTarget{&alone, func() (string, error) { panic("a fault") }}
	result := must(builtins(t, scratch).Module("slurp").Run(t.Context(), catalog.Task{Target: host, Options: value.NewDict("src", "/file")}))
	wantText(t, value.Repr(result), "'failed': True", "a fault")
}
