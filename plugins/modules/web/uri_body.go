package web

import (
	"cmp"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/wasible/wasible/internal/pyjson"
	"github.com/wasible/wasible/plugins/internal/fileattr"
	"github.com/wasible/wasible/plugins/internal/webclient"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

const formType = "application/x-www-form-urlencoded"

func addBody(t *plugin.Task, request *webclient.Request) (err error) {
	body, format := t.Options.At("body"), t.String("body_format")
	text, isText := body.(string)
	contentType := ""
	switch {
	case format == "json":
		if contentType = "application/json"; !isText {
			text, err = pyjson.Dumps(body, pyjson.Options{})
		}
	case format == "form-urlencoded":
		if contentType = formType; !isText {
			text, err = encodeForm(body)
		}
	case format == "form-multipart":
		boundary := rand.Text()
		request.SetHeader("Content-Type", `multipart/form-data; boundary="`+boundary+`"`)
		text, err = encodeMultipart(t, body, boundary)
	case body != nil && !isText:
		err = errors.New("a body that is a " + value.TypeName(body) + " needs a body_format")
	case body != nil || t.Has("src"):
		contentType = formType
	}
	if contentType != "" && request.Header("Content-Type") == "" {
		request.SetHeader("Content-Type", contentType)
	}
	switch {
	case err != nil:
	case t.Has("src") && t.Bool("remote_src"):
		request.From = t.String("src")
	case t.Has("src"):
		var source protocol.Result
		source, err = t.One(protocol.Op{Op: protocol.OpSource, Option: "src", Name: "files", Raw: true})
		request.Handle = source.Handle
	default:
		request.Data = []byte(text)
	}
	return err
}

// encodeForm takes a dict or a list of pairs. A list as a value repeats its key.
func encodeForm(body value.Value) (string, error) {
	pairs, _ := value.AsSlice(body)
	if dict, isDict := body.(*value.Dict); isDict {
		for key, v := range dict.All() {
			pairs = append(pairs, value.Tuple{key, v})
		}
	}
	var fields []string
	for _, item := range pairs {
		pair, _ := value.AsSlice(item)
		if len(pair) != 2 {
			return "", errors.New("failed to parse body as form_urlencoded: " + value.Repr(item) + " is not a key and a value")
		}
		values, isList := value.AsSlice(pair[1])
		if !isList {
			values = pair[1:]
		}
		for _, v := range values {
			if v != nil {
				fields = append(fields, url.QueryEscape(value.Str(pair[0]))+"="+url.QueryEscape(value.Str(v)))
			}
		}
	}
	return strings.Join(fields, "&"), nil
}

func encodeMultipart(t *plugin.Task, body value.Value, boundary string) (string, error) {
	fields, isDict := body.(*value.Dict)
	if !isDict {
		return "", errors.New("body must be mapping, cannot be type " + value.TypeName(body))
	}
	names := slices.Clone(fields.Keys())
	slices.SortFunc(names, func(a, b value.Value) int { return strings.Compare(value.Str(a), value.Str(b)) })
	var out strings.Builder
	for _, name := range names {
		part, err := encodePart(t, value.Str(name), fields.At(name))
		if err != nil {
			return "", errors.New("failed to parse body as form-multipart: " + err.Error())
		}
		out.WriteString("--" + boundary + "\r\n" + part + "\r\n")
	}
	return out.String() + "--" + boundary + "--\r\n", nil
}

func encodePart(t *plugin.Task, name string, field value.Value) (string, error) {
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\r", "%0D", "\n", "%0A").Replace
	head := `Content-Disposition: form-data; name="` + quote(name) + `"`
	if text, isText := field.(string); isText {
		return "Content-Type: text/plain\r\n" + head + "\r\n\r\n" + text, nil
	}
	details, isDict := field.(*value.Dict)
	if !isDict {
		return "", errors.New("value must be a string, or mapping, cannot be type " + value.TypeName(field))
	}
	filename, _ := details.At("filename").(string)
	content, _ := details.At("content").(string)
	mime, _ := details.At("mime_type").(string)
	head = "Content-Type: " + quote(cmp.Or(mime, "application/octet-stream")) + "\r\n" + head
	if filename != "" {
		head += `; filename="` + quote(fileattr.Base(filename)) + `"`
	}
	switch {
	case content != "":
		return head + "\r\n\r\n" + content, nil
	case filename == "":
		return "", errors.New("at least one of filename or content must be provided")
	case !t.Bool("remote_src"):
		return "", errors.New("a filename in the project is not supported; give content, or set remote_src")
	}
	data, err := t.ReadFile(filename)
	return "Content-Transfer-Encoding: base64\r\n" + head + "\r\n\r\n" + base64.StdEncoding.EncodeToString(data), err
}
