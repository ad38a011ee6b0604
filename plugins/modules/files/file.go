package files

import (
	"errors"
	"strings"

	"github.com/wasible/wasible/plugins/internal/fileattr"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// fileTask is one run of the file module.
type fileTask struct {
	*plugin.Task
	spec          *fileattr.Spec
	times         *fileTimes
	path          string
	info, target  *protocol.FileInfo // path itself and what it leads to, kept up to date
	source        *protocol.FileInfo // what src leads to
	before, after *value.Dict        // for the diff; nil if there is to be none
}

func file(t *plugin.Task) error {
	f := &fileTask{Task: t, path: t.String("path"), spec: fileattr.New(t), times: &fileTimes{}}
	state := t.String("state")
	var err error
	if state != "absent" {
		if f.times, err = timesFromTask(t); err != nil {
			return err
		}
		f.spec = fileattr.Deferred(t)
	}
	if err := f.look(state); err != nil {
		return err
	}
	if state, err = f.settleState(state); err != nil {
		return err
	}
	if t.Has("_diff_peek") {
		f.peek()
		return nil
	}
	if t.Check && state != "absent" {
		f.spec.WarnOfUnknown(f.info)
	}
	if err := f.ensure(state); err != nil {
		t.Result.Delete("changed")
		return err
	}
	return nil
}

// look learns, in one round trip, all that a converged task needs.
func (f *fileTask) look(state string) error {
	if f.path == "" {
		return nil
	}
	ops := append([]protocol.Op{lstatOp(f.path), statOp(f.path)}, f.times.queries()...)
	src := f.String("src")
	if src != "" {
		if state != "hard" {
			src = f.besidePath(src)
		}
		ops = append(ops, statOp(src))
	}
	results := f.spec.Inspect(f.path, ops...)
	if src != "" {
		f.source = results[len(ops)-1].Info
	}
	// As in Ansible, what lies in a folder that may not be entered counts as absent.
	if err := results[0].Error; err != nil && err.Code != protocol.Permission {
		return err
	}
	f.info, f.target = results[0].Info, results[1].Info
	f.times.learn(f.Task, results[2:])
	return nil
}

// besidePath is where a link at path would lead.
func (f *fileTask) besidePath(src string) string {
	if !strings.Contains(f.path, "/") {
		return src
	}
	return fileattr.Join(fileattr.Dir(f.path), src)
}

// name returns path under a key, and describes it.
func (f *fileTask) name(key string) {
	f.Set(key, f.path)
	if f.target.Exists() {
		fileattr.Describe(f.Task, f.info)
	}
}

// fail is a failure that names the path.
func (f *fileTask) fail(message string) error {
	f.name("path")
	return errors.New(message)
}

func (f *fileTask) peek() {
	head, _ := f.One(protocol.Op{Op: protocol.OpRead, Path: f.path, Limit: binaryProbe})
	f.Set("appears_binary", looksBinary(head.Data))
	f.name("path")
}

func (f *fileTask) settleState(state string) (string, error) {
	src := f.String("src")
	if fileattr.Base(src) != "" && state != "link" && state != "absent" && is(f.target, protocol.TypeDir) {
		f.path = fileattr.Join(f.path, fileattr.Base(src))
		if err := f.look(state); err != nil {
			return "", err
		}
	}
	switch {
	case state != "":
	case f.info.Exists():
		state = fileattr.State(f.info)
	case f.Bool("recurse"):
		state = "directory"
	default:
		state = "file"
	}
	switch {
	case f.Bool("recurse") && state != "directory":
		return "", f.fail("recurse option requires state to be 'directory'")
	case src != "" && state != "link" && state != "hard":
		return "", f.fail("src option requires state to be 'link' or 'hard'")
	case src != "" && state == "hard" && !f.Has("state"):
		return state, f.look(state) // src was taken for a link's
	}
	return state, nil
}

func (f *fileTask) ensure(state string) error {
	if (state == "file" || state == "directory") && f.Bool("follow") && is(f.info, protocol.TypeLink) {
		resolved, err := f.One(protocol.Op{Op: protocol.OpResolve, Path: f.path})
		if err != nil {
			return err
		}
		f.path, f.info = resolved.Path, f.target
	}
	f.before, f.after = value.NewDict("path", f.path), value.NewDict("path", f.path)
	if old := fileattr.State(f.info); old != state {
		f.note("state", old, state)
	}
	way := map[string]struct {
		ensure func() error
		key    string
	}{
		"absent": {f.remove, "path"}, "file": {f.existing, "path"}, "directory": {f.directory, "path"},
		"touch": {f.touch, "dest"}, "link": {f.symlink, "dest"}, "hard": {f.hardLink, "dest"},
	}[state]
	if err := way.ensure(); err != nil {
		return err
	}
	if f.before != nil {
		f.Set("diff", value.NewDict("before", f.before, "after", f.after))
	}
	f.name(way.key)
	return nil
}

func (f *fileTask) note(name string, before, after value.Value) {
	f.before.Set(name, before)
	f.after.Set(name, after)
}

func (f *fileTask) noteChange(change *fileattr.Change) {
	f.before.Update(change.Before)
	f.after.Update(change.After)
	if change.Changed() {
		f.Changed()
	}
}

// adjust brings the attributes and times of path into line. Without follow the
// attributes are a link's own, but the times are always those of its target.
func (f *fileTask) adjust() error {
	through := is(f.info, protocol.TypeLink) && f.Bool("follow")
	subject := f.info
	if through {
		subject = f.target
	}
	if subject.Exists() {
		change, err := f.spec.Apply(f.path, subject)
		if err != nil {
			if through {
				f.nameTarget()
			}
			return err
		}
		f.noteChange(change)
		if !through {
			f.info = change.Info
		}
	}
	if f.target.Exists() {
		return f.stamp(f.times.plan(f.path, f.target, f.note))
	}
	return f.adjustDangling(through)
}

// nameTarget makes a failure name the file that the link leads to.
func (f *fileTask) nameTarget() {
	if resolved, err := f.One(protocol.Op{Op: protocol.OpResolve, Path: f.path}); err == nil {
		f.Set("path", resolved.Path)
		fileattr.Describe(f.Task, f.target)
	}
}

func (f *fileTask) adjustDangling(through bool) error {
	if through {
		resolved, err := f.One(protocol.Op{Op: protocol.OpResolve, Path: f.path})
		if err != nil {
			return err
		}
		if f.times.asked() {
			f.path = resolved.Path
		} else if f.spec.Asks() {
			return errors.New("the link " + f.path + " leads nowhere; set follow to false to change the link itself")
		}
	}
	if f.times.asked() {
		return f.fail(timesFailed + noSuchFile + value.Repr(value.Bytes(f.path)))
	}
	return nil
}

const (
	timesFailed = "Error while updating modification or access time: "
	noSuchFile  = "[Errno 2] No such file or directory: "
)

// stamp runs the operations that set times.
func (f *fileTask) stamp(ops []protocol.Op) error {
	if len(ops) == 0 {
		return nil
	}
	f.Changed()
	if f.Check {
		return nil
	}
	results, err := f.Do(ops...)
	if plugin.Code(err) == protocol.NotFound {
		ops = withoutTouch(ops)
		results, _ = f.Do(ops...)
	}
	for i, result := range results {
		if result.Error != nil {
			return f.fail(timesFailed + fileattr.SystemError(result.Error, ops[i].Path, ops[i].Path))
		}
		if result.RC != 0 {
			return f.fail(timesFailed + strings.TrimSpace(string(result.Stderr)))
		}
	}
	return nil
}

// create runs a write or mkdir of path, with the task's owner and mode.
func (f *fileTask) create(op protocol.Op) error {
	if err := f.spec.Stamp(&op, nil); err != nil {
		return err
	}
	results, change := f.spec.Create(op)
	if err := results[0].Error; err != nil {
		return err
	}
	f.Changed()
	f.noteChange(change)
	f.info, f.target, f.spec = change.Info, change.Info, f.spec.WithMode(nil)
	return nil
}

func (f *fileTask) existing() error {
	if state := fileattr.State(f.info); state != "file" && state != "hard" {
		f.Set("state", state)
		return f.fail("file (" + f.path + ") is " + state + ", cannot continue")
	}
	return f.adjust()
}

func (f *fileTask) touch() error {
	if f.info.Exists() {
		return f.adjust()
	}
	if f.Check {
		f.Changed()
		f.before = nil
		return nil
	}
	err := f.create(protocol.Op{Op: protocol.OpWrite, Path: f.path, IfDigest: protocol.Absent, InPlace: true})
	if plugin.Code(err) == protocol.Conflict {
		err = f.look("touch") // someone else was first
	}
	if err == nil {
		return f.adjust()
	}
	return f.createError(err, "Error, could not touch target: ", f.path)
}

// createError words a failure of create to make the file shown.
func (f *fileTask) createError(err error, intro, shown string) error {
	if !errors.As(err, new(*protocol.Error)) {
		return err // the task's own fault, such as its mode
	}
	if unknown := f.spec.UnknownAccount(err); unknown != nil {
		return f.fail(unknown.Error())
	}
	return f.fail(intro + f.whyNotMade(err, shown))
}

// whyNotMade words the failure to make path as the system does, with the names that the call had.
func (f *fileTask) whyNotMade(err error, shown ...string) string {
	if _, nearest := fileattr.MissingFolders(f.Task, fileattr.Dir(f.path)); nearest.Exists() && nearest.Type != protocol.TypeDir {
		err = errors.New("[Errno 20] Not a directory: '" + f.path + "'")
	}
	return fileattr.SystemError(err, f.path, shown...)
}
