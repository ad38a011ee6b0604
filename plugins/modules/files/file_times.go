package files

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/wasible/wasible/internal/pytime"
	"github.com/wasible/wasible/plugins/internal/fileattr"
	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/plugins/internal/zone"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// stamp is a time to give a file. The zero value leaves it as it is.
type stamp struct {
	now   bool
	local *time.Time // on the target's wall clock
	epoch *float64   // what the target makes of local
}

type fileTimes struct{ access, modification stamp }

func timesFromTask(t *plugin.Task) (*fileTimes, error) {
	access, err := stampFromTask(t, "access_time")
	if err != nil {
		return nil, err
	}
	modification, err := stampFromTask(t, "modification_time")
	return &fileTimes{access, modification}, err
}

func stampFromTask(t *plugin.Task, option string) (stamp, error) {
	text, format := t.String(option), t.String(option+"_format")
	switch {
	case !t.Has(option):
		return stamp{now: t.String("state") == "touch"}, nil
	case text == "now", text == "preserve":
		return stamp{now: text == "now"}, nil
	}
	clock, err := pytime.Strptime(text, format)
	if err != nil {
		return stamp{}, errors.New("Error while obtaining timestamp for time " + text + " using format " + format + ": " + err.Error())
	}
	return stamp{local: &clock.Time}, nil
}

func (f *fileTimes) asked() bool { return *f != fileTimes{} }

// queries ask for the target's time zone, if a time is given in it.
func (f *fileTimes) queries() []protocol.Op {
	if f.access.local == nil && f.modification.local == nil {
		return nil
	}
	return zone.Queries()
}

func (f *fileTimes) learn(t *plugin.Task, answers []protocol.Result) {
	if f.queries() == nil {
		return
	}
	location := zone.Find(t, answers)
	for _, s := range []*stamp{&f.access, &f.modification} {
		if s.local != nil {
			s.epoch = new(float64(zone.Place(*s.local, location).Unix()))
		}
	}
}

// plan returns the operations that give a file its times, and notes what they change. A link has none of its own.
func (f *fileTimes) plan(path string, info *protocol.FileInfo, note func(name string, before, after value.Value)) []protocol.Op {
	if info.Type == protocol.TypeLink {
		return nil
	}
	set := protocol.Op{Op: protocol.OpAttrs, Path: path, Follow: true}
	var present string
	for _, each := range []struct {
		stamp
		name, flag string
		old        float64
		field      **float64
	}{{f.modification, "mtime", "m", info.Mtime, &set.Mtime}, {f.access, "atime", "a", info.Atime, &set.Atime}} {
		if each.now {
			present += each.flag
			note(each.name, each.old, controllerClock())
		} else if each.epoch != nil && *each.epoch != each.old {
			*each.field = each.epoch
			note(each.name, each.old, *each.epoch)
		}
	}
	var ops []protocol.Op
	if present != "" {
		// touch uses the target's clock, and needs only the right to write.
		ops = append(ops, program.Change("touch", "-c"+present, fileattr.Operand(path)))
	}
	if set.Atime != nil || set.Mtime != nil {
		ops = append(ops, set)
	}
	return ops
}

// withoutTouch rewrites what plan gave for a host that lacks the program. Only a file's owner may set times in this way.
func withoutTouch(ops []protocol.Op) []protocol.Op {
	now, rewritten := new(controllerClock()), slices.Clone(ops)
	for i, op := range ops {
		if op.Op != protocol.OpExec {
			continue
		}
		rewritten[i] = protocol.Op{Op: protocol.OpAttrs, Path: op.Argv[2], Follow: true}
		if strings.Contains(op.Argv[1], "m") {
			rewritten[i].Mtime = now
		}
		if strings.Contains(op.Argv[1], "a") {
			rewritten[i].Atime = now
		}
	}
	return rewritten
}

// controllerClock stands in for the target's where no program can read that. On local they are the same.
func controllerClock() float64 { return float64(time.Now().UnixMicro()) / 1e6 }
