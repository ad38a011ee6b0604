// Package fileattr holds what the modules that manage files share: the mode, owner,
// group, attributes and SELinux options, a file's return values, and safe edits.
//
// A module that uses it takes its options and needs from fileattr.yml.
package fileattr

import (
	"cmp"
	"errors"
	"strconv"

	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// Spec is what a file should look like, apart from its content. Fields left
// empty ask for nothing.
type Spec struct {
	Mode         *Mode
	Owner, Group string

	task   *plugin.Task
	labels *labels
	ids    map[account]int
}

// New returns a Spec that asks for nothing yet.
func New(t *plugin.Task) *Spec {
	return &Spec{task: t, labels: &labels{}, ids: map[account]int{}}
}

// FromTask reads the shared file options. It leaves "mode: preserve" to the caller.
func FromTask(t *plugin.Task) (*Spec, error) {
	s := Deferred(t)
	return s, s.modeError()
}

// Deferred is FromTask for a module that, as in Ansible, minds a bad mode only when it has a file to give it to.
func Deferred(t *plugin.Task) *Spec {
	s := New(t)
	s.Owner, s.Group, s.labels = t.String("owner"), t.String("group"), labelsFromTask(t)
	if t.String("mode") == "preserve" && (t.Name == "copy" || t.Name == "template") {
		return s
	}
	var err error
	if s.Mode, err = ParseMode(t.Options.At("mode")); err != nil {
		s.Mode = &Mode{invalid: err}
	}
	return s
}

// modeError fails the task if its mode cannot be read.
func (s *Spec) modeError() error {
	if s.Mode == nil || s.Mode.invalid == nil {
		return nil
	}
	t, fault := s.task, cmp.Or(s.UnknownAccount(nil), s.Mode.invalid) // Ansible sees to the owner first
	if clause, bad := errors.AsType[badClause](fault); bad {
		t.Set("details", "bad symbolic permission for mode: "+string(clause))
	}
	if path := cmp.Or(t.String("path"), t.String("dest")); path != "" {
		t.Set("path", path)
		DescribePath(t, path)
	}
	return fault
}

// WithMode returns a copy of s that asks for another mode, or for none.
func (s *Spec) WithMode(mode *Mode) *Spec {
	other := *s
	other.Mode = mode
	return &other
}

// Inspect runs queries, and in the same round trip reads whatever else a later
// Apply needs to know of path. Errors stay in the results.
func (s *Spec) Inspect(path string, queries ...protocol.Op) []protocol.Result {
	results, _ := s.task.Do(append(queries, s.labels.queries(path)...)...)
	s.labels.remember(path, results[len(queries):])
	return results[:len(queries)]
}

// Bits returns the mode that s makes of the bits old.
func (s *Spec) Bits(old int, isDir bool) (int, error) {
	if s.Mode == nil {
		return old, nil
	}
	if err := s.modeError(); err != nil {
		return 0, err
	}
	umask := 0
	if s.Mode.usesUmask() {
		me, err := s.task.One(protocol.Op{Op: protocol.OpIdentity})
		if err != nil {
			return 0, err
		}
		umask = me.Identity.Umask
	}
	return s.Mode.Bits(old, isDir, umask), nil
}

// Change is the outcome of Apply.
type Change struct {
	Info          *protocol.FileInfo // the file as it now is
	Before, After *value.Dict        // what differed, for a diff
	changed       bool
}

func newChange(info *protocol.FileInfo) *Change {
	return &Change{Info: info, Before: value.NewDict(), After: value.NewDict()}
}

// Changed reports whether anything was changed, or in check mode would be.
func (c *Change) Changed() bool { return c.changed }

func (c *Change) note(name string, before, after value.Value) {
	if !value.Equal(before, after) {
		c.Before.Set(name, before)
		c.After.Set(name, after)
		c.changed = true
	}
}

// Add takes in a later change to the same file.
func (c *Change) Add(later *Change) {
	c.Before.Update(later.Before)
	c.After.Update(later.After)
	c.Info, c.changed = later.Info, c.changed || later.changed
}

// Apply gives the file that info describes what s asks for, or in check mode
// predicts it. A link is followed unless info describes the link itself.
func (s *Spec) Apply(path string, info *protocol.FileInfo) (*Change, error) {
	file := *info
	file.Path = path
	changes, err := s.applyAll([]protocol.FileInfo{file}, nil)
	if err != nil {
		return nil, err
	}
	return changes[0], nil
}

// ApplyAll is Apply for many files, each named by its Path, in one batch. modes,
// if not nil, has a mode for each in place of s.Mode.
func (s *Spec) ApplyAll(files []protocol.FileInfo, modes []*Mode) (changed bool, err error) {
	changes, err := s.applyAll(files, modes)
	for _, change := range changes {
		changed = changed || change.Changed()
	}
	return changed, err
}

func (s *Spec) applyAll(files []protocol.FileInfo, modes []*Mode) ([]*Change, error) {
	changes := make([]*Change, len(files))
	var ops []protocol.Op
	var pending []*Change
	for i := range files {
		changes[i] = newChange(&files[i])
		spec := s
		if modes != nil {
			spec = s.WithMode(modes[i])
		}
		op, err := spec.plan(changes[i])
		if err != nil {
			return nil, err
		}
		if op.Mode != nil || op.Owner != "" || op.Group != "" {
			ops, pending = append(ops, op), append(pending, changes[i])
		}
	}
	if err := s.carryOut(ops, pending); err != nil {
		return nil, err
	}
	return changes, s.labels.apply(s.task, files, changes)
}

func (s *Spec) plan(change *Change) (protocol.Op, error) {
	file := change.Info
	isLink, isDir := file.Type == protocol.TypeLink, file.Type == protocol.TypeDir
	op := protocol.Op{Op: protocol.OpAttrs, Path: file.Path, Follow: !isLink}
	if !Names(s.Owner, file.Owner, file.UID) {
		op.Owner = s.Owner
	}
	if !Names(s.Group, file.Group, file.GID) {
		op.Group = s.Group
	}
	if s.Mode == nil {
		return op, nil
	}
	bits, err := s.Bits(file.Mode, isDir)
	if err != nil {
		return op, err
	}
	if isLink {
		// A link's mode cannot change, but Ansible shows it in the diff and predicts a change.
		change.note("mode", modeText(file.Mode), modeText(bits))
		change.changed = change.changed && s.task.Check
		return op, nil
	}
	// A change of owner clears setuid and setgid, so they are set again.
	if bits != file.Mode || op.Owner+op.Group != "" && bits&(setuid|setgid) != 0 {
		op.Mode = &bits
	}
	return op, nil
}

// Names reports whether want, a name or number, is empty or means this account.
func Names(want, name string, id int) bool {
	if number, err := strconv.Atoi(want); err == nil {
		return number == id
	}
	return want == "" || want == name
}

func (s *Spec) carryOut(ops []protocol.Op, changes []*Change) error {
	var results []protocol.Result
	if !s.task.Check && len(ops) > 0 {
		results, _ = s.task.Do(ops...)
	}
	for i, change := range changes {
		old := change.Info
		var now *protocol.FileInfo
		var err error
		switch {
		case s.task.Check:
			now, err = s.predict(*old, ops[i])
		case results[i].Error != nil:
			err = s.attrsError(ops[i], results[i].Error)
		default:
			now, change.Info = results[i].Info, results[i].Info
		}
		if err != nil {
			s.task.Set("path", old.Path)
			Describe(s.task, old)
			return err
		}
		change.note("owner", int64(old.UID), int64(now.UID))
		change.note("group", int64(old.GID), int64(now.GID))
		if ops[i].Mode != nil {
			change.note("mode", modeText(old.Mode), modeText(now.Mode))
		}
	}
	return nil
}

func (s *Spec) attrsError(op protocol.Op, cause *protocol.Error) error {
	switch unknown := s.UnknownAccount(cause); {
	case unknown != nil:
		return unknown
	case cause.Code == protocol.Refused:
		return cause
	case op.Owner != "":
		return errors.New("chown failed: " + SystemError(cause, op.Path, op.Path))
	case op.Group != "":
		return errors.New("chgrp failed")
	}
	return cause
}

func (s *Spec) predict(file protocol.FileInfo, op protocol.Op) (*protocol.FileInfo, error) {
	if op.Mode != nil {
		file.Mode = *op.Mode
	}
	var userErr, groupErr error
	if op.Owner != "" {
		file.UID, userErr = s.id(account{name: op.Owner})
	}
	if op.Group != "" {
		file.GID, groupErr = s.id(account{name: op.Group, isGroup: true})
	}
	if userErr != nil {
		return nil, userErr
	}
	return &file, groupErr
}

// UnknownAccount returns the cause of a failed change if it lies in an owner or
// group that does not exist, and otherwise nil.
func (s *Spec) UnknownAccount(failure error) error {
	if plugin.Code(failure) == protocol.Refused {
		return nil
	}
	for _, wanted := range s.accounts() {
		if _, unknown := s.id(wanted); errors.As(unknown, new(unknownAccount)) {
			return unknown
		}
	}
	return nil
}

// Asks reports whether s asks for anything.
func (s *Spec) Asks() bool {
	return s.Mode != nil || s.Owner+s.Group != "" || s.AsksForLabels()
}
