package archives

import (
	"cmp"
	"errors"
	"path"
	"strings"
	"sync"

	"github.com/wasible/wasible/plugins/internal/fileattr"
	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/plugins/internal/webclient"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// unpacking is one run of unarchive.
type unpacking struct {
	*plugin.Task
	knownAccounts func() (owner, group string)
	spec          *fileattr.Spec
	src, dest     string // on the target
	program       string // GNU tar
	me            *protocol.Identity
}

// survey is what a look at an archive and at dest has shown.
type survey struct {
	members     []string
	differences string // "" if all is unpacked already
	extract     protocol.Op
}

func unarchive(t *plugin.Task) error {
	spec, err := fileattr.FromTask(t)
	if err != nil {
		return err
	}
	u := &unpacking{Task: t, spec: spec, knownAccounts: sync.OnceValues(spec.KnownAccounts), src: t.String("src"), dest: t.String("dest")}
	ops := []protocol.Op{program.Stat(u.dest), {Op: protocol.OpIdentity}}
	if t.Has("creates") {
		ops = append(ops, program.Stat(t.String("creates")))
	}
	found, err := t.Do(ops...)
	switch {
	case err != nil:
		return err
	case t.Has("creates") && found[2].Info.Exists():
		u.skip("skipped, since " + t.String("creates") + " exists")
		return nil
	case fileattr.State(found[0].Info) != protocol.TypeDir:
		return errors.New("dest '" + u.dest + "' must be an existing dir")
	}
	u.me = found[1].Identity
	if !strings.HasPrefix(u.dest, "/") {
		u.dest = path.Join(u.me.Dir, u.dest)
		t.Warn("Relative destination path '" + t.String("dest") + "' was resolved to absolute path '" + u.dest + "'.")
	}
	if err := u.bring(); err != nil {
		return err
	}
	err = u.unpack()
	if t.Result.Has("dest") && !t.Result.Has("path") {
		fileattr.DescribePath(t, u.dest)
	}
	return err
}

func (u *unpacking) skip(message string) {
	u.Set("skipped", true)
	u.Set("msg", message)
}

// bring puts the archive on the target, if it is not there.
func (u *unpacking) bring() error {
	onTarget := u.Bool("remote_src") || !u.Bool("copy")
	if onTarget && !strings.Contains(u.src, "://") {
		u.src = fileattr.Join(u.me.Dir, u.src)
		return nil
	}
	if local := webclient.LocalFile(u.src); onTarget && local != "" {
		u.src = local
		return nil
	}
	temp, err := u.One(protocol.Op{Op: protocol.OpTemp, Name: "unarchive"})
	if err != nil {
		return err
	}
	origin := u.src
	u.src = temp.Path + "/" + cmp.Or(strings.TrimLeft(webclient.FileName(origin), "."), "source")
	if onTarget {
		return u.download(origin)
	}
	source, err := u.One(protocol.Op{Op: protocol.OpSource, Option: "src", Name: "files", Raw: !u.Bool("decrypt")})
	if err == nil && source.Handle == 0 {
		return errors.New("Source '" + origin + "' is a directory")
	}
	if err == nil {
		_, err = u.One(protocol.Op{Op: protocol.OpWrite, Path: u.src, Handle: source.Handle})
	}
	return err
}

func (u *unpacking) download(address string) error {
	request, err := webclient.New(u.Task, address)
	if err != nil {
		return err
	}
	request.Path = u.src
	response, err := request.Send(u.Task)
	if err == nil && response.Status != 200 {
		return errors.New("Failure downloading " + address + ", " + response.Message)
	}
	return err
}

// handler tells the kind of archive from its first bytes, under Ansible's name for it.
func (u *unpacking) handler() (string, error) {
	found, _ := u.Do(program.Stat(u.src), program.Query("head", "-c", "6", u.src),
		protocol.Op{Op: protocol.OpWhich, Name: "gtar"}, protocol.Op{Op: protocol.OpWhich, Name: "tar"})
	u.program = cmp.Or(found[2].Path, found[3].Path, "tar")
	switch info := found[0].Info; {
	case found[0].Error != nil:
		return "", found[0].Error
	case !info.Exists():
		return "", errors.New("Source '" + u.src + "' does not exist")
	case !info.Readable:
		return "", errors.New("Source '" + u.src + "' not readable")
	case info.Size == 0:
		return "", errors.New("Invalid archive '" + u.src + "', the file is 0 bytes")
	}
	for magic, name := range map[string]string{
		"PK\x03\x04": "ZipArchive", "PK\x05\x06": "ZipArchive", "\x1f\x8b": "TgzArchive", "BZh": "TarBzipArchive",
		"\xfd7zXZ": "TarXzArchive", "\x28\xb5\x2f\xfd": "TarZstdArchive",
	} {
		if strings.HasPrefix(string(found[1].Stdout), magic) {
			return name, nil
		}
	}
	if ending := path.Ext(u.src); ending == ".zip" || ending == ".jar" || ending == ".war" {
		return "ZipArchive", nil // a zip may start with anything, such as a script
	}
	return "TarArchive", nil
}

func (u *unpacking) unpack() error {
	handler, err := u.handler()
	if err != nil {
		return err
	}
	look := u.surveyTar
	if handler == "ZipArchive" {
		look = u.surveyZip
	} else if u.Check {
		u.skip("remote module (ansible.legacy.unarchive) does not support check mode when using gtar")
		return nil
	}
	s, err := look()
	if err != nil {
		return errors.New(`Failed to find handler for "` + u.src + `". Make sure the required command to extract the file is installed.` + "\n" + err.Error())
	}
	u.Result.Update(value.NewDict("handler", handler, "dest", u.String("dest"), "src", u.src))
	if u.Bool("list_files") {
		u.Set("files", s.members)
	}
	if s.differences != "" {
		if err := u.extract(s); err != nil {
			return err
		}
	}
	err = u.adjust(s.members)
	if err != nil {
		for _, key := range []string{"handler", "dest", "src", "files", "extract_results", "diff"} {
			u.Result.Delete(key)
		}
		u.Set("changed", false)
		for _, member := range s.members {
			if strings.HasSuffix(member, "/") && u.Result.At("path") == u.place(member) {
				u.Set("path", u.place(member)+"/") // as the archive names it
			}
		}
	}
	return err
}

func (u *unpacking) extract(s *survey) error {
	if u.Diff {
		u.Set("diff", value.NewDict("prepared", s.differences))
	}
	if !u.Check {
		result, err := u.One(s.extract)
		if err != nil {
			return err
		}
		u.Set("extract_results", value.NewDict("cmd", s.extract.Argv, "rc", result.RC, "out", string(result.Stdout), "err", string(result.Stderr)))
		if result.RC != 0 {
			return errors.New("failed to unpack " + u.src + " to " + u.dest)
		}
	}
	u.Changed()
	return nil
}

// place is where a member is unpacked: never above dest, whatever its name says.
func (u *unpacking) place(member string) string {
	return fileattr.Join(u.dest, path.Clean("/" + member)[1:])
}

// adjust sets the attributes of the members and of the top folders that hold them.
func (u *unpacking) adjust(members []string) error {
	if !u.spec.Asks() {
		return nil
	}
	var stats []protocol.Op
	seen := map[string]bool{}
	for _, member := range members {
		top, _, _ := strings.Cut(member, "/")
		for _, place := range []string{u.place(cmp.Or(top, member)), u.place(member)} {
			if !seen[place] {
				seen[place], stats = true, append(stats, protocol.Op{Op: protocol.OpStat, Path: place})
			}
		}
	}
	found, err := u.Do(stats...)
	if err != nil {
		return err
	}
	var files []protocol.FileInfo
	var modes []*fileattr.Mode
	for i, result := range found {
		if result.Info.Exists() {
			result.Info.Path = stats[i].Path
			files, modes = append(files, *result.Info), append(modes, u.spec.Mode)
			if result.Info.Type == protocol.TypeLink {
				modes[len(modes)-1] = nil
			}
		}
	}
	changed, err := u.spec.ApplyAll(files, modes)
	if changed {
		u.Changed()
	}
	return err
}
