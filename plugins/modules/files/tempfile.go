package files

import (
	"cmp"
	"errors"
	"math/rand/v2"
	"strings"

	"github.com/wasible/wasible/plugins/internal/fileattr"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

func tempfile(t *plugin.Task) error {
	dir := t.String("path")
	if dir == "" {
		env, err := t.One(protocol.Op{Op: protocol.OpEnv, Name: "TMPDIR"})
		if err != nil {
			return err
		}
		variables, _ := env.Value.(*value.Dict)
		dir, _ = variables.At("TMPDIR").(string)
	}
	path := fileattr.Join(cmp.Or(dir, "/tmp"), t.String("prefix")+randomName()+t.String("suffix"))
	if t.String("state") == "file" || !t.Has("path") { // Python leaves a given folder as it is only for a directory
		if !strings.HasPrefix(path, "/") {
			me, err := t.One(protocol.Op{Op: protocol.OpIdentity})
			if err != nil {
				return err
			}
			path = fileattr.Join(me.Identity.Dir, path)
		}
		path = tidy(path)
	}
	create := protocol.Op{Op: protocol.OpWrite, Path: path, IfDigest: protocol.Absent, Mode: new(0o600)}
	if t.String("state") == "directory" {
		create = protocol.Op{Op: protocol.OpMkdir, Path: path, Mode: new(0o700)}
	}
	made, err := t.One(create)
	if plugin.Code(err) == protocol.NotFound {
		return errors.New("[Errno 2] No such file or directory: '" + path + "'")
	}
	if err != nil {
		return err
	}
	t.Changed()
	t.Set("path", path)
	fileattr.Describe(t, made.Info)
	return nil
}

func randomName() string {
	const letters = "abcdefghijklmnopqrstuvwxyz0123456789_"
	name := make([]byte, 8)
	for i := range name {
		name[i] = letters[rand.IntN(len(letters))]
	}
	return string(name)
}
