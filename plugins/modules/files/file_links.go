package files

import (
	"errors"

	"github.com/wasible/wasible/plugins/internal/fileattr"
	"github.com/wasible/wasible/sdk/protocol"
)

func (f *fileTask) symlink() error {
	src := f.String("src")
	if src == "" {
		if !isLink(f.info) {
			return errors.New("src is required for creating new symlinks")
		}
		f.Set("src", f.info.LinkTarget)
		return f.adjustLinked()
	}
	f.Set("src", src)
	if err := f.mayLink(src); err != nil {
		f.Set("path", f.path)
		return err
	}
	if !isLink(f.info) || f.info.LinkTarget != src {
		if isLink(f.info) {
			f.note("src", f.info.LinkTarget, src)
		}
		ops := []protocol.Op{{Op: protocol.OpLink, Path: f.path, From: src}}
		if is(f.info, protocol.TypeDir) {
			ops = []protocol.Op{{Op: protocol.OpRemove, Path: f.path}, ops[0]}
		}
		if err := f.change(ops...); err != nil {
			return errors.New("Error while linking: " + err.Error())
		}
		if f.Check {
			return nil
		}
	}
	return f.adjustLinked()
}

func (f *fileTask) mayLink(src string) error {
	state := fileattr.State(f.info)
	switch {
	case !f.Bool("force") && !f.source.Exists():
		return errors.New(`src file does not exist, use "force=yes" if you really want to create the link: ` +
			fileattr.Join(fileattr.Dir(f.path), src))
	case !f.Bool("force") && state != "absent" && state != "link":
		return errors.New("refusing to convert from " + state + " to symlink for " + f.path)
	case state == "directory":
		listed, err := f.One(protocol.Op{Op: protocol.OpList, Path: f.path, Depth: 1})
		if len(listed.Entries) > 0 {
			return errors.New("the directory " + f.path + " is not empty, refusing to convert it")
		}
		return err
	}
	return nil
}

// adjustLinked adjusts a link or, with follow, what it leads to.
func (f *fileTask) adjustLinked() (err error) {
	if !f.Bool("follow") {
		f.info, err = f.adjust(f.info)
		return err
	}
	if !f.spec.Asks() && !f.times.asked() {
		return nil
	}
	target := f.source
	if f.String("src") == "" {
		found, _ := f.One(statOp(f.path)) // what cannot be seen cannot be adjusted
		target = found.Info
	}
	if !target.Exists() {
		f.Warn("Cannot set fs attributes on a non-existent symlink target. follow should be set to False to avoid this.")
		return nil
	}
	_, err = f.adjust(target)
	return err
}

func (f *fileTask) hardLink() error {
	src, state := f.String("src"), fileattr.State(f.info)
	if src == "" {
		if state != "hard" {
			return errors.New("src is required for creating new hardlinks")
		}
		f.Set("src", nil)
		return f.adjustOrFollow()
	}
	f.Set("src", src)
	switch {
	case !f.source.Exists():
		return errors.New("src does not exist")
	case f.info.Exists() && identity(f.info) == identity(f.source), state == "link" && f.info.LinkTarget == src:
		return f.adjustOrFollow()
	case state == "link":
		f.note("src", f.info.LinkTarget, src)
	case state == "hard" && !f.Bool("force"):
		return errors.New("Cannot link, different hard link exists at destination")
	case state == "directory", state == "file" && !f.Bool("force"):
		return errors.New("Cannot link, " + state + " exists at destination")
	}
	if err := f.change(protocol.Op{Op: protocol.OpLink, Path: f.path, From: src, Hard: true}); err != nil {
		return errors.New("Error while linking: " + err.Error())
	}
	if f.Check {
		return nil
	}
	return f.adjustOrFollow()
}
