package web

import (
	"cmp"
	"errors"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/wasible/wasible/internal/pycodec"
	"github.com/wasible/wasible/internal/pyjson"
	"github.com/wasible/wasible/plugins/internal/webclient"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

func uri(t *plugin.Task) error {
	defer describe(t)
	if done, err := alreadyDone(t); done || err != nil {
		return err
	}
	request, err := uriRequest(t)
	if errors.Is(err, errNoFormat) {
		t.Set("elapsed", 0)
		return conclude(t, request.Unanswered(err), nil)
	} else if err != nil {
		return err
	}
	var file *download
	if t.Has("dest") {
		if file, err = newDownload(t); err != nil {
			return err
		}
		file.prepare(request, t.Bool("force"))
	} else if t.Bool("force") {
		request.SuggestHeader("Cache-Control", "no-cache")
	}
	start := time.Now()
	response, err := request.Send(t)
	if err != nil {
		return err
	}
	t.Set("elapsed", int(time.Since(start).Seconds()))
	return conclude(t, response, file)
}

// conclude reports a response, and saves it unless file is nil.
func conclude(t *plugin.Task, response *webclient.Response, file *download) error {
	reportResponse(t, response)
	accepted := slices.Contains(t.Strings("status_code"), strconv.Itoa(response.Status))
	// The body of an error is the content if there is a use for that, and otherwise a key of its own.
	if !response.Succeeded() && response.Status > 0 && accepted && !wantsContent(t, response) {
		t.Set("body", string(response.Body))
		response.Body = nil
	}
	if file != nil && response.Status > 0 {
		if err := saveResponse(file, response, accepted); err != nil {
			return err
		}
	}
	if err := reportContent(t, response); err != nil || accepted {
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

// steeringKeys mean something to a play, so a server's header must not pass for one.
var steeringKeys = []string{"elapsed", "changed", "failed", "skipped", "unreachable", "rc", "diff", "results", "warnings", "deprecations", "exception"}

func reportResponse(t *plugin.Task, response *webclient.Response) {
	for _, header := range response.Headers {
		name := strings.ReplaceAll(strings.ToLower(header.Name), "-", "_")
		switch {
		case slices.Contains(steeringKeys, name) || strings.HasPrefix(name, "ansible_"):
		case response.Succeeded():
			t.Set(name, response.Header(header.Name))
		default:
			t.Set(name, header.Value) // of an error's repeated headers, Ansible keeps the last
		}
	}
	given := t.String("url")
	if location := response.Header("Location"); location != "" {
		t.Set("location", webclient.Resolve(given, location))
	}
	t.Result.Update(value.NewDict("url", given, "redirected", false, "status", response.Status, "msg", response.Message))
	if !response.Succeeded() {
		return
	}
	cookies := value.NewDict()
	for _, cookie := range response.Cookies {
		cookies.Set(cookie.Name, cookie.Value)
	}
	t.Result.Update(value.NewDict("url", response.URL, "redirected", response.URL != given,
		"cookies", cookies, "cookies_string", webclient.JoinCookies(response.Cookies)))
}

// responseName is the server's name for a file, or else the last step of the URL, unescaped.
func responseName(response *webclient.Response) string {
	address, _, _ := strings.Cut(response.URL, "?")
	name, _ := url.PathUnescape(webclient.FileName(strings.TrimRight(address, "/"))) // webclient's URLs are well formed
	return cmp.Or(parameter(response.Header("Content-Disposition"), "filename"), name)
}

func saveResponse(file *download, response *webclient.Response, accepted bool) (err error) {
	file.name(responseName(response))
	file.Set("path", file.dest)
	if !response.Succeeded() {
		err = file.WriteFile(file.staged, response.Body) // the host saves only the body of a success
	} else if err = file.decompress(response); err == nil && wantsContent(file.Task, response) {
		response.Body, err = file.ReadFile(file.staged)
	}
	if err != nil {
		return err
	}
	if err := file.examine(""); err != nil || !accepted || response.Status == 304 {
		return err
	}
	file.Changed() // Ansible counts every download, even of the same bytes
	return file.install()
}

func isJSON(response *webclient.Response) bool {
	name := strings.ToLower(response.Header("Content-Type"))
	name = strings.TrimSpace(name[:strings.IndexAny(name+";", ";,")])
	return slices.Contains([]string{"json", "javascript"}, name[strings.LastIndexAny(name, "/+")+1:])
}

func wantsContent(t *plugin.Task, response *webclient.Response) bool {
	return t.Bool("return_content") || isJSON(response)
}

func reportContent(t *plugin.Task, response *webclient.Response) error {
	if !wantsContent(t, response) {
		return nil
	}
	charset, _, _ := strings.Cut(parameter(response.Header("Content-Type"), "charset"), ",")
	text, err := decode(response.Body, cmp.Or(charset, "utf-8"))
	if err != nil {
		return err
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

// decode leaves bytes as they are where the charset claims no more than UTF-8.
func decode(body []byte, charset string) (string, error) {
	if len(body) == 0 || slices.Contains([]string{"utf-8", "utf8", "us-ascii", "ascii"}, strings.ToLower(charset)) {
		return string(body), nil
	}
	codec, err := pycodec.Named(charset)
	if err != nil {
		return "", err
	}
	return codec.NewDecoder().String(string(body))
}
