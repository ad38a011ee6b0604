package files

import (
	"cmp"
	"strings"

	"github.com/wasible/wasible/plugins/internal/fileattr"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

func (f *fileTask) directory() error {
	if !f.info.Exists() {
		return f.makeDirectory()
	}
	if f.info.Type != protocol.TypeDir {
		return f.fail(f.path + " already exists as a " + fileattr.State(f.info))
	}
	if err := f.adjust(); err != nil || !f.Bool("recurse") {
		return err
	}
	return f.adjustBelow(f.path, map[[2]int64]bool{identity(f.info): true})
}

func (f *fileTask) makeDirectory() error {
	if f.Check {
		f.Changed()
		return nil
	}
	var parents []string
	if f.spec.AsksForLabels() {
		parents, _ = fileattr.MissingFolders(f.Task, fileattr.Dir(strings.TrimRight(f.path, "/")))
	}
	err := f.create(protocol.Op{Op: protocol.OpMkdir, Path: f.path, Parents: true})
	if err == nil {
		return cmp.Or(f.adjust(), f.spec.Label(parents))
	}
	first := f.path
	if missing, _ := fileattr.MissingFolders(f.Task, f.path); len(missing) > 0 {
		first = missing[len(missing)-1]
	}
	return f.createError(err, "There was an issue creating "+first+" as requested: ", first)
}

func identity(info *protocol.FileInfo) [2]int64 { return [2]int64{info.Device, info.Inode} }

// adjustBelow adjusts everything in a folder. seen holds the folders that links
// have led to, so that a circle of them ends.
func (f *fileTask) adjustBelow(dir string, seen map[[2]int64]bool) error {
	listed, err := f.One(protocol.Op{Op: protocol.OpList, Path: dir})
	if err != nil {
		return err
	}
	var links []protocol.Op
	for i := range listed.Entries {
		entry := &listed.Entries[i]
		entry.Path = fileattr.Join(dir, entry.Path)
		if entry.Type == protocol.TypeDir {
			seen[identity(entry)] = true
		} else if entry.Type == protocol.TypeLink && f.Bool("follow") {
			links = append(links, statOp(entry.Path))
		}
	}
	if err := f.adjustAll(listed.Entries); err != nil || len(links) == 0 {
		return err
	}
	results, _ := f.Do(links...) // a link that leads nowhere has nothing to adjust
	var targets []protocol.FileInfo
	for i, result := range results {
		if !result.Info.Exists() || seen[identity(result.Info)] {
			continue
		}
		seen[identity(result.Info)] = true
		result.Info.Path = links[i].Path
		targets = append(targets, *result.Info)
		if result.Info.Type == protocol.TypeDir {
			if err := f.adjustBelow(links[i].Path+"/", seen); err != nil {
				return err
			}
		}
	}
	return f.adjustAll(targets)
}

func (f *fileTask) adjustAll(files []protocol.FileInfo) error {
	changed, err := f.spec.ApplyAll(files, nil)
	if err != nil {
		return err
	}
	if changed {
		f.Changed()
	}
	var stamps []protocol.Op
	for i := range files {
		stamps = append(stamps, f.times.plan(files[i].Path, &files[i], func(string, value.Value, value.Value) {})...)
	}
	return f.stamp(stamps)
}
