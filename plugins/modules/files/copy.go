package files

import (
	"errors"
	"strings"

	"github.com/wasible/wasible/internal/pyjson"
	"github.com/wasible/wasible/plugins/internal/fileattr"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

func copyModule(t *plugin.Task) error {
	src, dest := t.String("src"), t.String("dest")
	switch {
	case src == "" && !t.Has("content"):
		return errors.New("src (or content) is required")
	case dest == "":
		return errors.New("dest is required")
	case src != "" && t.Has("content"):
		return errors.New("src and content are mutually exclusive")
	case t.Has("content") && strings.HasSuffix(dest, "/"):
		return errContentToFolder
	}
	spec := fileattr.Deferred(t)
	switch {
	case t.Has("content"):
		return copyContent(t, spec)
	case t.Bool("remote_src"):
		return copyOnTarget(t, spec)
	}
	source, err := t.One(protocol.Op{
		Op: protocol.OpSource, Option: "src", Name: "files", Raw: !t.Bool("decrypt"),
		Follow: t.Bool("local_follow") || !t.Has("local_follow"),
	})
	if err != nil {
		return err
	}
	if source.Info.Type == protocol.TypeDir {
		return copyProjectTree(t, spec, source)
	}
	return newDelivery(t, spec, fromHandle(src, source)).send()
}

func copyContent(t *plugin.Task, spec *fileattr.Spec) error {
	text := t.String("content")
	switch given := t.Options.At("content").(type) {
	case value.Bytes:
		text = string(given)
	case *value.Dict, *value.List:
		var err error
		if text, err = pyjson.Dumps(given, pyjson.Options{}); err != nil {
			return err
		}
	}
	return newDelivery(t, spec, fromBytes([]byte(text))).send()
}

func copyOnTarget(t *plugin.Task, spec *fileattr.Spec) error {
	src := t.String("src")
	d := newDelivery(t, spec, content{name: fileattr.Base(src), origin: src, carry: protocol.Op{From: src, Carry: protocol.CarryAttributes}})
	results := spec.Inspect(d.dest, append([]protocol.Op{checksumOp(src), md5Op(src)}, d.queries()...)...)
	source := results[0].Info
	switch {
	case results[0].Error != nil && results[0].Error.Code == protocol.Refused:
		return results[0].Error
	case !source.Exists():
		return errors.New("Source " + src + " not found")
	case !source.Readable:
		return errors.New("Source " + src + " not readable")
	case source.Type != protocol.TypeFile && source.Type != protocol.TypeDir:
		return errors.New("Cannot copy invalid source '" + src + "': not a file")
	}
	if source.Type == protocol.TypeDir {
		return copyTargetTree(t, spec, source)
	}
	d.checksum, d.md5, d.size, d.mode, d.mtime = source.Checksum, md5Of(results[1]), source.Size, source.Mode, source.Mtime
	if err := d.locate(results[2:]); err != nil {
		return err
	}
	return d.put()
}

func template(t *plugin.Task) error {
	if t.Has("state") {
		return errors.New("'state' cannot be specified on a template")
	}
	if t.String("src") == "" || t.String("dest") == "" {
		return errors.New("src and dest are required")
	}
	switch strings.NewReplacer(`\n`, "\n", `\r`, "\r").Replace(t.String("newline_sequence")) {
	case "\n", "\r", "\r\n":
	default:
		return errors.New("newline_sequence needs to be one of: \n, \r or \r\n")
	}
	spec := fileattr.Deferred(t)
	rendered, err := t.One(protocol.Op{Op: protocol.OpRender, Option: "src"})
	if err != nil {
		return err
	}
	return newDelivery(t, spec, fromHandle(t.String("src"), rendered)).send()
}
