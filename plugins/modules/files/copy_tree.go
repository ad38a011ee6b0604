package files

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/wasible/wasible/plugins/internal/fileattr"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// treeCopy copies a folder in three batches: look, write, adjust.
type treeCopy struct {
	*plugin.Task
	spec     *fileattr.Spec
	dirMode  *fileattr.Mode
	from     string // the source folder
	root     string // what it becomes
	onTarget bool
	wrapped  bool                // on the target, dest is made to hold the root, and takes the task's mode in its place
	entries  []protocol.FileInfo // parents first; Path is relative, and "" for the root

	changes []protocol.Op
	whole   map[string]bool     // on the target, the new folders, in which everything keeps its time
	kept    []protocol.FileInfo // right already, but for their attributes
	modes   []*fileattr.Mode    // for each of kept
}

func newTreeCopy(t *plugin.Task, spec *fileattr.Spec, top *protocol.FileInfo, entries []protocol.FileInfo) (*treeCopy, error) {
	src := t.String("src")
	c := &treeCopy{Task: t, spec: spec, from: src, root: t.String("dest"), whole: map[string]bool{}}
	if name := fileattr.Base(src); name != "" && name != "." {
		c.root = fileattr.Join(c.root, name)
	}
	c.entries = append([]protocol.FileInfo{{Type: protocol.TypeDir, Mode: top.Mode, Mtime: top.Mtime}}, entries...)
	var err error
	c.dirMode, err = fileattr.ParseMode(t.Options.At("directory_mode"))
	return c, err
}

func copyProjectTree(t *plugin.Task, spec *fileattr.Spec, source protocol.Result) error {
	c, err := newTreeCopy(t, spec, source.Info, source.Entries)
	if err != nil {
		return err
	}
	dest := fileattr.Join(t.String("dest"), "")
	c.from = strings.TrimSuffix(source.Path, "/")
	if strings.HasSuffix(t.String("src"), "/") {
		c.from += "/"
	}
	if len(source.Entries) == 1 && source.Entries[0].Type == protocol.TypeFile {
		// Ansible reports on a lone file as if the task had named it.
		file := source.Entries[0]
		d := newDelivery(t, spec, fromHandle(file.Path, protocol.Result{Path: fileattr.Join(c.from, file.Path), Handle: file.Handle, Info: &file}))
		d.given, d.dest, d.source = dest, c.path(&file), c.from
		return d.send()
	}
	if len(source.Entries) > 0 {
		if err := c.run(); err != nil {
			return err
		}
	}
	t.Set("dest", dest)
	t.Set("src", c.from)
	return nil
}

func (c *treeCopy) path(entry *protocol.FileInfo) string {
	if entry.Path == "" {
		return cmp.Or(strings.TrimRight(c.root, "/"), "/")
	}
	return fileattr.Join(c.root, entry.Path)
}

// look describes what is in the place of each entry.
func (c *treeCopy) look() ([]protocol.Result, error) {
	looks := make([]protocol.Op, len(c.entries))
	for i := range c.entries {
		looks[i] = checksumOp(c.path(&c.entries[i]))
		looks[i].Follow = c.entries[i].Type == protocol.TypeDir
	}
	found, err := c.Do(looks...)
	if c.onTarget {
		return found, err
	}
	nearest := found[0].Info
	if !nearest.Exists() {
		_, nearest = fileattr.MissingFolders(c.Task, c.root)
	}
	for i := 1; i < len(found); i++ {
		if failure := statFailure(looks[i].Path, found[i], nearest); failure != nil {
			return nil, failure
		}
	}
	return found, err
}

func (c *treeCopy) run() error {
	found, err := c.look()
	if err != nil {
		return err
	}
	for i := range c.entries {
		if err := c.plan(&c.entries[i], found[i].Info); err != nil {
			return err
		}
	}
	if err := c.write(); err != nil {
		return err
	}
	adjusted, err := c.spec.ApplyAll(c.kept, c.modes)
	if adjusted || len(c.changes) > 0 {
		c.Changed()
	}
	if err != nil || !c.onTarget {
		return err
	}
	c.keepTimes()
	if found[0].Info.Exists() {
		return c.ownAll()
	}
	return nil
}

func (c *treeCopy) keep(path string, info *protocol.FileInfo, mode *fileattr.Mode) {
	info.Path = path
	c.kept, c.modes = append(c.kept, *info), append(c.modes, mode)
}

func (c *treeCopy) plan(entry, old *protocol.FileInfo) error {
	path := c.path(entry)
	if old.Exists() && (entry.Type == protocol.TypeDir) != (old.Type == protocol.TypeDir) {
		return errors.New(path + " already exists as a " + fileattr.State(old))
	}
	switch entry.Type {
	case protocol.TypeDir:
		return c.planFolder(path, entry, old)
	case protocol.TypeFile:
		return c.planFile(path, entry, old)
	case protocol.TypeLink:
		if isLink(old) && old.LinkTarget == entry.LinkTarget {
			c.keep(path, old, nil)
		} else {
			c.changes = append(c.changes, protocol.Op{Op: protocol.OpLink, Path: path, From: entry.LinkTarget})
		}
		return nil
	}
	return errors.New("Cannot copy invalid source '" + fileattr.Join(c.from, entry.Path) + "': not a file")
}

// planFolder follows Ansible: from the project, a root that exists is left alone;
// on the target, the task's mode is for the root and the rest keep the source's.
func (c *treeCopy) planFolder(path string, entry, old *protocol.FileInfo) error {
	isRoot, mode := entry.Path == "", c.dirMode
	if c.onTarget {
		mode = nil
		if isRoot && !c.wrapped {
			mode = c.spec.Mode
		}
	}
	if old.Exists() {
		if c.onTarget || !isRoot {
			c.keep(path, old, mode)
		}
		return nil
	}
	mkdir := protocol.Op{Op: protocol.OpMkdir, Path: path, Parents: isRoot}
	if c.onTarget && mode == nil && !isRoot {
		mode = fileattr.Exact(entry.Mode)
	}
	filled := isRoot && c.root == c.String("dest") && strings.HasSuffix(c.root, "/") // dest is made first
	c.whole[entry.Path] = !filled && (!isRoot || !c.wrapped)
	if c.onTarget && c.whole[entry.Path] {
		mkdir.From, mkdir.Carry = fileattr.Join(c.from, entry.Path), protocol.CarryAttributes
	}
	if c.onTarget && filled {
		mode = cmp.Or(mode, c.dirMode)
	} else if c.onTarget && isRoot {
		parent, err := folderOp(c.Task, c.spec, fileattr.Dir(path))
		if c.wrapped && err == nil {
			parent.Mode = nil
			err = c.spec.Stamp(&parent, nil)
		}
		if err != nil {
			return err
		}
		c.changes, mode = append(c.changes, parent), cmp.Or(mode, fileattr.Exact(entry.Mode))
	}
	var err error
	if mode.Symbolic() && !isRoot {
		err = c.spec.WithMode(nil).Stamp(&mkdir, nil) // it is adjusted with the rest, once its first mode is known
	} else {
		err = c.spec.WithMode(mode).Stamp(&mkdir, nil)
	}
	c.changes = append(c.changes, mkdir)
	return err
}

func (c *treeCopy) planFile(path string, entry, old *protocol.FileInfo) error {
	origin := fileattr.Join(c.from, entry.Path)
	mode := c.spec.Mode
	if c.onTarget || c.String("mode") == "preserve" {
		mode = fileattr.Exact(entry.Mode)
	}
	switch {
	case old.Exists() && !c.Bool("force") && !c.onTarget:
		return nil
	case c.onTarget && entry.Checksum == "":
		return errors.New("Source " + origin + " not readable")
	case is(old, protocol.TypeFile) && old.Checksum == entry.Checksum:
		if c.onTarget {
			mode = nil
		}
		c.keep(path, old, mode)
		return nil
	}
	if c.onTarget { // Ansible neither validates these nor backs them up
		write := protocol.Op{Op: protocol.OpWrite, Path: path, From: origin, InPlace: c.Bool("unsafe_writes")}
		if c.whole[entry.Path[:max(0, strings.LastIndexByte(entry.Path, '/'))]] {
			write.Carry = protocol.CarryAll
		} else if !old.Exists() {
			write.Carry = protocol.CarryAttributes
		}
		err := c.spec.WithMode(mode).Stamp(&write, old)
		c.changes = append(c.changes, write)
		return err
	}
	write, err := c.spec.WithMode(mode).WriteOp(path, old)
	write.Handle = entry.Handle
	c.changes = append(c.changes, write)
	if expected := c.String("checksum"); expected != "" && expected != entry.Checksum && !c.Check {
		err = wrongChecksum(c.Task, entry.Checksum)
	}
	if err == nil || c.Check {
		return nil
	}
	c.blame(path)
	return err
}

// blame gives a failure the keys that it has when a task names that one file of the project.
func (c *treeCopy) blame(path string) {
	isFile := func(entry protocol.FileInfo) bool { return entry.Type == protocol.TypeFile }
	at := slices.IndexFunc(c.entries, func(entry protocol.FileInfo) bool { return isFile(entry) && c.path(&entry) == path })
	if at < 0 { // a folder: Ansible makes none but for a file, and fails at the first
		at = slices.IndexFunc(c.entries, isFile)
	}
	if at >= 0 && !c.onTarget {
		c.Set("checksum", c.entries[at].Checksum)
		c.Set("diff", value.NewList())
	}
}

// send carries out the changes. If validate may refuse a file, they go one at a time, and a folder waits for its first file.
func (c *treeCopy) send() []protocol.Result {
	// Folders go first so that the writes stand together.
	slices.SortStableFunc(c.changes, func(a, b protocol.Op) int { return cmp.Compare(opRank(a), opRank(b)) })
	if c.onTarget || c.String("validate") == "" {
		results, _ := c.Do(c.changes...)
		return results
	}
	var ordered []protocol.Op
	take := func(wanted func(protocol.Op) bool) {
		for _, op := range c.changes {
			if wanted(op) {
				ordered = append(ordered, op)
			}
		}
		c.changes = slices.DeleteFunc(c.changes, wanted)
	}
	for _, write := range slices.Clone(c.changes) {
		if write.Op == protocol.OpWrite {
			take(func(op protocol.Op) bool { return strings.HasPrefix(write.Path+"/", op.Path+"/") })
		}
	}
	c.changes = append(ordered, c.changes...)
	var results []protocol.Result
	for _, op := range c.changes {
		result, err := c.One(op)
		results = append(results, result)
		if err != nil {
			break
		}
	}
	return results
}

func (c *treeCopy) write() error {
	if c.Check || len(c.changes) == 0 {
		return nil
	}
	for i, result := range c.send() {
		if result.Error != nil {
			c.blame(c.changes[i].Path)
			return c.spec.WriteError(c.changes[i].Path, result)
		}
		// What was made may still lack labels, a link's owner or a folder's symbolic mode.
		switch op := c.changes[i]; {
		case op.Op != protocol.OpMkdir || op.Mode != nil && len(op.Path) >= len(c.root):
			c.keep(op.Path, result.Info, nil)
		case len(op.Path) >= len(c.root):
			c.keep(op.Path, result.Info, c.dirMode)
		}
	}
	return nil
}

func opRank(op protocol.Op) int {
	return slices.Index([]string{protocol.OpMkdir, protocol.OpWrite, protocol.OpLink}, op.Op)
}
