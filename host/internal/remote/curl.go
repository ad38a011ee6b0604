package remote

import (
	"context"
	"errors"
	"math"
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/wasible/wasible/sdk/protocol"
)

func (t *Target) hasCurl(ctx context.Context) bool {
	result, _ := t.one(ctx, Op{Op: protocol.Op{Op: protocol.OpWhich, Name: "curl"}})
	return result.Path != ""
}

// curl makes the exchange on the target. Its settings go in on stdin, since
// URLs and headers hold secrets.
func (t *Target) curl(ctx context.Context, c *call, request *http.Request, proxy *url.URL) error {
	temp, err := t.must(ctx, Op{Op: protocol.Op{Op: protocol.OpTemp, Name: "http"}})
	if err != nil {
		return err
	}
	upload, download := c.From, temp.Path+"/response"
	if c.size() > 0 {
		upload = temp.Path + "/request"
		if _, err := t.must(ctx, Op{Op: protocol.Op{Op: protocol.OpWrite, Path: upload, Data: c.Data}, Body: c.Body, Size: c.Size}); err != nil {
			return err
		}
	}
	// curl makes no file for an answer without a body.
	if _, err := t.must(ctx, Op{Op: protocol.Op{Op: protocol.OpWrite, Path: download}}); err != nil {
		return err
	}
	ran, err := t.must(ctx, Op{Op: protocol.Op{
		Op: protocol.OpExec, Argv: []string{"curl", "-q", "-K", "-"}, Data: c.curlConfig(request, proxy, upload, download),
	}})
	const timedOut, cannotConnect = 28, 7
	switch {
	case err != nil:
		return err
	case ran.RC == timedOut:
		return context.DeadlineExceeded
	case ran.RC == cannotConnect:
		return errors.New("[Errno 111] Connection refused")
	case ran.RC != 0:
		message, _, _ := strings.Cut(string(ran.Stderr), "\n")
		return errors.New(lastWords(message))
	}
	if c.result.HTTP, err = lastHead(ran.Stdout); err != nil || c.HTTP.Method == http.MethodHead {
		return err
	}
	return t.deliver(ctx, c, download)
}

// deliver hands over the body that a program on the target has put in a file.
func (t *Target) deliver(ctx context.Context, c *call, download string) error {
	if c.Path != "" && c.result.HTTP.Status/100 == 2 {
		return t.saveBody(ctx, c, Op{Op: protocol.Op{From: download}})
	}
	body, err := t.must(ctx, Op{Op: protocol.Op{Op: protocol.OpRead, Path: download}})
	c.result.Data = body.Data
	return err
}

var curlEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`)

func (c *call) curlConfig(request *http.Request, proxy *url.URL, upload, download string) []byte {
	r := c.HTTP
	config := "silent\nshow-error\ngloboff\npath-as-is\nhttp1.1\n"
	set := func(option, text string) {
		if text != "" {
			config += option + ` = "` + curlEscapes.Replace(text) + "\"\n"
		}
	}
	seconds := number(int64(math.Ceil(c.timeout(noLimit).Seconds())))
	for _, setting := range [][2]string{
		{"url", request.URL.String()}, {"request", r.Method}, {"dump-header", "-"}, {"output", download},
		{"connect-timeout", seconds}, {"speed-time", seconds}, {"speed-limit", "1"},
		{"unix-socket", r.Socket}, {"cacert", r.CAFile}, {"cert", strings.ReplaceAll(r.ClientCert, ":", `\:`)}, {"key", r.ClientKey},
	} {
		set(setting[0], setting[1])
	}
	if r.CAFile != "" {
		set("capath", path.Dir(download)) // it holds no authorities, where the default folder would add the system's
	}
	for _, h := range headerList(request.Header) {
		if h.Value == "" {
			set("header", h.Name+";") // with a colon, curl would drop it
		} else {
			set("header", h.Name+": "+h.Value)
		}
	}
	if upload != "" {
		set("data-binary", "@"+shellPath(upload))
		if request.Header["Content-Type"] == nil {
			set("header", "Content-Type:")
		}
	}
	// curl reads the variables in its own way.
	if proxy == nil {
		set("noproxy", "*")
	} else {
		set("proxy", proxy.String())
		set("noproxy", ",")
	}
	if r.Method == http.MethodHead {
		config += "head\n"
	}
	if r.Insecure {
		config += "insecure\n"
	}
	return []byte(config)
}
