package web

import (
	"cmp"
	"encoding/base64"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/wasible/wasible/plugins/internal/fileattr"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

const base64LineBytes = 57

// commonTypes serve on a host whose /etc/mime.types does not list an extension.
var commonTypes = map[string]string{
	"css": "text/css", "csv": "text/csv", "htm": "text/html", "html": "text/html", "txt": "text/plain", "xml": "text/xml",
	"js": "application/javascript", "json": "application/json", "pdf": "application/pdf", "sh": "application/x-sh",
	"tar": "application/x-tar", "zip": "application/zip", "py": "text/x-python",
	"gif": "image/gif", "jpeg": "image/jpeg", "jpg": "image/jpeg", "png": "image/png", "svg": "image/svg+xml",
}

var (
	quotable = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\r", "%0D", "\n", "%0A")
	crlf     = strings.NewReplacer("\r\n", "\r\n", "\r", "\r\n", "\n", "\r\n")
)

func encodeMultipart(t *plugin.Task, body value.Value, boundary string) (string, error) {
	fields, isDict := body.(*value.Dict)
	if !isDict {
		return "", errors.New("body must be mapping, cannot be type " + value.TypeName(body))
	}
	names := fields.Keys()
	order := make([]int, len(names))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return strings.Compare(value.Str(names[a]), value.Str(names[b])) })
	var out strings.Builder
	for _, i := range order {
		part, err := encodePart(t, i, value.Str(names[i]), fields.At(names[i]))
		if err != nil {
			return "", errors.New("failed to parse body as form-multipart: " + err.Error())
		}
		out.WriteString("--" + boundary + "\r\n" + part + "\r\n")
	}
	return out.String() + "--" + boundary + "--\r\n", nil
}

// encodePart encodes the field that is at index in the option body.
func encodePart(t *plugin.Task, index int, name string, field value.Value) (string, error) {
	head := `Content-Disposition: form-data; name="` + quotable.Replace(name) + `"`
	if text, isText := field.(string); isText {
		return "Content-Type: text/plain\r\n" + head + "\r\n\r\n" + crlf.Replace(text), nil
	}
	details, isDict := field.(*value.Dict)
	if !isDict {
		return "", errors.New("value must be a string, or mapping, cannot be type " + value.TypeName(field))
	}
	filename, _ := details.At("filename").(string)
	content := details.At("content")
	mime, _ := details.At("mime_type").(string)
	if mime == "" {
		mime = guessType(t, filename)
	}
	head = "Content-Type: " + strings.Join(strings.Fields(mime), " ") + "\r\n" + head
	if filename != "" {
		head += `; filename="` + quotable.Replace(fileattr.Base(filename)) + `"`
	}
	switch {
	case value.Truthy(content):
		return head + "\r\n\r\n" + crlf.Replace(value.Str(content)), nil
	case filename == "":
		return "", errors.New("at least one of filename or content must be provided")
	}
	data, err := readPart(t, index, filename)
	part := []byte("Content-Transfer-Encoding: base64\r\n" + head + "\r\n\r\n")
	for line := range slices.Chunk(data, base64LineBytes) {
		part = append(base64.StdEncoding.AppendEncode(part, line), "\r\n"...)
	}
	return string(part), err
}

func readPart(t *plugin.Task, index int, filename string) ([]byte, error) {
	if t.Bool("remote_src") {
		return t.ReadFile(filename)
	}
	source, err := t.One(protocol.Op{Op: protocol.OpSource, Option: "body", Index: index, Name: "files", Raw: true})
	if err != nil || source.Handle == 0 {
		return nil, cmp.Or(err, errors.New(filename+" is a directory"))
	}
	read, err := t.One(protocol.Op{Op: protocol.OpRead, Handle: source.Handle})
	return read.Data, err
}

// guessType goes by the extension that is left without one for compression.
func guessType(t *plugin.Task, filename string) string {
	const unknown = "application/octet-stream"
	filename = strings.ToLower(filename)
	switch extension := path.Ext(filename); extension {
	case ".tgz", ".tbz2", ".txz":
		filename = ".tar"
	case ".gz", ".bz2", ".xz", ".br":
		filename = strings.TrimSuffix(filename, extension)
	}
	extension := strings.TrimPrefix(path.Ext(filename), ".")
	if extension == "" {
		return unknown
	}
	found := commonTypes[extension]
	table, _ := t.ReadFile("/etc/mime.types") // not every host has one
	for line := range strings.Lines(string(table)) {
		line, _, _ = strings.Cut(line, "#")
		if words := strings.Fields(line); len(words) > 1 && slices.Contains(words[1:], extension) {
			found = words[0]
		}
	}
	return cmp.Or(found, unknown)
}
