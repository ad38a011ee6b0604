package files

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/wasible/wasible/plugins/internal/fileattr"
	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// listScript prints what is below a folder, each path after d for a folder or f for anything else.
// A list operation would describe every file, which takes far longer than removing them.
const listScript = `find "$1" -mindepth 1 -exec sh -c 'for p; do k=f; ! test -d "$p" || k=d; printf "%s%s\0" $k "$p"; done' sh {} + | head -c "$2"`

// maxListing bounds the bytes of a listing. The result leaves out a longer one.
const maxListing = 1 << 20

func (f *fileTask) remove() error {
	if !f.info.Exists() {
		f.Set("state", "absent")
		f.before = nil
		return nil
	}
	isDir := f.info.Type == protocol.TypeDir
	var batch program.Batch
	listing, removal := &program.Answer{}, &program.Answer{}
	if isDir && f.canRunListScript() {
		listing = batch.Add(program.Query("sh", "-c", listScript, "sh", fileattr.Operand(f.path), strconv.Itoa(maxListing)))
	} else if isDir {
		listing.Result = f.listWithoutPrograms()
	}
	if !f.Check {
		removal = batch.Add(protocol.Op{Op: protocol.OpRemove, Path: f.path, Recursive: isDir})
	}
	batch.Send(f.Task)
	switch {
	case removal.Error != nil && isDir:
		return errors.New("rmtree failed: " + removal.Error.Message)
	case removal.Error != nil:
		return f.fail("unlinking failed: " + fileattr.SystemError(removal.Error, f.path, f.path) + " ")
	case isDir && listing.Error == nil && len(listing.Stdout) < maxListing:
		f.before.Set("path_content", pathContent(string(listing.Stdout)))
	}
	f.Changed()
	f.Set("state", "absent")
	if !f.Check {
		f.info, f.target = nil, nil
	}
	return nil
}

func (f *fileTask) canRunListScript() bool {
	found, _ := f.Do(program.Which("sh"), program.Which("find"), program.Which("head"))
	return !slices.ContainsFunc(found, func(result protocol.Result) bool { return result.Path == "" })
}

// listWithoutPrograms answers as listScript would.
func (f *fileTask) listWithoutPrograms() protocol.Result {
	listed, err := f.One(protocol.Op{Op: protocol.OpList, Path: f.path})
	if err != nil {
		return listed
	}
	var links []protocol.Op
	for _, entry := range listed.Entries {
		if entry.Type == protocol.TypeLink {
			links = append(links, statOp(fileattr.Join(f.path, entry.Path)))
		}
	}
	targets, _ := f.Do(links...) // a link that leads nowhere counts as a file
	var printed []byte
	for _, entry := range listed.Entries {
		info, kind := &entry, "f"
		if entry.Type == protocol.TypeLink {
			info, targets = targets[0].Info, targets[1:]
		}
		if is(info, protocol.TypeDir) {
			kind = "d"
		}
		printed = append(printed, kind+fileattr.Join(f.path, entry.Path)+"\x00"...)
	}
	return protocol.Result{Stdout: printed}
}

func pathContent(listing string) *value.Dict {
	paths := map[byte][]string{}
	for entry := range strings.SplitSeq(listing, "\x00") {
		if entry != "" {
			paths[entry[0]] = append(paths[entry[0]], entry[1:])
		}
	}
	for _, names := range paths {
		slices.Sort(names)
		slices.SortStableFunc(names, compareFolders)
	}
	return value.NewDict("directories", paths['d'], "files", paths['f'])
}
