package fileattr

import (
	"strings"

	"github.com/wasible/wasible/sdk/protocol"
)

// ForgetLabels is for a path that is about to name another file than the one that was inspected.
func (s *Spec) ForgetLabels() { s.labels.remember("", nil) }

// Stamp gives a write or mkdir the mode and owner that s asks for, so that the
// file never shows with others. old is the file that it replaces, if any.
func (s *Spec) Stamp(op *protocol.Op, old *protocol.FileInfo) error {
	s.ForgetLabels()
	op.Owner, op.Group = s.Owner, s.Group
	if old.Exists() && old.Mode&(setuid|setgid) != 0 && Names(s.Owner, old.Owner, old.UID) && Names(s.Group, old.Group, old.GID) {
		op.Owner, op.Group = "", "" // even a chown that changes nothing drops those bits
	}
	if s.Mode == nil {
		return nil
	}
	isDir, start := op.Op == protocol.OpMkdir, 0
	if old.Exists() && old.Type != protocol.TypeLink {
		start = old.Mode
	} else if s.Mode.Symbolic() {
		me, err := s.task.One(protocol.Op{Op: protocol.OpIdentity})
		if err != nil {
			return err
		}
		folder := &protocol.FileInfo{}
		if isDir {
			_, folder = MissingFolders(s.task, Dir(op.Path))
		}
		start = Plain(me.Identity, folder, isDir).Mode
	}
	bits, err := s.Bits(start, isDir)
	op.Mode = &bits
	return err
}

// Plain gives the owner and mode of a file that a user makes in a folder without asking for any.
func Plain(user *protocol.Identity, folder *protocol.FileInfo, isDir bool) *protocol.FileInfo {
	file := &protocol.FileInfo{UID: user.UID, GID: user.GID, Mode: 0o666 &^ user.Umask}
	if isDir {
		file.Mode = 0o777 &^ user.Umask
	}
	if folder.Exists() && folder.Mode&setgid != 0 {
		file.GID = folder.GID
		if isDir {
			file.Mode |= setgid
		}
	}
	return file
}

// Create runs changes, of which the last makes a stamped file, and returns their results.
// The Change has what the stamp has altered, as if the file had been made first and adjusted then.
func (s *Spec) Create(changes ...protocol.Op) ([]protocol.Result, *Change) {
	n := len(changes)
	last := changes[n-1]
	if last.Mode != nil || last.Owner+last.Group != "" { // afterwards, since the folder may be new too
		folder := Dir(strings.TrimRight(last.Path, "/"))
		changes = append(changes[:n:n], protocol.Op{Op: protocol.OpIdentity}, protocol.Op{Op: protocol.OpStat, Path: folder, Follow: true})
	}
	results, _ := s.task.Do(changes...)
	made := results[n-1]
	change := newChange(made.Info)
	if len(results) > n && results[n].Error == nil && made.Error == nil {
		s.noteStamped(change, Plain(results[n].Identity, results[n+1].Info, last.Op == protocol.OpMkdir))
	}
	return results[:n], change
}

// noteStamped records what a stamp has made of old.
func (s *Spec) noteStamped(change *Change, old *protocol.FileInfo) {
	if s.Owner != "" {
		change.note("owner", int64(old.UID), int64(change.Info.UID))
	}
	if s.Group != "" {
		change.note("group", int64(old.GID), int64(change.Info.GID))
	}
	if s.Mode != nil {
		change.note("mode", modeText(old.Mode), modeText(change.Info.Mode))
	}
}
