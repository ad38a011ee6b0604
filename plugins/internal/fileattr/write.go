package fileattr

import (
	"errors"
	"strconv"
	"strings"

	"github.com/wasible/wasible/internal/shlex"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// WriteOp returns a write of path that honours s and the task's backup, validate
// and unsafe_writes options. The caller adds the content.
func (s *Spec) WriteOp(path string, old *protocol.FileInfo) (protocol.Op, error) {
	t := s.task
	op := protocol.Op{Op: protocol.OpWrite, Path: path, Backup: t.Bool("backup") && old.Exists(), InPlace: t.Bool("unsafe_writes")}
	if command := t.String("validate"); command != "" {
		if !strings.Contains(command, "%s") {
			return op, errors.New("validate must contain %s: " + command)
		}
		var err error
		if op.Validate, err = shlex.Split(strings.ReplaceAll(command, "%%", "%")); err != nil {
			return op, errors.New("validate: " + err.Error())
		}
	}
	return op, s.Stamp(&op, old)
}

// WriteError words the failure of a write as Ansible's copy does.
func (s *Spec) WriteError(path string, result protocol.Result) error {
	t := s.task
	if result.Error.Code == protocol.Rejected {
		t.Set("exit_status", result.RC)
		t.Set("stdout", string(result.Stdout))
		t.Set("stderr", string(result.Stderr))
		return errors.New("failed to validate")
	}
	if unknown := s.UnknownAccount(result.Error); unknown != nil {
		t.Set("path", path)
		return unknown
	}
	switch {
	case result.Error.Code == protocol.NotFound && !t.Has("validate"):
		return errors.New("Destination directory " + Dir(path) + " does not exist")
	case result.Error.Code == protocol.Permission && s.Owner == "" && s.Group != "":
		return errors.New("chgrp failed")
	case result.Error.Code == protocol.Permission && s.Owner+s.Group == "":
		return errors.New("Destination " + Dir(path) + " not writable")
	}
	return result.Error
}

func rejection(result protocol.Result) error {
	return errors.New("failed to validate: rc:" + strconv.Itoa(result.RC) + " error:" + string(result.Stderr))
}

// SystemError words the failure of an operation on path as Python does for a call on the given bytes.
func SystemError(err error, path string, shown ...string) string {
	quoted := make([]string, len(shown))
	for i, name := range shown {
		quoted[i] = value.Repr(value.Bytes(name))
	}
	return strings.Replace(err.Error(), "'"+path+"'", strings.Join(quoted, " -> "), 1)
}
