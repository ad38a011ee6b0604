package files

import (
	"encoding/base64"
	"errors"

	"github.com/wasible/wasible/plugins/internal/fileattr"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
)

func slurp(t *plugin.Task) error {
	path := t.String("src")
	data, err := t.ReadFile(path)
	if err != nil {
		return unreadable(t, path, err)
	}
	t.Set("content", base64.StdEncoding.EncodeToString(data))
	t.Set("source", path)
	t.Set("encoding", "base64")
	return nil
}

func unreadable(t *plugin.Task, path string, cause error) error {
	switch plugin.Code(cause) {
	case protocol.NotFound:
		if parent, _ := t.One(statOp(fileattr.Dir(path))); is(parent.Info, protocol.TypeFile) {
			return errors.New("unable to slurp file: [Errno 20] Not a directory: '" + path + "'")
		}
		return errors.New("file not found: " + path)
	case protocol.Permission:
		return errors.New("file is not readable: " + path)
	}
	if result, _ := t.One(statOp(path)); is(result.Info, protocol.TypeDir) {
		return errors.New("source is a directory and must be a file: " + path)
	}
	return errors.New("unable to slurp file: " + cause.Error())
}
