package archives

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/wasible/wasible/internal/pyre"
	"github.com/wasible/wasible/plugins/internal/fileattr"
	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// packing is one run of archive.
type packing struct {
	*plugin.Task
	spec               *fileattr.Spec
	format, root, dest string
	bundles            bool     // it makes an archive rather than compress one file
	targets, missing   []string // of the task's paths
	members            []string // the targets, with folders listed
}

var compressors = map[string][]string{"gz": {"gzip", "-n"}, "bz2": {"bzip2"}, "xz": {"xz"}}

func archive(t *plugin.Task) error {
	spec, err := fileattr.FromTask(t)
	if err != nil {
		return err
	}
	p := &packing{Task: t, spec: spec, format: t.String("format"), dest: t.String("dest")}
	if err := p.choose(); err != nil {
		return err
	}
	if len(p.targets) > 0 {
		if err := p.pack(); err != nil {
			return err
		}
	}
	info, err := t.Stat(p.dest)
	if err != nil {
		return err
	}
	t.Result.Update(value.NewDict("archived", p.members, "dest", p.dest, "dest_state", p.state(info), "arcroot", p.root, "missing", p.missing))
	if !info.Exists() {
		return nil
	}
	change, err := spec.Apply(p.dest, info)
	if err != nil {
		return err
	}
	fileattr.Describe(t, change.Info)
	if change.Changed() {
		t.Changed()
	}
	return nil
}

func (p *packing) state(dest *protocol.FileInfo) string {
	switch {
	case !dest.Exists() && len(p.targets) == 0:
		return "absent"
	case len(p.missing) > 0 && len(p.targets) > 0:
		return "incomplete"
	case p.bundles, p.format == "tar", p.format == "zip":
		return "archive"
	}
	return "compress"
}

func (p *packing) expand(option string) (paths []string, globbed bool, err error) {
	for _, pattern := range p.Strings(option) {
		if !strings.ContainsAny(pattern, "*?") {
			paths = append(paths, pattern)
			continue
		}
		matches, err := p.One(protocol.Op{Op: protocol.OpGlob, Path: pattern})
		if err != nil {
			return nil, false, err
		}
		paths, globbed = append(paths, matches.Paths...), true
	}
	return paths, globbed, nil
}

// choose settles what goes into the archive, and where that goes.
func (p *packing) choose() error {
	paths, globbed, err := p.expand("path")
	if err != nil {
		return err
	}
	excluded, _, err := p.expand("exclude_path")
	if err != nil {
		return err
	}
	p.Set("expanded_paths", paths)
	p.Set("expanded_exclude_paths", excluded)
	paths = slices.DeleteFunc(paths, func(path string) bool { return slices.Contains(excluded, path) })
	slices.Sort(paths)
	paths = slices.Compact(paths)
	if len(paths) == 0 {
		return errors.New("Error, no source paths were found")
	}
	p.root, p.bundles = commonFolder(paths), globbed || len(paths) > 1 || p.Bool("force_archive")
	if err := p.list(paths); err != nil {
		return err
	}
	if p.dest == "" && p.bundles {
		return errors.New(`Error, must specify "dest" when archiving multiple files or trees`)
	} else if p.dest == "" {
		p.dest = paths[0] + "." + p.format
	}
	if p.Bool("remove") && slices.ContainsFunc(p.targets, func(target string) bool { return strings.HasPrefix(p.dest, fileattr.Join(target, "")) }) {
		return errors.New("Error, created archive can not be contained in source paths when remove=true")
	}
	p.members = slices.DeleteFunc(p.members, func(member string) bool { return member == p.dest || p.excludes(member) })
	return nil
}

func commonFolder(paths []string) string {
	root := paths[0][:strings.LastIndexByte(paths[0], '/')+1]
	for _, other := range paths[1:] {
		for !strings.HasPrefix(other, root) {
			root = root[:strings.LastIndexByte(root[:len(root)-1], '/')+1]
		}
	}
	return root
}

func (p *packing) list(paths []string) error {
	var ops []protocol.Op
	for _, path := range paths {
		ops = append(ops, program.Stat(path), protocol.Op{Op: protocol.OpList, Path: path})
	}
	results, _ := p.Do(ops...) // only folders can be listed
	for i, path := range paths {
		found, listing := results[2*i], results[2*i+1]
		switch {
		case found.Error != nil:
			return found.Error
		case !found.Info.Exists() && found.Info.LinkTarget == "":
			p.missing = append(p.missing, path)
			continue
		case found.Info.Type != protocol.TypeDir:
			p.members = append(p.members, path)
		case listing.Error != nil:
			return listing.Error
		default:
			p.bundles = true
		}
		p.targets = append(p.targets, path)
		for _, entry := range listing.Entries {
			p.members = append(p.members, fileattr.Join(path, entry.Path))
		}
	}
	return nil
}

func (p *packing) excludes(member string) bool {
	if p.format != "zip" {
		member = strings.TrimPrefix(member, p.root)
	}
	return slices.ContainsFunc(p.Strings("exclusion_patterns"), func(pattern string) bool { return pyre.Fnmatch(member, pattern) })
}

// pack builds the archive aside. The same files give the same bytes, so dest is
// replaced only if they differ.
func (p *packing) pack() error {
	if p.Check {
		old, err := p.Stat(p.dest)
		if p.bundles || !old.Exists() {
			p.Changed()
		}
		return err
	}
	temp, err := p.One(protocol.Op{Op: protocol.OpTemp, Name: "archive"})
	if err != nil {
		return err
	}
	steps, built := p.build(temp.Path + "/archive")
	sum := func(path string) protocol.Op { return protocol.Op{Op: protocol.OpStat, Path: path, Checksum: "sha1"} }
	results, err := p.Do(append(steps, sum(built), sum(p.dest))...)
	if err != nil {
		return err
	}
	for _, result := range results {
		if result.RC != 0 {
			return errors.New("Error when writing " + p.format + " archive at " + p.dest + ": " + string(result.Stderr) + string(result.Stdout))
		}
	}
	var changes []protocol.Op
	if old := results[len(steps)+1].Info; old.Checksum != results[len(steps)].Info.Checksum {
		write, err := p.spec.WriteOp(p.dest, old)
		if err != nil {
			return err
		}
		write.From = built
		changes = append(changes, write)
	}
	if p.Bool("remove") {
		for _, target := range p.targets {
			changes = append(changes, protocol.Op{Op: protocol.OpRemove, Path: target, Recursive: true})
		}
	}
	if _, err = p.Do(changes...); err == nil && len(changes) > 0 {
		p.Changed()
	}
	return err
}

// build returns the operations that make the archive, and where they leave it.
func (p *packing) build(file string) (steps []protocol.Op, built string) {
	step, separator := program.Change("tar", "-cf", file, "--no-recursion", "--null", "-T", "-"), "\x00"
	if p.format == "zip" {
		file += ".zip"
		step, separator = program.Change("zip", "-qX", "-nw", "-MM", file, "-@"), "\n"
	}
	step.Dir = path.Clean(p.root)
	for _, member := range p.members {
		step.Data = append(step.Data, strings.TrimPrefix(member, p.root)+separator...)
	}
	compressor := compressors[p.format]
	if compressor == nil {
		return []protocol.Op{step}, file
	}
	if !p.bundles {
		step = protocol.Op{Op: protocol.OpWrite, Path: file, From: p.targets[0]}
	}
	return []protocol.Op{step, program.Change(append(slices.Clone(compressor), file)...)}, file + "." + p.format
}
