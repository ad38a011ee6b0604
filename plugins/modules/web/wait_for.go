package web

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/wasible/wasible/internal/pyre"
	"github.com/wasible/wasible/plugins/internal/fileattr"
	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// maxBanner bounds how much of what a server sends is searched.
const maxBanner = 64 << 10

type waiter struct {
	*plugin.Task
	search   *pyre.Regexp
	match    *pyre.Match
	end      time.Time
	file     *protocol.FileInfo // path, when last seen
	silences int                // connections that have not given the text
}

func waitFor(t *plugin.Task) (err error) {
	state, hasPort, hasPath := t.String("state"), t.Int("port") != 0, t.String("path") != ""
	t.Set("elapsed", 0)
	switch {
	case hasPort && hasPath:
		return errors.New("port and path parameter can not both be passed to wait_for")
	case hasPath && (state == "stopped" || state == "drained"):
		return errors.New("state=" + state + " should only be used for checking a port in the wait_for module")
	case t.Has("exclude_hosts") && state != "drained":
		return errors.New("exclude_hosts should only be with state=drained")
	case state == "drained" && !hasPort:
		return errors.New("state=drained needs a port")
	}
	for _, name := range t.Strings("active_connection_states") {
		if !slices.Contains(tcpStates, name) {
			return errors.New("unknown active_connection_state (" + name + ") defined")
		}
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
	// The first look does not depend on the clock, which logging in has moved on.
	for due := w.Int("delay") < w.Int("timeout"); due; due = time.Now().Before(w.end) {
		if seen, err := probe(); err != nil || seen == wanted {
			return err
		}
		if err := w.sleep(float64(w.Int("sleep"))); err != nil {
			return err
		}
	}
	return errors.New(cmp.Or(w.String("msg"), "Timeout when waiting for "+w.goal()))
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
	ops := []protocol.Op{program.Stat(w.String("path")), program.Stat(fileattr.Dir(w.String("path")))}
	if w.search != nil {
		ops = append(ops, program.Read(w.String("path")))
	}
	results, _ := w.Do(ops...)
	w.file = results[0].Info
	var failure string
	if folder := results[1].Info; results[0].Error != nil {
		failure = results[0].Error.Message
	} else if folder.Exists() && folder.Type != protocol.TypeDir {
		failure = "Not a directory"
	}
	switch {
	case failure != "" && w.String("state") != "absent":
		return false, errors.New(cmp.Or(w.String("msg"), "Failed to stat "+w.String("path")+", "+failure))
	case w.search == nil || !w.file.Exists():
		return w.file.Exists(), nil
	case results[2].Error != nil:
		return false, nil // it may yet become readable
	}
	var err error
	w.match, err = w.search.Search(string(results[2].Data))
	return w.match != nil, err
}

func (w *waiter) portAnswers() (bool, error) {
	host := w.String("host")
	if strings.Contains(host, ":") {
		host = "[" + host + "]"
	}
	// A server that is slow to speak gets longer each time.
	limit := min(float64(w.Int("connect_timeout")<<min(w.silences, 10)), max(time.Until(w.end).Seconds(), 1))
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
		if w.search == nil || err != nil {
			return err == nil, nil
		}
		if len(result.Data) == 0 {
			break
		}
		if match, err := w.search.Search(string(result.Data)); match != nil || err != nil {
			return match != nil, err
		}
	}
	w.silences++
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
	if w.file.Exists() && w.file.LinkTarget != "" {
		fileattr.DescribePath(w.Task, w.String("path"))
	} else {
		fileattr.Describe(w.Task, w.file)
	}
}
