package fileattr

import (
	"cmp"
	"errors"
	"math/rand/v2"
	"strconv"

	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
)

// Each conflict means that another writer got through, so this bounds the
// number of writers rather than the time.
const maxConflicts = 1000

// Edit changes a file's content. If another writer gets in between the read and
// the write, it starts again.
type Edit struct {
	Path        string
	Parents     bool // make missing folders for a new file
	ReplaceLink bool // put a file in a link's place instead of editing its target
	SpareTarget bool // give the owner to a link itself, and leave the attributes of its target

	// Change returns the new content and may be called several times. A missing
	// file is created if it returns anything but "".
	Change func(old string, exists bool) (string, error)
	// CreateEmpty creates a missing file even if Change returns "".
	CreateEmpty bool
}

// Edited is the outcome of an Edit, real or predicted.
type Edited struct {
	Existed       bool
	Written       bool
	Before, After string
	Backup        string
	Validation    protocol.Result // what the validate command has said
	// Attrs is what changed besides the content. Its Info is nil if there is no file.
	Attrs *Change
	// Link describes the path, if that is still a link.
	Link *protocol.FileInfo
}

// Describe adds the return values for the path that was edited.
func (e *Edited) Describe(t *plugin.Task) {
	if e.Existed || e.Written && !t.Check {
		Describe(t, cmp.Or(e.Link, e.Attrs.Info))
	}
}

// Edit carries out e and then gives the file what s asks for. It marks the task
// as changed if either did anything.
func (s *Spec) Edit(e Edit) (*Edited, error) {
	for conflicts := range maxConflicts {
		edited, err := s.tryEdit(e)
		if err == nil && (edited.Written || edited.Attrs.Changed()) {
			s.task.Changed()
		}
		if plugin.Code(err) != protocol.Conflict {
			return edited, err
		}
		pause := protocol.Op{Op: protocol.OpSleep, Timeout: rand.Float64() * 0.02 * float64(min(conflicts+1, 25))}
		if _, err := s.task.One(pause); err != nil {
			return nil, err
		}
	}
	return nil, errors.New(e.Path + " keeps being changed by something else")
}

func (s *Spec) tryEdit(e Edit) (*Edited, error) {
	found := s.Inspect(e.Path, protocol.Op{Op: protocol.OpRead, Path: e.Path}, protocol.Op{Op: protocol.OpStat, Path: e.Path})
	read := found[0]
	if read.Error != nil && read.Error.Code != protocol.NotFound {
		return nil, s.readError(e.Path, read.Error)
	}
	edited := &Edited{Existed: read.Error == nil, Before: string(read.Data), Attrs: newChange(read.Info)}
	if State(found[1].Info) == protocol.TypeLink {
		edited.Link = found[1].Info
	}
	var err error
	if edited.After, err = e.Change(edited.Before, edited.Existed); err != nil {
		return nil, err
	}
	edited.Written = edited.After != edited.Before || e.CreateEmpty && !edited.Existed
	switch {
	case edited.Written && !s.task.Check:
		if err := s.commit(e, read, edited); err != nil {
			return nil, err
		}
	case !edited.Existed:
		return edited, nil
	}
	if edited.Link != nil && e.SpareTarget {
		edited.Attrs, err = s.Apply(e.Path, edited.Link)
		if err == nil {
			edited.Link = edited.Attrs.Info
		}
		return edited, err
	}
	if edited.Written && !s.task.Check {
		s = s.WithMode(nil) // the write has set it
	}
	change, err := s.Apply(e.Path, edited.Attrs.Info)
	if err == nil {
		edited.Attrs.Add(change)
	}
	return edited, err
}

func (s *Spec) readError(path string, cause error) error {
	if result, _ := s.task.One(protocol.Op{Op: protocol.OpStat, Path: path, Follow: true}); State(result.Info) == protocol.TypeDir {
		s.task.Set("rc", 256)
		return errors.New("Path " + path + " is a directory !")
	}
	return cause
}

func (s *Spec) commit(e Edit, read protocol.Result, edited *Edited) error {
	write, err := s.editOp(e, read, edited)
	if err != nil {
		return err
	}
	ops := []protocol.Op{write}
	if !edited.Existed && e.Parents {
		ops = []protocol.Op{{Op: protocol.OpMkdir, Path: Dir(e.Path), Parents: true}, write}
	}
	var results []protocol.Result
	if edited.Existed {
		results, _ = s.task.Do(ops...)
	} else {
		results, edited.Attrs = s.Create(ops...)
	}
	written := results[len(ops)-1]
	switch {
	case len(ops) > 1 && results[0].Error != nil:
		return errors.New("Error creating " + Dir(e.Path) + " (" + SystemError(results[0].Error, Dir(e.Path), Dir(e.Path)) + ")")
	case written.Error == nil:
	case written.Error.Code == protocol.Rejected:
		return rejection(written)
	case written.Error.Code == protocol.Conflict:
		return written.Error
	default:
		return s.WriteError(e.Path, written)
	}
	edited.Backup, edited.Validation, edited.Attrs.Info = written.Backup, written, written.Info
	if edited.Existed {
		s.noteStamped(edited.Attrs, read.Info)
	}
	if e.ReplaceLink {
		edited.Link = nil
	}
	return nil
}

func (s *Spec) editOp(e Edit, read protocol.Result, edited *Edited) (protocol.Op, error) {
	stamp := s
	if edited.Link != nil && e.SpareTarget && !e.ReplaceLink {
		stamp = s.WithMode(nil)
		stamp.Owner, stamp.Group = "", ""
	}
	write, err := stamp.WriteOp(e.Path, read.Info)
	write.Data, write.Follow, write.IfDigest = []byte(edited.After), !e.ReplaceLink, read.Digest
	switch {
	case !edited.Existed:
		write.IfDigest = protocol.Absent
	case err == nil && edited.Link != nil && e.ReplaceLink:
		err = s.Inherit(&write, read.Info)
	}
	return write, err
}

// Inherit keeps a file that replaces a link as private as the link's target.
func (s *Spec) Inherit(write *protocol.Op, target *protocol.FileInfo) error {
	me, err := s.task.One(protocol.Op{Op: protocol.OpIdentity})
	if err != nil {
		return err
	}
	write.Mode = cmp.Or(write.Mode, new(target.Mode&^(setuid|setgid)))
	if me.Identity.UID == 0 { // no one else may give a file away
		write.Owner, write.Group = cmp.Or(write.Owner, strconv.Itoa(target.UID)), cmp.Or(write.Group, strconv.Itoa(target.GID))
	}
	return nil
}
