package remote

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"regexp"

	"github.com/wasible/wasible/sdk/protocol"
)

// suitsWget reports whether the call is a plain download. wget cannot be told to trust one authority alone.
func (c *call) suitsWget(request *http.Request) bool {
	r := c.HTTP
	return c.Path != "" && request.Method == http.MethodGet && c.size() == 0 && c.From == "" && r.Socket+r.CAFile+r.ClientCert == ""
}

// headLine is a line of the answer's head, which wget prints indented.
var headLine = regexp.MustCompile(`(?m)^  (.*\n)`)

// wget downloads on the target with GNU Wget 1, which unlike BusyBox's verifies
// certificates and takes secrets from a file. Without a whole answer, the request is left to the other ways.
func (t *Target) wget(ctx context.Context, c *call, request *http.Request, proxy *url.URL) (answered bool, err error) {
	version, err := t.one(ctx, Op{Op: protocol.Op{Op: protocol.OpExec, Argv: []string{"wget", "--version"}, Query: true}})
	if err != nil || !bytes.HasPrefix(version.Stdout, []byte("GNU Wget 1.")) {
		return false, err
	}
	temp, err := t.must(ctx, Op{Op: protocol.Op{Op: protocol.OpTemp, Name: "http"}})
	if err != nil {
		return false, err
	}
	config, download := temp.Path+"/wgetrc", temp.Path+"/response"
	if _, err := t.must(ctx, Op{Op: protocol.Op{Op: protocol.OpWrite, Path: config, Data: c.wgetConfig(request, proxy)}}); err != nil {
		return false, err
	}
	ran, err := t.must(ctx, Op{Op: protocol.Op{
		Op: protocol.OpExec, Argv: []string{"wget", "--config=" + config, "-q", "-S", "-i", "-", "-O", download},
		Data: []byte(request.URL.String() + "\n"), Env: map[string]string{"no_proxy": "", "LC_ALL": "C"},
	}})
	if err != nil {
		return false, err
	}
	var heads []byte
	for _, line := range headLine.FindAllSubmatch(ran.Stderr, -1) {
		heads = append(heads, line[1]...)
	}
	head, _ := lastHead(append(heads, '\n'))
	if head == nil || ran.RC != 0 && head.Status/100 != 3 {
		return false, nil
	}
	c.result.HTTP = head
	return true, t.deliver(ctx, c, download)
}

func (c *call) wgetConfig(request *http.Request, proxy *url.URL) []byte {
	config := fmt.Appendf(nil, "max_redirect = 0\ntries = 1\nnetrc = off\nhsts = off\ntimeout = %.0f\n", math.Ceil(c.timeout(noLimit).Seconds()))
	if proxy == nil {
		config = append(config, "use_proxy = off\n"...)
	} else {
		config = fmt.Appendf(config, "%s_proxy = %s\n", request.URL.Scheme, proxy)
	}
	if c.HTTP.Insecure {
		config = append(config, "check_certificate = off\n"...)
	}
	for _, h := range headerList(request.Header) {
		config = fmt.Appendf(config, "header = %s: %s\n", h.Name, h.Value)
	}
	return config
}
