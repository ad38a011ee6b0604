package web

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"github.com/wasible/wasible/internal/pyre"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// maxBanner bounds how much of what a server sends is searched.
const maxBanner = 64 << 10

type waiter struct {
	*plugin.Task
	search *pyre.Regexp
	match  *pyre.Match
	end    time.Time
}

func waitFor(t *plugin.Task) (err error) {
	state, hasPort, hasPath := t.String("state"), t.Int("port") != 0, t.String("path") != ""
	switch {
	case hasPort && hasPath:
		return errors.New("port and path parameter can not both be passed to wait_for")
	case hasPath && (state == "stopped" || state == "drained"):
		return errors.New("state=" + state + " should only be used for checking a port in the wait_for module")
	case t.Has("exclude_hosts") && state != "drained":
		return errors.New("exclude_hosts should only be with state=drained")
	}
	start := time.Now()
	w := &waiter{Task: t, end: start.Add(time.Duration(t.Int("timeout")) * time.Second)}
	if t.Has("search_regex") {
		if w.search, err = pyre.Compile(t.String("search_regex"), pyre.Multiline); err != nil {
			return errors.New("Invalid regular expression: " + err.Error())
		}
	}
	if err = w.sleep(float64(t.Int("delay"))); err == nil && (hasPort || hasPath) {
		err = w.poll()
	} else if err == nil {
		err = w.sleep(float64(t.Int("timeout")))
	}
	t.Set("elapsed", int(time.Since(start).Seconds()))
	if err == nil {
		w.report()
	}
	return err
}

func (w *waiter) sleep(seconds float64) error {
	if seconds <= 0 {
		return nil
	}
	_, err := w.One(protocol.Op{Op: protocol.OpSleep, Timeout: seconds})
	return err
}

func (w *waiter) poll() error {
	state := w.String("state")
	probe, wanted := w.portAnswers, state == "started" || state == "present"
	if w.String("path") != "" {
		probe = w.fileIsThere
	} else if state == "drained" {
		probe = w.hasConnections
	}
	if !wanted {
		w.search = nil
	}
	for {
		if seen, err := probe(); err != nil || seen == wanted {
			return err
		}
		if err := w.sleep(float64(w.Int("sleep"))); err != nil {
			return err
		}
		if !time.Now().Before(w.end) {
			return errors.New(cmp.Or(w.String("msg"), "Timeout when waiting for "+w.goal()))
		}
	}
}

func (w *waiter) goal() string {
	path := w.String("path")
	subject := cmp.Or(path, w.String("host")+":"+w.String("port"))
	switch state := w.String("state"); {
	case state == "drained":
		return subject + " to drain"
	case state == "absent" && path != "":
		return subject + " to be absent."
	case state == "absent", state == "stopped":
		return subject + " to stop."
	case w.search != nil:
		return "search string " + w.String("search_regex") + " in " + subject
	case path != "":
		return "file " + subject
	}
	return subject
}

func (w *waiter) fileIsThere() (bool, error) {
	op := protocol.Op{Op: protocol.OpStat, Path: w.String("path"), Follow: true}
	if w.search != nil {
		op = protocol.Op{Op: protocol.OpRead, Path: op.Path}
	}
	result, err := w.One(op)
	switch {
	case plugin.Code(err) == protocol.NotFound, plugin.Code(err) == protocol.Permission && w.search != nil:
		return false, nil
	case err != nil:
		return false, errors.New("Failed to stat " + op.Path + ", " + err.Error())
	case w.search == nil:
		return result.Info.Exists(), nil
	}
	w.match, err = w.search.Search(string(result.Data))
	return w.match != nil, err
}

func (w *waiter) portAnswers() (bool, error) {
	host := w.String("host")
	if strings.Contains(host, ":") {
		host = "[" + host + "]"
	}
	limit := min(float64(w.Int("connect_timeout")), max(time.Until(w.end).Seconds(), 1))
	connect := protocol.Op{Op: protocol.OpConnect, Address: host + ":" + w.String("port"), Timeout: limit}
	// A banner is most often short, and asking for more than comes costs the whole limit.
	for _, size := range []int64{16, maxBanner} {
		if w.search != nil {
			connect.Limit = size
		}
		result, err := w.One(connect)
		if code := plugin.Code(err); code == protocol.Refused || code == protocol.Invalid || code == protocol.NotFound {
			return false, err
		}
		if w.search == nil || len(result.Data) == 0 {
			return err == nil && w.search == nil, nil
		}
		if match, err := w.search.Search(string(result.Data)); match != nil || err != nil {
			return match != nil, err
		}
	}
	return false, nil
}

func (w *waiter) report() {
	groups, named := value.NewList(), value.NewDict()
	for group := 1; w.match != nil && group <= w.search.NumGroups(); group++ {
		var text value.Value
		if w.match.Matched(group) {
			text = w.match.Group(group)
		}
		groups.Items = append(groups.Items, text)
		if name := w.search.GroupName(group); name != "" {
			named.Set(name, text)
		}
	}
	for _, option := range []string{"state", "port", "search_regex", "path"} {
		w.Set(option, w.Options.At(option))
	}
	w.Set("match_groups", groups)
	w.Set("match_groupdict", named)
}
