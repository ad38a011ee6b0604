package sandbox

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/wasible/wasible/host/internal/sandbox/grant"
	"github.com/wasible/wasible/host/internal/target"
	"github.com/wasible/wasible/internal/searchpath"
	"github.com/wasible/wasible/sdk/protocol"
)

// save writes to the controller: to the file that an option names, or below it and never out of it.
func (g *gate) save(op *protocol.Op) protocol.Result {
	named, err := g.named(op)
	if err != nil {
		return failed(protocol.Invalid, "%s", err)
	}
	dir, name := searchpath.Path{Base: g.task.Dir}.Resolve(named), strings.TrimLeft(op.From, "/")
	if op.From == "" {
		dir, name = filepath.Split(dir)
	}
	if _, isBelow := below(searchpath.Real(dir), searchpath.Real(filepath.Dir(filepath.Join(dir, name)))); !isBelow || !filepath.IsLocal(name) {
		return g.refuse(op, &grant.Refusal{Reason: "that leads out of the folder that the task names"})
	}
	if g.policy.Trust.MayEvadeGrant() {
		if reason := g.whyTrusted(dir, name, op.From != ""); reason != "" {
			return g.refuse(op, &grant.Refusal{Reason: reason + ", and a plugin's bytes are never trusted; name another place in the task"})
		}
		g.sandbox.options.Distrust(filepath.Join(dir, name))
	}
	result, err := g.saveBelow(dir, filepath.Clean(name), op)
	if protocolErr, ok := errors.AsType[*protocol.Error](err); ok {
		return protocol.Result{Error: protocolErr}
	} else if err != nil {
		return failure(err)
	}
	result.Path = filepath.Join(dir, name)
	return result
}

func (g *gate) saveBelow(dir, name string, op *protocol.Op) (result protocol.Result, err error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return result, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return result, err
	}
	defer func() { _ = root.Close() }()
	if err := root.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return result, err
	}
	mode, oldDigest := os.FileMode(0o666), ""
	if old, err := root.Stat(name); err == nil && old.Mode().IsRegular() {
		mode = old.Mode().Perm()
		oldDigest, _ = digestIn(root, name) // what cannot be read counts as different
		if oldDigest != "" && oldDigest == op.IfDigest {
			result.Digest, result.Info = oldDigest, fileInfo(old)
			result.Info.Checksum = oldDigest
			return result, nil
		}
	} else if err == nil && old.IsDir() {
		result = failed(protocol.Failed, "%s is a folder", filepath.Join(dir, name))
		result.Info = fileInfo(old)
		return result, nil
	}
	staged := filepath.Join(filepath.Dir(name), ".wasible-"+rand.Text())
	file, err := root.OpenFile(staged, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return result, err
	}
	defer func() { _ = root.Remove(staged) }() // already gone after a rename
	if oldDigest != "" {
		err = file.Chmod(mode) // whatever the umask
	}
	if err := errors.Join(err, g.fill(file, op), file.Close()); err != nil {
		return result, err
	}
	if result.Digest, err = digestIn(root, staged); err != nil {
		return result, err
	}
	result.Changed = result.Digest != oldDigest
	if result.Changed {
		if err := root.Rename(staged, name); err != nil {
			return result, err
		}
	}
	stat, err := root.Stat(name)
	if err != nil {
		return result, err
	}
	result.Info = fileInfo(stat)
	result.Info.Checksum = result.Digest
	return result, nil
}

func (g *gate) fill(file *os.File, op *protocol.Op) error {
	if op.Path == "" {
		_, err := file.Write(op.Data)
		return err
	}
	if read := g.send(false, []target.Op{{Op: protocol.Op{Op: protocol.OpRead, Path: op.Path}, Sink: file}})[0]; read.Error != nil {
		return read.Error
	}
	return nil
}

func digestIn(root *os.Root, name string) (string, error) {
	file, err := root.Open(name)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	digest, _, err := digestOf(file)
	return digest, err
}
