// Package webclient makes HTTP requests from the target for modules, with
// redirects, cookies and authentication as in Ansible.
package webclient

import (
	"cmp"
	"errors"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

const maxRedirects = 10

// Request is a request and what to do about the server's answers.
type Request struct {
	protocol.Op        // an OpHTTP
	Redirects   string // all, safe, urllib2 or none

	user, password string
	basicAtOnce    bool
	unredirected   []string
	cookies        []cookie
}

// Response is the last answer. Its Status is -1 if there was none.
type Response struct {
	protocol.HTTPResponse
	URL     string
	Body    []byte // unless the request saved it
	Message string // in Ansible's words
	Cookies *value.Dict
}

// New returns a GET of address that honours whichever of the options in
// webclient.yml the task has.
func New(t *plugin.Task, address string) (*Request, error) {
	r := &Request{Redirects: "urllib2", user: t.String("url_username"), password: t.String("url_password"),
		basicAtOnce: t.Bool("force_basic_auth"), unredirected: t.Strings("unredirected_headers")}
	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme == "" {
		return nil, errors.New("unknown url type: " + value.Repr(address))
	}
	if parsed.User != nil {
		if r.user == "" {
			r.user = parsed.User.Username()
			r.password, _ = parsed.User.Password()
		}
		parsed.User = nil
		address = parsed.String()
	}
	r.Op = protocol.Op{Op: protocol.OpHTTP, Timeout: float64(cmp.Or(t.Int("timeout"), 10)), HTTP: &protocol.HTTPRequest{
		URL: address, Method: "GET", Socket: t.String("unix_socket"), Insecure: !t.Bool("validate_certs"),
		CAFile: t.String("ca_path"), ClientCert: t.String("client_cert"), ClientKey: t.String("client_key"),
		NoProxy: t.Has("use_proxy") && !t.Bool("use_proxy"),
	}}
	r.SetHeader("User-Agent", cmp.Or(t.String("http_agent"), "ansible-httpget"))
	if t.Bool("force") {
		r.SetHeader("Cache-Control", "no-cache")
	}
	if r.user == "" && t.Bool("use_netrc") {
		r.user, r.password = netrcLogin(t, parsed.Hostname())
		r.basicAtOnce = true
	}
	if r.user != "" && r.basicAtOnce {
		r.SetHeader("Authorization", basic(r.user, r.password))
	}
	headers, _ := t.Options.At("headers").(*value.Dict)
	for name, content := range headers.All() {
		r.SetHeader(value.Str(name), value.Str(content))
	}
	return r, nil
}

func find(headers []protocol.Header, name string) string {
	var found []string
	for _, header := range headers {
		if strings.EqualFold(header.Name, name) {
			found = append(found, header.Value)
		}
	}
	return strings.Join(found, ", ")
}

// Header returns a header of the request, or "".
func (r *Request) Header(name string) string { return find(r.HTTP.Headers, name) }

// Header returns a header of the response, or "".
func (r *Response) Header(name string) string { return find(r.Headers, name) }

// SetHeader replaces a header of the request.
func (r *Request) SetHeader(name, content string) {
	r.dropHeaders(name)
	r.HTTP.Headers = append(r.HTTP.Headers, protocol.Header{Name: name, Value: content})
}

func (r *Request) dropHeaders(names ...string) {
	r.HTTP.Headers = slices.DeleteFunc(r.HTTP.Headers, func(header protocol.Header) bool {
		return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, header.Name) })
	})
}

// Send makes the request. A server that cannot be reached is no error.
func (r *Request) Send(t *plugin.Task) (*Response, error) {
	home, answered := origin(r.HTTP.URL), false
	for redirects := 0; ; {
		result, err := t.One(r.withCookies())
		if code := plugin.Code(err); code == protocol.Refused || code == protocol.Invalid {
			return nil, err
		}
		response := r.response(result)
		if err != nil {
			return response, nil
		}
		if response.Status == 401 && !answered && r.user != "" && origin(r.HTTP.URL) == home && r.answer(response.Header("WWW-Authenticate")) {
			answered = true
			continue
		}
		if redirects++; redirects > maxRedirects || !r.follow(response) {
			return response, nil
		}
		if answered {
			r.dropHeaders("Authorization") // an answer is good for one address
			answered = false
		}
	}
}

func origin(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return parsed.Hostname()
}

func (r *Request) response(result protocol.Result) *Response {
	response := &Response{URL: r.HTTP.URL, Body: result.Data, Cookies: value.NewDict()}
	if result.Error != nil {
		response.Status, response.Message = -1, "Request failed: <urlopen error "+result.Error.Message+">"
		return response
	}
	response.HTTPResponse = *result.HTTP
	r.keepCookies(response.Headers)
	for _, c := range r.cookies {
		response.Cookies.Set(c.name, c.value)
	}
	response.Message = "OK (" + cmp.Or(response.Header("Content-Length"), "unknown") + " bytes)"
	if response.Status >= 300 {
		response.Message = "HTTP Error " + strconv.Itoa(response.Status) + ": " + response.Reason
	}
	return response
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
	next, err := url.Parse(Resolve(r.HTTP.URL, response.Header("Location")))
	if err != nil || next.Scheme != "http" && next.Scheme != "https" {
		return false
	}
	if !keepsBody {
		r.Data, r.Handle, r.From = nil, 0, ""
		r.dropHeaders("Content-Length", "Content-Type", "Transfer-Encoding")
		if method == "POST" || status != 301 && method != "HEAD" {
			r.HTTP.Method = "GET"
		}
	}
	r.dropHeaders(r.unredirected...)
	r.HTTP.URL = next.String()
	return true
}

// Resolve makes a reference absolute.
func Resolve(base, reference string) string {
	from, err := url.Parse(base)
	if err != nil {
		return reference
	}
	to, err := from.Parse(reference)
	if err != nil {
		return reference
	}
	return to.String()
}

// FileName is the last part of a URL's path.
func FileName(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	path := parsed.EscapedPath()
	return path[strings.LastIndexByte(path, '/')+1:]
}

// LocalFile returns the path that a file: URL names, or "".
func LocalFile(address string) string {
	if parsed, err := url.Parse(address); err == nil && parsed.Scheme == "file" {
		return parsed.Path
	}
	return ""
}

// Get returns a small text from a URL.
func Get(t *plugin.Task, address string) (string, error) {
	if path := LocalFile(address); path != "" {
		data, err := t.ReadFile(path)
		return string(data), err
	}
	request, err := New(t, address)
	if err != nil {
		return "", err
	}
	response, err := request.Send(t)
	if err != nil {
		return "", err
	}
	if response.Status != 200 {
		return "", errors.New(response.Message)
	}
	return string(response.Body), nil
}
