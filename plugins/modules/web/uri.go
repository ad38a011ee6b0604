package web

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/wasible/wasible/internal/pyjson"
	"github.com/wasible/wasible/plugins/internal/fileattr"
	"github.com/wasible/wasible/plugins/internal/webclient"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

func uri(t *plugin.Task) error {
	if done, err := alreadyDone(t); done || err != nil {
		return err
	}
	request, err := uriRequest(t)
	if err != nil {
		return err
	}
	var file *download
	if t.Has("dest") {
		if file, err = newDownload(t); err != nil {
			return err
		}
		file.prepare(request, !t.Bool("force"))
	}
	start, address := time.Now(), request.HTTP.URL
	response, err := send(t, request)
	if err != nil {
		return err
	}
	reportResponse(t, response)
	t.Set("redirected", response.URL != address)
	t.Set("elapsed", int(time.Since(start).Seconds()))
	accepted := slices.Contains(t.Strings("status_code"), strconv.Itoa(response.Status))
	if file != nil {
		if err := saveResponse(t, file, response, accepted); err != nil {
			return err
		}
	}
	if err := reportBody(t, response); err != nil || accepted {
		return err
	}
	return errors.New("Status code was " + strconv.Itoa(response.Status) + " and not " + value.Repr(t.Options.At("status_code")) + ": " + response.Message)
}

// alreadyDone applies creates and removes.
func alreadyDone(t *plugin.Task) (bool, error) {
	for _, guard := range []struct {
		option, words string
		exists        bool
	}{{"creates", "exists", true}, {"removes", "does not exist", false}} {
		if !t.Has(guard.option) {
			continue
		}
		found, err := t.One(protocol.Op{Op: protocol.OpStat, Path: t.String(guard.option), Follow: true})
		if err != nil {
			return false, err
		}
		if found.Info.Exists() == guard.exists {
			t.Set("stdout", "skipped, since '"+t.String(guard.option)+"' "+guard.words)
			return true, nil
		}
	}
	return false, nil
}

func uriRequest(t *plugin.Task) (*webclient.Request, error) {
	request, err := webclient.New(t, t.String("url"))
	if err != nil {
		return nil, err
	}
	request.HTTP.Method, request.Redirects = strings.ToUpper(t.String("method")), t.String("follow_redirects")
	if method := request.HTTP.Method; method == "" || strings.Trim(method, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") != "" {
		return nil, errors.New("Parameter 'method' needs to be a single word in uppercase, like GET or POST.")
	}
	return request, addBody(t, request)
}

func reportResponse(t *plugin.Task, response *webclient.Response) {
	for _, header := range response.Headers {
		// A server's header must not pass for one of the keys that steer a play.
		name := strings.ReplaceAll(strings.ToLower(header.Name), "-", "_")
		if !slices.Contains([]string{"changed", "failed", "skipped", "unreachable", "rc", "diff", "results", "warnings"}, name) {
			t.Set(name, response.Header(header.Name))
		}
	}
	if location := response.Header("Location"); location != "" {
		t.Set("location", webclient.Resolve(t.String("url"), location))
	}
	t.Result.Update(value.NewDict("url", response.URL, "status", response.Status, "msg", response.Message))
	if response.Status > 0 && response.Status < 300 {
		var pairs []string
		for name, content := range response.Cookies.All() {
			pairs = append(pairs, value.Str(name)+"="+value.Str(content))
		}
		t.Set("cookies", response.Cookies)
		t.Set("cookies_string", strings.Join(pairs, "; "))
	}
}

func saveResponse(t *plugin.Task, file *download, response *webclient.Response, accepted bool) (err error) {
	if response.Status > 0 && (t.Bool("return_content") || isJSON(response)) {
		if response.Body, err = t.ReadFile(file.staged); err != nil && plugin.Code(err) != protocol.NotFound {
			return err
		}
	}
	if accepted && response.Status != 304 {
		if err := file.examine(response, ""); err != nil {
			return err
		}
		if err := file.install(); err != nil {
			return err
		}
		t.Changed() // Ansible counts every download, even of the same bytes
	}
	t.Set("path", file.dest)
	fileattr.Describe(t, file.info)
	return nil
}

func mediaType(response *webclient.Response) (name, charset string) {
	name, parameters, _ := strings.Cut(strings.ToLower(response.Header("Content-Type")), ";")
	_, charset, _ = strings.Cut(parameters, "charset=")
	charset, _, _ = strings.Cut(charset, ";")
	return strings.TrimSpace(name), cmp.Or(strings.Trim(charset, `" `), "utf-8")
}

func isJSON(response *webclient.Response) bool {
	name, _ := mediaType(response)
	return slices.Contains([]string{"json", "javascript"}, name[strings.LastIndexAny(name, "/+")+1:])
}

func reportBody(t *plugin.Task, response *webclient.Response) error {
	body := response.Body
	if response.Header("Content-Encoding") == "gzip" && t.Bool("decompress") && bytes.HasPrefix(body, []byte("\x1f\x8b")) {
		reader, err := gzip.NewReader(bytes.NewReader(body))
		if err != nil {
			return err
		}
		if body, err = io.ReadAll(reader); err != nil {
			return err
		}
	}
	text := string(body)
	if _, charset := mediaType(response); charset == "iso-8859-1" || charset == "latin1" {
		runes := make([]rune, len(body))
		for i, b := range body {
			runes[i] = rune(b)
		}
		text = string(runes)
	}
	if isJSON(response) {
		if parsed, err := pyjson.Loads(text); err == nil {
			t.Set("json", parsed)
		}
	}
	if t.Bool("return_content") {
		t.Set("content", text)
	}
	return nil
}
