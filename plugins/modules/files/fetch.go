package files

import (
	"errors"
	"path"
	"strings"

	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

func fetch(t *plugin.Task) error {
	src, dest := t.String("src"), t.String("dest")
	if src == "" || dest == "" {
		return errors.New("src and dest are required")
	}
	for option, noun := range map[string]string{"src": "source", "dest": "dest"} {
		if _, isText := t.Options.At(option).(string); !isText {
			return errors.New("Invalid type supplied for " + noun + " option, it must be a string")
		}
	}
	if t.Check {
		t.Result.Update(value.NewDict("skipped", true, "msg", "check mode not (yet) supported for this module"))
		return nil
	}
	remote, err := t.One(checksumOp(src))
	t.Set("file", src)
	if cause := whyNotFetched(src, remote); cause != "" {
		if t.Bool("fail_on_missing") {
			return errors.New(cause)
		}
		t.Set("msg", cause+", not transferring, ignored")
		return nil
	}
	if err != nil {
		return err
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
	t.Result.Update(value.NewDict("changed", saved.Changed, "dest", saved.Path, "checksum", saved.Info.Checksum))
	if saved.Changed {
		t.Set("remote_checksum", remote.Info.Checksum)
		t.Set("remote_md5sum", nil)
	}
	if t.Bool("validate_checksum") && saved.Info.Checksum != remote.Info.Checksum {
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

func whyNotFetched(src string, remote protocol.Result) string {
	switch {
	case remote.Error != nil && remote.Error.Code != protocol.Permission:
		return ""
	case remote.Error != nil, remote.Info.Exists() && !remote.Info.Readable:
		return "file is not readable: " + src + ": Permission denied"
	case !remote.Info.Exists():
		return "the remote file does not exist"
	case remote.Info.Type == protocol.TypeDir:
		return "source is a directory and must be a file: " + src
	}
	return ""
}
