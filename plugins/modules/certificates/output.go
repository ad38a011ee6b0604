package certificates

import (
	"encoding/base64"
	"errors"
	"fmt"

	"github.com/wasible/wasible/plugins/internal/fileattr"
	"github.com/wasible/wasible/plugins/internal/pki/der"
	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
)

// output is the file that a module keeps. As in Ansible, a link is read through, but replaced by a write.
type output struct {
	t     *plugin.Task
	path  string
	attrs *fileattr.Spec
	// content is nil if there is no file.
	content []byte
	// entry describes the path itself, and file what it leads to.
	entry, file *protocol.FileInfo
	hasFolder   bool
	// private starts a new file at 0600, whatever the umask.
	private bool
}

// anyMode is the usual mode of a file that keeps the one that it has.
const anyMode = 0

// findOutput reads a file, which gets the usual mode unless the task names one.
func findOutput(t *plugin.Task, path string, usualMode int) (*output, error) {
	attrs, err := fileattr.FromTask(t)
	if err != nil {
		return nil, err
	}
	if attrs.Mode == nil && usualMode != anyMode {
		attrs.Mode = fileattr.Exact(usualMode)
	}
	found := attrs.Inspect(path, program.Stat(fileattr.Dir(path)), protocol.Op{Op: protocol.OpStat, Path: path}, program.Read(path))
	o := &output{t: t, path: path, attrs: attrs, entry: found[1].Info, hasFolder: fileattr.State(found[0].Info) == protocol.TypeDir}
	switch read := found[2]; {
	case read.Error == nil:
		o.file, o.content = read.Info, append([]byte{}, read.Data...)
	case fileattr.State(o.entry) == protocol.TypeDir:
		return nil, errors.New(path + " is a directory. Please specify a path to a file.")
	case read.Error.Code != protocol.NotFound && o.hasFolder:
		return nil, fmt.Errorf("Error while loading %s - %w", path, read.Error)
	}
	return o, nil
}

// openOutput is findOutput for the task's path, whose folder must exist.
func openOutput(t *plugin.Task, usualMode int) (*output, error) {
	o, err := findOutput(t, t.String("path"), usualMode)
	if err != nil {
		return nil, err
	}
	return o, o.needFolder()
}

func (o *output) needFolder() error {
	if folder := fileattr.Dir(o.path); !o.hasFolder {
		o.t.Set("name", folder)
		return fmt.Errorf("The directory %s does not exist or the file is not a directory", folder)
	}
	return nil
}

// update writes what produce gives. If that is nil, the content stays and only the attributes are seen to.
// Check mode calls nothing, so that it needs no input that an earlier task would have made.
func (o *output) update(produce producer) error {
	if produce == nil {
		return o.apply(o.attrs)
	}
	if !o.t.Check {
		content, err := produce()
		if err != nil {
			return err
		}
		if err := o.write(content); err != nil {
			return err
		}
	}
	o.t.Changed()
	return nil
}

// settle brings the file to the task's state.
func (o *output) settle(plan planner) error {
	if isAbsent(o.t) {
		return o.remove()
	}
	produce, err := plan(o.content)
	if err != nil {
		return err
	}
	return o.update(produce)
}

func (o *output) write(content []byte) error {
	op, err := o.attrs.WriteOp(o.path, o.file)
	switch {
	case err != nil:
	case o.file == nil && o.private:
		var bits int
		bits, err = o.attrs.Bits(0o600, false)
		op.Mode = &bits
	case o.file != nil && o.entry.Type == protocol.TypeLink:
		err = o.attrs.Inherit(&op, o.file)
	}
	if err != nil {
		return err
	}
	op.Data = content
	written, err := o.t.One(op)
	if err != nil {
		return o.attrs.WriteError(o.path, written)
	}
	o.content, o.entry, o.file = content, written.Info, written.Info
	o.noteBackup(written)
	return o.apply(o.attrs.WithMode(nil)) // the write has set it
}

func (o *output) apply(attrs *fileattr.Spec) error {
	change, err := attrs.Apply(o.path, o.entry)
	if err != nil {
		return err
	}
	if o.entry = change.Info; change.Changed() {
		o.t.Changed()
	}
	return nil
}

func (o *output) remove() error {
	if !o.entry.Exists() {
		return nil
	}
	if !o.t.Check {
		removed, err := o.t.One(protocol.Op{Op: protocol.OpRemove, Path: o.path, Backup: o.t.Bool("backup") && o.file != nil})
		if err != nil {
			return err
		}
		o.noteBackup(removed)
		o.content, o.entry, o.file = nil, nil, nil
	}
	o.t.Changed()
	return nil
}

func (o *output) noteBackup(result protocol.Result) {
	if result.Backup != "" {
		o.t.Set("backup_file", result.Backup)
	}
}

// report adds the file's name, and its text under a key if the task asks for that.
func (o *output) report(key string, text func([]byte) string) {
	o.t.Set("filename", o.path)
	if !o.t.Bool("return_content") {
		return
	}
	if o.t.Set(key, nil); o.content != nil && !isAbsent(o.t) {
		o.t.Set(key, text(o.content))
	}
}

func asText(content []byte) string { return string(content) }

func pemOrBase64(content []byte) string {
	if der.IsPEM(content) {
		return string(content)
	}
	return base64.StdEncoding.EncodeToString(content)
}

func isAbsent(t *plugin.Task) bool { return t.String("state") == "absent" }
