package web

import (
	"crypto/rand"
	"errors"
	"net/url"
	"strings"

	"github.com/wasible/wasible/internal/pyjson"
	"github.com/wasible/wasible/plugins/internal/webclient"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

const formType = "application/x-www-form-urlencoded"

var errNoFormat = errors.New("a body that is not text needs a body_format")

func addBody(t *plugin.Task, request *webclient.Request) (err error) {
	body, format := t.Options.At("body"), t.String("body_format")
	text, isText := body.(string)
	contentType := ""
	switch {
	case format == "json":
		contentType = "application/json"
		if !isText {
			text, err = pyjson.Dumps(body, pyjson.Options{})
		}
	case format == "form-urlencoded":
		contentType = formType
		if !isText {
			text, err = encodeForm(body)
		}
	case format == "form-multipart":
		boundary := rand.Text()
		request.SetHeader("Content-Type", `multipart/form-data; boundary="`+boundary+`"`)
		text, err = encodeMultipart(t, body, boundary)
	case value.Truthy(body) && !isText:
		err = errNoFormat
	case body != nil || t.Has("src"):
		contentType = formType
	}
	if contentType != "" {
		request.SuggestHeader("Content-Type", contentType)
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

// encodeForm takes a dict or a list of pairs. A list as a value repeats its key, and so do the keys of a dict.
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
		if dict, isDict := pair[1].(*value.Dict); isDict {
			values = dict.Keys()
		} else if !isList {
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
