package fileattr

import (
	"slices"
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
	var before, after []protocol.Op
	last := changes[len(changes)-1]
	isDir, folder := last.Op == protocol.OpMkdir, Dir(strings.TrimRight(last.Path, "/"))
	if last.Mode != nil || last.Owner+last.Group != "" { // afterwards, since the folder may be new too
		after = []protocol.Op{{Op: protocol.OpIdentity}, {Op: protocol.OpStat, Path: folder, Follow: true}}
	}
	if isDir && last.Group != "" { // the first of several new folders may inherit another group than the last
		before = statsUpward(folder)
	}
	results, _ := s.task.Do(slices.Concat(before, changes, after)...)
	above, done, seen := results[:len(before)], results[len(before):][:len(changes)], results[len(before)+len(changes):]
	made := done[len(done)-1]
	change := newChange(made.Info)
	if after == nil || seen[0].Error != nil || made.Error != nil {
		return done, change
	}
	if at := slices.IndexFunc(above, func(result protocol.Result) bool { return result.Info.Exists() }); at > 0 {
		s.noteStamped(change, Plain(seen[0].Identity, above[at].Info, true))
	}
	s.noteStamped(change, Plain(seen[0].Identity, seen[1].Info, isDir))
	return done, change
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
