package files

import (
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/wasible/wasible/internal/pytime"
	"github.com/wasible/wasible/plugins/internal/fileattr"
	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// stamp is a time to give a file. The zero value leaves it as it is.
type stamp struct {
	now   bool
	local string   // on the target's wall clock
	epoch *float64 // what the target makes of local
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
	return stamp{local: clock.Format(time.DateTime)}, nil
}

func (f *fileTimes) asked() bool { return *f != fileTimes{} }

// queries ask the target what the given times mean in its own time zone.
func (f *fileTimes) queries() []protocol.Op {
	var ops []protocol.Op
	for _, s := range []stamp{f.access, f.modification} {
		if s.local != "" {
			ops = append(ops, program.Query("date", "-d", s.local, "+%s"))
		}
	}
	return ops
}

func (f *fileTimes) learn(answers []protocol.Result) error {
	for _, s := range []*stamp{&f.access, &f.modification} {
		if s.local == "" {
			continue
		}
		epoch, err := strconv.ParseFloat(strings.TrimSpace(string(answers[0].Stdout)), 64)
		if err != nil {
			return errors.New("the host cannot place " + s.local + " in its time zone: " + string(answers[0].Stderr))
		}
		s.epoch, answers = &epoch, answers[1:]
	}
	return nil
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
			note(each.name, each.old, float64(time.Now().UnixMicro())/1e6)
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
