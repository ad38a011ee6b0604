package fileattr

import (
	"errors"
	"math/rand/v2"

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
	// Attrs is what changed besides the content. Its Info is nil if there is no file.
	Attrs *Change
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
	read := s.Inspect(e.Path, protocol.Op{Op: protocol.OpRead, Path: e.Path})[0]
	if read.Error != nil && read.Error.Code != protocol.NotFound {
		return nil, s.readError(e.Path, read.Error)
	}
	edited := &Edited{Existed: read.Error == nil, Before: string(read.Data), Attrs: &Change{}}
	var err error
	if edited.After, err = e.Change(edited.Before, edited.Existed); err != nil {
		return nil, err
	}
	edited.Written = edited.After != edited.Before || e.CreateEmpty && !edited.Existed
	if edited.Written && !s.task.Check {
		return edited, s.commit(e, read, edited)
	}
	if edited.Existed {
		edited.Attrs, err = s.Apply(e.Path, read.Info)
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
	write, err := s.WriteOp(e.Path, read.Info)
	if err != nil {
		return err
	}
	write.Data, write.Follow, write.IfDigest = []byte(edited.After), !e.ReplaceLink, read.Digest
	ops := []protocol.Op{write}
	if !edited.Existed {
		ops[0].IfDigest = protocol.Absent
		if e.Parents {
			ops = []protocol.Op{{Op: protocol.OpMkdir, Path: Dir(e.Path), Parents: true}, ops[0]}
		}
	}
	results, err := s.task.Do(ops...)
	written := results[len(ops)-1]
	switch {
	case len(ops) > 1 && results[0].Error != nil:
		return errors.New("Error creating " + Dir(e.Path) + " Error description: " + err.Error())
	case plugin.Code(err) == protocol.Rejected:
		return rejection(written)
	case plugin.Code(err) == protocol.Conflict:
		return err
	case err != nil:
		return s.WriteError(e.Path, written)
	}
	edited.Backup = written.Backup
	if edited.Attrs, err = s.Apply(e.Path, written.Info); err != nil {
		return err
	}
	return s.noteStamped(edited.Attrs, read.Info, written.Info)
}

// noteStamped records what the write itself changed besides the content.
func (s *Spec) noteStamped(change *Change, old, now *protocol.FileInfo) error {
	if !old.Exists() {
		if s.Mode == nil && s.Owner+s.Group == "" {
			return nil
		}
		result, err := s.task.One(protocol.Op{Op: protocol.OpIdentity})
		if err != nil {
			return err
		}
		me := result.Identity
		old = &protocol.FileInfo{UID: me.UID, GID: me.GID, Mode: 0o666 &^ me.Umask}
	}
	if s.Owner != "" {
		change.note("owner", int64(old.UID), int64(now.UID))
	}
	if s.Group != "" {
		change.note("group", int64(old.GID), int64(now.GID))
	}
	if s.Mode != nil {
		change.note("mode", modeText(old.Mode), modeText(now.Mode))
	}
	return nil
}
