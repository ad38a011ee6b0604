package fileattr

import (
	"errors"
	"strconv"
	"strings"

	"github.com/wasible/wasible/plugins/internal/hostinfo"
	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
)

// account is a user or a group, by name or number.
type account struct {
	name    string
	isGroup bool
}

type unknownAccount account

func (u unknownAccount) Error() string {
	if u.isGroup {
		return "chgrp failed: failed to look up group " + u.name
	}
	return "chown failed: failed to look up user " + u.name
}

func (s *Spec) accounts() []account {
	var named []account
	if s.Owner != "" {
		named = append(named, account{name: s.Owner})
	}
	if s.Group != "" {
		named = append(named, account{name: s.Group, isGroup: true})
	}
	return named
}

func (s *Spec) id(a account) (int, error) {
	if number, err := strconv.Atoi(a.name); err == nil {
		return number, nil
	}
	if id, known := s.ids[a]; known {
		return id, nil
	}
	fields, err := lookUp(s.task, a)
	if err != nil {
		return 0, err
	}
	s.ids[a], err = strconv.Atoi(fields[2])
	return s.ids[a], err
}

// User returns the fields of a user's passwd entry, or nil if there is none.
func User(t *plugin.Task, name string) ([]string, error) {
	fields, err := lookUp(t, account{name: name})
	if errors.As(err, new(unknownAccount)) {
		return nil, nil
	}
	return fields, err
}

func lookUp(t *plugin.Task, a account) ([]string, error) {
	database, width := "passwd", 7
	if a.isGroup {
		database, width = "group", 4
	}
	result, err := t.One(program.Query("getent", database, a.name))
	table := result.Stdout
	if plugin.Code(err) == protocol.NotFound { // neither macOS nor BusyBox has getent
		answers, _ := t.Do(program.Query(hostinfo.MacLookUp(database, a.name)...), program.Read("/etc/"+database))
		if fields := hostinfo.MacEntry(database, string(answers[0].Stdout)); fields != nil {
			return fields, nil
		}
		if table, err = answers[1].Data, nil; answers[1].Error != nil && answers[1].Error.Code != protocol.NotFound {
			err = answers[1].Error
		}
	}
	if err != nil {
		return nil, err
	}
	for line := range strings.SplitSeq(string(table), "\n") {
		fields := strings.Split(line, ":")
		// A directory service may answer under another spelling of the name.
		if len(fields) == width && (len(result.Stdout) > 0 && a.name[0] != '-' || fields[0] == a.name || fields[2] == a.name) {
			return fields, nil
		}
	}
	return nil, unknownAccount(a)
}

// WarnOfUnknown warns of an owner or group that a real run would not find.
// file, if it exists, saves looking up the accounts that it already has.
func (s *Spec) WarnOfUnknown(file *protocol.FileInfo) {
	for _, a := range s.accounts() {
		kind, number := "user", "uid"
		if a.isGroup {
			kind, number = "group", "gid"
		}
		if file.Exists() && (a.isGroup && file.Group == a.name || !a.isGroup && file.Owner == a.name) {
			continue
		}
		if _, err := lookUp(s.task, a); !errors.As(err, new(unknownAccount)) {
			continue
		}
		name := a.name
		if _, err := strconv.Atoi(name); err == nil {
			name = "with " + number + " " + name
		}
		s.task.Warn("failed to look up " + kind + " " + name + ". Create " + kind + " up to this point in real play")
	}
}

// KnownAccounts returns the owner and the group that s asks for, or "" for one that has no entry on the host.
func (s *Spec) KnownAccounts() (owner, group string) {
	for _, a := range s.accounts() {
		_, err := lookUp(s.task, a)
		switch {
		case err != nil:
		case a.isGroup:
			group = a.name
		default:
			owner = a.name
		}
	}
	return owner, group
}
