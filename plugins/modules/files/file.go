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
	info          *protocol.FileInfo // of path itself, kept up to date
	source        *protocol.FileInfo // what src leads to
	before, after *value.Dict
}

func file(t *plugin.Task) error {
	f := &fileTask{Task: t, path: t.String("path")}
	state := t.String("state")
	var err error
	if state == "absent" {
		f.spec, f.times = fileattr.New(t), &fileTimes{}
	} else if f.spec, err = fileattr.FromTask(t); err != nil {
		return err
	} else if f.times, err = timesFromTask(t); err != nil {
		return err
	}
	if err := f.look(state); err != nil {
		return err
	}
	if t.Has("_diff_peek") {
		return f.peek()
	}
	defer func() { fileattr.Describe(t, f.info) }()
	if state, err = f.settleState(state); err != nil {
		t.Set("path", f.path)
		return err
	}
	if t.Check && state != "absent" {
		f.spec.WarnOfUnknown(f.info)
	}
	return f.ensure(state)
}

// look learns, in one round trip, all that a converged task needs.
func (f *fileTask) look(state string) error {
	ops := append([]protocol.Op{lstatOp(f.path)}, f.times.queries()...)
	src := f.String("src")
	if src != "" {
		if state != "hard" {
			src = fileattr.Join(fileattr.Dir(f.path), src)
		}
		ops = append(ops, statOp(src))
	}
	if f.path == "" {
		return nil
	}
	results := f.spec.Inspect(f.path, ops...)
	if src != "" {
		f.source = results[len(ops)-1].Info
	}
	if err := results[0].Error; err != nil {
		return err
	}
	f.info = results[0].Info
	return f.times.learn(results[1:])
}

func (f *fileTask) peek() error {
	head, _ := f.One(protocol.Op{Op: protocol.OpRead, Path: f.path, Limit: binaryProbe})
	f.Set("path", f.path)
	f.Set("appears_binary", looksBinary(head.Data))
	fileattr.Describe(f.Task, f.info)
	return nil
}

func (f *fileTask) settleState(state string) (string, error) {
	src := f.String("src")
	if src != "" && state != "link" && state != "absent" && is(f.info, protocol.TypeDir) {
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
	if f.Bool("recurse") && state != "directory" {
		return "", errors.New("recurse option requires state to be 'directory'")
	}
	if src != "" && state != "link" && state != "hard" {
		return "", errors.New("src option requires state to be 'link' or 'hard'.")
	}
	return state, nil
}

func (f *fileTask) ensure(state string) error {
	if (state == "file" || state == "directory") && f.Bool("follow") && isLink(f.info) {
		results, err := f.Do(protocol.Op{Op: protocol.OpResolve, Path: f.path}, statOp(f.path))
		if err != nil {
			return err
		}
		f.path, f.info = results[0].Path, results[1].Info
	}
	if state == "file" || state == "directory" || state == "absent" {
		f.Set("path", f.path)
	} else {
		f.Set("dest", f.path)
	}
	f.before, f.after = value.NewDict("path", f.path), value.NewDict("path", f.path)
	if old := fileattr.State(f.info); old != state && state != "file" {
		f.note("state", old, state)
	}
	ensure := map[string]func() error{
		"absent": f.remove, "file": f.existing, "directory": f.directory, "touch": f.touch, "link": f.symlink, "hard": f.hardLink,
	}[state]
	if state == "absent" && !f.info.Exists() {
		f.Set("state", "absent")
		return nil
	}
	if err := ensure(); err != nil {
		return err
	}
	f.Set("diff", value.NewDict("before", f.before, "after", f.after))
	return nil
}

func (f *fileTask) note(name string, before, after value.Value) {
	f.before.Set(name, before)
	f.after.Set(name, after)
}

// adjust brings the attributes and times of the existing file that info describes
// into line, and returns it as it then is.
func (f *fileTask) adjust(info *protocol.FileInfo) (*protocol.FileInfo, error) {
	change, err := f.spec.Apply(f.path, info)
	if err != nil {
		return info, err
	}
	f.before.Update(change.Before)
	f.after.Update(change.After)
	if change.Changed() {
		f.Changed()
	}
	stamps := f.times.plan(f.path, info, f.note)
	return change.Info, f.change(stamps...)
}

// change marks the task as changed and, outside check mode, runs ops.
func (f *fileTask) change(ops ...protocol.Op) error {
	if len(ops) == 0 {
		return nil
	}
	if !f.Check {
		results, err := f.Do(ops...)
		if err != nil {
			return f.spec.Explain(err)
		}
		for i, result := range results {
			if result.RC != 0 {
				return errors.New("Error while updating modification or access time: " + strings.TrimSpace(string(result.Stderr)))
			}
			if result.Info != nil && ops[i].Path == f.path && ops[i].Op != protocol.OpAttrs {
				f.info = result.Info
			}
		}
	}
	f.Changed()
	return nil
}

func (f *fileTask) remove() error {
	if f.Diff && f.info.Type == protocol.TypeDir {
		listed, err := f.One(protocol.Op{Op: protocol.OpList, Path: f.path})
		if err != nil {
			return err
		}
		var directories, others []string
		for _, entry := range listed.Entries {
			if path := fileattr.Join(f.path, entry.Path); entry.Type == protocol.TypeDir {
				directories = append(directories, path)
			} else {
				others = append(others, path)
			}
		}
		f.before.Set("path_content", value.NewDict("directories", directories, "files", others))
	}
	if err := f.change(protocol.Op{Op: protocol.OpRemove, Path: f.path, Recursive: f.info.Type == protocol.TypeDir}); err != nil {
		return err
	}
	f.Set("state", "absent")
	if !f.Check {
		f.info = nil
	}
	return nil
}

func (f *fileTask) existing() (err error) {
	if state := fileattr.State(f.info); state != "file" && state != "hard" {
		f.Set("state", state)
		return errors.New("file (" + f.path + ") is " + state + ", cannot continue")
	}
	f.info, err = f.adjust(f.info)
	return err
}

func (f *fileTask) touch() (err error) {
	if !f.info.Exists() {
		create := protocol.Op{Op: protocol.OpWrite, Path: f.path, IfDigest: protocol.Absent}
		if err := f.spec.Stamp(&create, nil); err != nil {
			return err
		}
		if err = f.change(create); plugin.Code(err) == protocol.Conflict {
			f.info, err = f.Stat(f.path) // someone else was first
		}
		if err != nil {
			return errors.New("Error, could not touch target: " + err.Error())
		}
		if f.Check {
			return nil
		}
	}
	return f.adjustOrFollow()
}

// adjustOrFollow is adjust for a path that may be a link.
func (f *fileTask) adjustOrFollow() (err error) {
	if !isLink(f.info) || !f.Bool("follow") {
		f.info, err = f.adjust(f.info)
		return err
	}
	target, err := f.One(statOp(f.path))
	if err != nil {
		return err
	}
	if !target.Info.Exists() {
		return errors.New("the link " + f.path + " leads nowhere; set follow to false to change the link itself")
	}
	_, err = f.adjust(target.Info)
	return err
}
