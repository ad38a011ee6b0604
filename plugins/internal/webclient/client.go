// Package webclient makes HTTP requests from the target for modules, with
// redirects, cookies and authentication as in Ansible, except that no secret leaves its origin.
package webclient

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"io"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/wasible/wasible/internal/origin"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

const (
	maxRedirects   = 10
	defaultTimeout = 10 // seconds
)

// Request is a request and what to do about the server's answers.
type Request struct {
	protocol.Op        // an OpHTTP
	Redirects   string // all, safe, urllib2 or none
	Decompress  bool   // a body that is not saved

	at           *url.URL // where the next hop goes
	home         *url.URL // the origin that the secrets are for
	login        login
	unredirected []string
	cookies      jar
}

// Response is the last answer. Its Status is -1 if there was none.
type Response struct {
	protocol.HTTPResponse
	URL     string
	Body    []byte // unless the request saved it
	Message string // in Ansible's words
	Cookies []Cookie
}

// New returns a GET of address that honours whichever of get_url's and uri's options the task has.
// The task's credentials, secret headers and client certificate are for the origin of its url option,
// if it has one: a list of checksums elsewhere gets none of them.
func New(t *plugin.Task, address string) (*Request, error) {
	at, err := parse(address)
	if err != nil {
		return nil, err
	}
	r := &Request{Redirects: "urllib2", Decompress: isOn(t, "decompress"), at: at, home: at, unredirected: t.Strings("unredirected_headers")}
	r.Op = protocol.Op{Op: protocol.OpHTTP, Timeout: defaultTimeout, HTTP: &protocol.HTTPRequest{
		Method: "GET", Socket: t.String("unix_socket"), Insecure: !isOn(t, "validate_certs"), NoProxy: !isOn(t, "use_proxy"),
		CAFile: t.String("ca_path"), ClientCert: t.String("client_cert"), ClientKey: t.String("client_key"),
	}}
	if t.Has("timeout") {
		r.Timeout = float64(t.Int("timeout")) // 0 is no limit
	}
	r.SetHeader("User-Agent", cmp.Or(t.String("http_agent"), "ansible-httpget"))
	r.SetHeader("Accept-Encoding", "identity")
	headers, _ := t.Options.At("headers").(*value.Dict)
	for name, content := range headers.All() {
		r.SetHeader(value.Str(name), value.Str(content))
	}
	r.login = login{user: t.String("url_username"), password: t.String("url_password"), atOnce: t.Bool("force_basic_auth")}
	if main, err := parse(t.String("url")); err == nil && main.Scheme != "file" && !origin.Same(main, at) {
		r.HTTP, r.login = withoutSecrets(r.HTTP), login{atOnce: r.login.atOnce}
	}
	if at.Scheme == "http" || at.Scheme == "https" {
		r.completeLogin(t)
	}
	return r, nil
}

// isOn reads an option that is true for a module that lacks it.
func isOn(t *plugin.Task, option string) bool { return !t.Has(option) || t.Bool(option) }

func withoutSecrets(request *protocol.HTTPRequest) *protocol.HTTPRequest {
	plain := *request
	plain.ClientCert, plain.ClientKey = "", ""
	plain.Headers = slices.DeleteFunc(slices.Clone(plain.Headers), func(h protocol.Header) bool { return origin.SecretHeader(h.Name) })
	return &plain
}

// Scheme is that of the URL that the request starts at.
func (r *Request) Scheme() string { return r.home.Scheme }

func find(headers []protocol.Header, name string) string {
	var found []string
	for _, header := range headers {
		if strings.EqualFold(header.Name, name) {
			found = append(found, header.Value)
		}
	}
	return strings.Join(found, ", ")
}

func without(headers []protocol.Header, names ...string) []protocol.Header {
	return slices.DeleteFunc(slices.Clone(headers), func(header protocol.Header) bool {
		return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, header.Name) })
	})
}

func with(headers []protocol.Header, name, content string) []protocol.Header {
	return append(without(headers, name), protocol.Header{Name: name, Value: content})
}

// Header returns a header of the request, or "".
func (r *Request) Header(name string) string { return find(r.HTTP.Headers, name) }

// SetHeader replaces a header of the request.
func (r *Request) SetHeader(name, content string) {
	r.HTTP.Headers = with(r.HTTP.Headers, name, content)
}

// SuggestHeader sets a header, unless the task has.
func (r *Request) SuggestHeader(name, content string) {
	if r.Header(name) == "" {
		r.SetHeader(name, content)
	}
}

// Header returns a header of the response, or "".
func (r *Response) Header(name string) string { return find(r.Headers, name) }

// Succeeded reports whether the status is one of 2xx.
func (r *Response) Succeeded() bool { return r.Status/100 == 2 }

// Gzipped reports whether the server has compressed the body for its way.
func (r *Response) Gzipped() bool { return strings.EqualFold(r.Header("Content-Encoding"), "gzip") }

// Send makes the request. A server that cannot be reached is no error.
func (r *Request) Send(t *plugin.Task) (*Response, error) {
	if r.at.Scheme == "file" {
		return r.readFile(t)
	}
	answer := "" // to a challenge, which is good for one hop
	for redirects := 0; ; {
		result, err := t.One(r.hop(answer))
		if code := plugin.Code(err); code == protocol.Refused || code == protocol.Invalid {
			return nil, err
		} else if err != nil {
			return r.Unanswered(err), nil
		}
		response := r.response(result)
		if response.Status == 401 && answer == "" && origin.Same(r.at, r.home) {
			answer = r.login.answer(response.Header("WWW-Authenticate"), r.HTTP.Method, r.at)
			if answer != "" {
				continue
			}
		}
		answer = ""
		if !r.follow(response) {
			return response, r.decompress(response)
		}
		redirects++
		if redirects > maxRedirects {
			response.Message = "HTTP Error " + strconv.Itoa(response.Status) + ": too many redirects, which may be an infinite loop"
			return response, nil
		}
	}
}

// hop is the operation for the URL that the request has got to.
func (r *Request) hop(authorization string) protocol.Op {
	op := r.Op
	op.HTTP = new(*r.HTTP)
	if !origin.Same(r.at, r.home) {
		op.HTTP = withoutSecrets(r.HTTP)
	}
	op.HTTP.URL = r.at.String()
	if authorization != "" {
		op.HTTP.Headers = with(op.HTTP.Headers, "Authorization", authorization)
	}
	if cookies := r.cookies.header(r.at); cookies != "" && find(op.HTTP.Headers, "Cookie") == "" {
		op.HTTP.Headers = with(op.HTTP.Headers, "Cookie", cookies)
	}
	return op
}

// Unanswered is the response to a request that got none.
func (r *Request) Unanswered(cause error) *Response {
	return &Response{HTTPResponse: protocol.HTTPResponse{Status: -1}, URL: r.at.String(), Message: "Request failed: <urlopen error " + cause.Error() + ">"}
}

func (r *Request) response(result protocol.Result) *Response {
	r.cookies.keep(r.at, result.HTTP.Headers)
	response := &Response{HTTPResponse: *result.HTTP, URL: r.at.String(), Body: result.Data, Cookies: r.cookies}
	response.Message = "OK (" + cmp.Or(response.Header("Content-Length"), "unknown") + " bytes)"
	if !response.Succeeded() {
		response.Message = "HTTP Error " + strconv.Itoa(response.Status) + ": " + response.Reason
	}
	return response
}

// readFile answers a file: URL as a server would.
func (r *Request) readFile(t *plugin.Task) (*Response, error) {
	op := protocol.Op{Op: protocol.OpRead, Path: r.at.Path}
	if r.Path != "" {
		op = protocol.Op{Op: protocol.OpWrite, Path: r.Path, From: r.at.Path}
	}
	result, err := t.One(op)
	if plugin.Code(err) == protocol.NotFound {
		err = errors.New("[Errno 2] No such file or directory: " + value.Repr(r.at.Path))
	}
	if err != nil {
		return r.Unanswered(err), nil
	}
	size := strconv.FormatInt(result.Info.Size, 10)
	result.HTTP = &protocol.HTTPResponse{Status: 200, Headers: []protocol.Header{{Name: "Content-Length", Value: size}}}
	return r.response(result), nil
}

func (r *Request) decompress(response *Response) error {
	if !r.Decompress || !response.Gzipped() || len(response.Body) == 0 {
		return nil
	}
	body, err := Gunzip(response.Body)
	if err == nil {
		response.Body = body
	} else if response.Succeeded() {
		return err
	}
	return nil
}

// Gunzip decompresses a response's body.
func Gunzip(packed []byte) (body []byte, err error) {
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	if err == nil {
		body, err = io.ReadAll(reader)
	}
	if err != nil {
		return nil, errors.New("cannot decompress the response: " + err.Error())
	}
	return body, nil
}

// follow turns the request into the one that a redirect asks for, if it may.
func (r *Request) follow(response *Response) bool {
	method, status := r.HTTP.Method, response.Status
	reads := method == "GET" || method == "HEAD"
	keepsBody := status == 307 || status == 308
	allowed := map[string]bool{"all": true, "yes": true, "safe": reads, "urllib2": reads || method == "POST" && !keepsBody}[r.Redirects]
	if !allowed || !keepsBody && (status < 301 || status > 303) || response.Header("Location") == "" {
		return false
	}
	next, err := r.at.Parse(escapeLeftovers(response.Header("Location")))
	if err != nil || !slices.Contains([]string{"http", "https", "ftp"}, next.Scheme) {
		return false
	}
	if !keepsBody {
		r.Data, r.Handle, r.From = nil, 0, ""
		r.HTTP.Headers = without(r.HTTP.Headers, "Content-Length", "Content-Type", "Transfer-Encoding")
		if method == "POST" || status != 301 && method != "HEAD" || r.Redirects == "urllib2" {
			r.HTTP.Method = "GET"
		}
	}
	r.HTTP.Headers, r.at = without(r.HTTP.Headers, r.unredirected...), next
	return true
}

// Get returns a small text from a URL.
func Get(t *plugin.Task, address string) (string, error) {
	body, err := Fetch(t, address, "")
	return string(body), err
}

// Fetch returns what is at a URL or, given a path, saves it there on the target.
func Fetch(t *plugin.Task, address, path string) ([]byte, error) {
	request, err := New(t, address)
	if err != nil {
		return nil, err
	}
	request.Path, request.Decompress = path, true
	response, err := request.Send(t)
	if err != nil {
		return nil, err
	}
	if response.Status != 200 {
		return nil, errors.New(response.Message)
	}
	return response.Body, nil
}
