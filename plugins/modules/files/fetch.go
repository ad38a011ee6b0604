package files

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/wasible/wasible/plugins/internal/fileattr"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

func fetch(t *plugin.Task) error {
	src, dest := t.String("src"), t.String("dest")
	if src == "" || dest == "" {
		return errors.New("src and dest are required")
	}
	for _, option := range [][2]string{{"dest", "dest"}, {"src", "source"}} {
		if _, isText := t.Options.At(option[0]).(string); !isText {
			return errors.New("Invalid type supplied for " + option[1] + " option, it must be a string")
		}
	}
	if t.Check {
		t.Result.Update(value.NewDict("skipped", true, "msg", "check mode not (yet) supported for this module"))
		return nil
	}
	warnOfIgnored(t)
	found, _ := t.Do(checksumOp(src), md5Op(src), statOp(fileattr.Dir(src)))
	remote := found[0]
	if remote.Error != nil && remote.Error.Code != protocol.Permission {
		return remote.Error
	}
	if cause, ignored := whyNotFetched(src, remote, found[2].Info); cause != "" {
		if t.Bool("fail_on_missing") {
			return errors.New(cause)
		}
		t.Result.Update(ignored)
		return nil
	}
	name := localName(t.Hostname, src, dest, t.Bool("flat"))
	saved, err := t.One(protocol.Op{Op: protocol.OpSave, Option: "dest", Path: src, From: name, IfDigest: remote.Info.Checksum})
	switch {
	case is(saved.Info, protocol.TypeDir) && name == "":
		return errors.New("dest is an existing directory, use a trailing slash if you want to fetch src into that directory")
	case is(saved.Info, protocol.TypeDir):
		return errors.New("calculated dest '" + saved.Path + "' is an existing directory, use another path that does not point to an existing directory")
	case err != nil:
		return err
	}
	t.Result.Update(value.NewDict("changed", saved.Changed, "dest", saved.Path, "checksum", saved.Info.Checksum, "md5sum", md5Of(found[1])))
	if !saved.Changed {
		t.Set("file", src)
	} else {
		t.Set("remote_checksum", remote.Info.Checksum)
		t.Set("remote_md5sum", nil)
	}
	if t.Bool("validate_checksum") && saved.Info.Checksum != remote.Info.Checksum {
		t.Set("file", src)
		return errors.New("checksum mismatch")
	}
	return nil
}

// localName is where below dest the file goes, or "" for dest itself. Cleaning
// src as an absolute path leaves no ".." to climb out with.
func localName(host, src, dest string, flat bool) string {
	src = path.Clean("/" + src)
	switch {
	case !flat:
		return path.Clean("/" + host)[1:] + src
	case strings.HasSuffix(dest, "/"):
		return path.Base(src)
	}
	return ""
}

// warnOfIgnored names the options that Ansible's fetch passes over in silence.
func warnOfIgnored(t *plugin.Task) {
	for key := range t.Options.All() {
		if name := value.Str(key); !slices.Contains([]string{"src", "dest", "flat", "fail_on_missing", "validate_checksum"}, name) {
			t.Warn("fetch has no option '" + name + "', so that has no effect")
		}
	}
}

// whyNotFetched gives the cause of a failure, and the result for a task that overlooks it.
func whyNotFetched(src string, remote protocol.Result, folder *protocol.FileInfo) (cause string, ignored *value.Dict) {
	switch err := statFailure(src, remote, folder); {
	case err != nil:
		return err.Error(), value.NewDict("file", src, "msg", err.Error()+", ignored")
	case !remote.Info.Exists():
		cause = "the remote file does not exist, not transferring, ignored"
		return cause, value.NewDict("file", src, "msg", cause)
	case remote.Info.Type == protocol.TypeDir:
		cause = "remote file is a directory, fetch cannot work on directories"
		return cause, value.NewDict("msg", cause+", not transferring, ignored")
	case !remote.Info.Readable:
		return "file is not readable: " + src, value.NewDict("file", src)
	}
	return "", nil
}
