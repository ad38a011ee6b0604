package lookup

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/wasible/wasible/host/internal/httpclient"
	"github.com/wasible/wasible/internal/netrc"
	"github.com/wasible/wasible/internal/origin"
	"github.com/wasible/wasible/internal/searchpath"
	"github.com/wasible/wasible/sdk/value"
)

// urlSettings are the options that the variable ansible_lookup_url_NAME or the setting LOOKUP_URL_NAME can give too.
var urlSettings = map[string]string{
	"ca_path": "ca_path", "ciphers": "ciphers", "follow_redirects": "follow_redirects", "force": "force",
	"force_basic_auth": "force_basic_auth", "http_agent": "agent", "timeout": "timeout", "unix_socket": "unix_socket",
	"unredirected_headers": "unredir_headers", "use_gssapi": "use_gssapi", "use_netrc": "use_netrc",
}

func fetchURL(c Context, terms []value.Value, given *value.Dict) ([]value.Value, error) {
	o := readOptions("url", given)
	for option, suffix := range urlSettings {
		if o.has(option) {
			continue
		}
		v, found, err := c.Var("ansible_lookup_url_" + suffix)
		if err != nil {
			return nil, err
		}
		if !found {
			v, _, _ = c.Setting("LOOKUP_URL_" + strings.ToUpper(suffix))
		}
		o.given.Set(option, v)
	}
	client, err := newClient(o)
	if err != nil {
		return nil, err
	}
	defer client.CloseIdleConnections()
	return eachText(terms, func(address string) ([]value.Value, error) {
		body, err := download(c.Context(), client, address, o)
		if o.flag("split_lines", true) {
			return value.Strings(splitLines(body)).Items, err
		}
		return []value.Value{body}, err
	})
}

func newClient(o *options) (*http.Client, error) {
	if o.has("ciphers") {
		return nil, errors.New("the url lookup's ciphers option is not supported")
	}
	if o.flag("use_gssapi", false) {
		return nil, errors.New("the url lookup's use_gssapi option is not supported")
	}
	seconds, err := strconv.ParseFloat(o.text("timeout", "10"), 64)
	if err != nil {
		o.invalid("timeout", "float")
	}
	options := httpclient.Options{Timeout: time.Duration(seconds * float64(time.Second)), Insecure: !o.flag("validate_certs", true),
		Socket: o.text("unix_socket", ""), NoProxy: !o.flag("use_proxy", true)}
	if path := o.text("ca_path", ""); path != "" {
		bundle, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		options.Roots = x509.NewCertPool()
		if !options.Roots.AppendCertsFromPEM(bundle) {
			return nil, errors.New(path + " holds no PEM certificate")
		}
	}
	unredirected := o.list("unredirected_headers")
	follow, isBool := value.AsBool(o.given.At("follow_redirects"))
	follow = follow || !isBool && o.text("follow_redirects", "") != "none"
	client := httpclient.New(options)
	client.CheckRedirect = func(next *http.Request, via []*http.Request) error {
		if !follow || httpclient.CheckRedirect(next, via) != nil {
			return http.ErrUseLastResponse
		}
		for _, name := range unredirected {
			next.Header.Del(value.Str(name))
		}
		return nil
	}
	return client, o.err
}

// cookieJars keeps each origin's cookies to itself, where one jar would share them among ports and schemes.
type cookieJars map[string]*cookiejar.Jar

func (j cookieJars) of(u *url.URL) *cookiejar.Jar {
	if j[origin.Of(u)] == nil {
		j[origin.Of(u)], _ = cookiejar.New(nil) // it cannot fail
	}
	return j[origin.Of(u)]
}

func (j cookieJars) SetCookies(u *url.URL, cookies []*http.Cookie) { j.of(u).SetCookies(u, cookies) }
func (j cookieJars) Cookies(u *url.URL) []*http.Cookie             { return j.of(u).Cookies(u) }

func download(ctx context.Context, client *http.Client, address string, o *options) (string, error) {
	request, err := newRequest(ctx, address, o)
	if err != nil {
		return "", err
	}
	shown := request.URL.Redacted()
	if request.URL.Scheme == "file" {
		return readFileURL(request.URL)
	}
	client.Jar = cookieJars{}
	response, err := client.Do(request)
	// Unless forced, a password goes only to a server that asks for one.
	if err == nil && response.StatusCode == http.StatusUnauthorized && o.has("username") &&
		!o.flag("force_basic_auth", false) && origin.Same(response.Request.URL, request.URL) {
		_ = response.Body.Close()
		request.SetBasicAuth(o.text("username", ""), o.text("password", ""))
		response, err = client.Do(request)
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return "", fmt.Errorf("Error validating the server's certificate for %s: %w", shown, errors.Unwrap(err))
	} else if err != nil {
		return "", fmt.Errorf("Failed lookup url for %s : %w", shown, errors.Unwrap(err))
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		return "", fmt.Errorf("Received HTTP error for %s : HTTP Error %s", shown, strings.Replace(response.Status, " ", ": ", 1))
	}
	return readBounded(response.Body)
}

func readFileURL(u *url.URL) (string, error) {
	file, err := os.Open(u.Path)
	if err != nil {
		return "", fmt.Errorf("Failed lookup url for %s : %w", u.Redacted(), err)
	}
	defer file.Close()
	return readBounded(file)
}

func newRequest(ctx context.Context, address string, o *options) (*http.Request, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, strings.TrimSpace(address), nil)
	if bad, ok := errors.AsType[*url.Error](err); ok {
		return nil, fmt.Errorf("the url lookup was given a malformed URL: %w", bad.Err) // which may hold a password
	} else if err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", o.text("http_agent", "ansible-httpget"))
	if o.flag("force", false) {
		request.Header.Set("Cache-Control", "no-cache")
	}
	for name, v := range o.dict("headers").All() {
		request.Header.Set(value.Str(name), value.Str(v))
	}
	request.Host = cmp.Or(request.Header.Get("Host"), request.Host)
	if o.has("username") && o.flag("force_basic_auth", false) {
		request.SetBasicAuth(o.text("username", ""), o.text("password", ""))
	} else if !o.has("username") && request.URL.User == nil && o.flag("use_netrc", true) {
		data, _ := os.ReadFile(cmp.Or(os.Getenv("NETRC"), searchpath.Absolute("~/.netrc"))) // the file is optional
		if login, secret := netrc.Login(string(data), request.URL.Hostname()); login != "" {
			request.SetBasicAuth(login, secret)
		}
	}
	return request, o.err
}
