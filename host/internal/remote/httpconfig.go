package remote

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/wasible/wasible/host/internal/ftp"
	"github.com/wasible/wasible/host/internal/httpclient"
	"github.com/wasible/wasible/internal/origin"
	"github.com/wasible/wasible/sdk/protocol"
)

// proxy returns the one that the target's variables choose for a request, or nil.
func (t *Target) proxy(ctx context.Context, r *protocol.HTTPRequest, u *url.URL) (*url.URL, error) {
	env, err := t.variables(ctx)
	if err != nil {
		return nil, err
	}
	getenv := func(name string) string {
		lower, _ := env.At(strings.ToLower(name)).(string)
		upper, _ := env.At(name).(string)
		return cmp.Or(lower, upper)
	}
	address := getenv(strings.ToUpper(u.Scheme) + "_PROXY")
	if address == "" || r.NoProxy || r.Socket != "" || bypasses(getenv("NO_PROXY"), u) {
		return nil, nil
	}
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	proxy, err := url.Parse(address)
	if err != nil {
		return nil, fmt.Errorf("the target's %s_proxy is not a URL", u.Scheme)
	}
	return proxy, nil
}

// httpTransport follows the target's TLS settings.
func (t *Target) httpTransport(ctx context.Context, r *protocol.HTTPRequest, u, proxy *url.URL) (roundTrip, error) {
	transport, first := &http.Transport{Proxy: http.ProxyURL(proxy)}, cmp.Or(proxy, u)
	if u.Scheme == "https" || first.Scheme == "https" {
		config, err := t.tlsConfig(ctx, r)
		if err != nil {
			return nil, err
		}
		transport.TLSClientConfig = httpclient.WithCommonNames(config, u, proxy)
	}
	return overOneSocket(transport, origin.Address(first)), nil
}

// overOneSocket dials before the transport can, which would do it from a goroutine of its own.
func overOneSocket(transport *http.Transport, address string) roundTrip {
	transport.DisableKeepAlives, transport.DisableCompression = true, true
	return func(request *http.Request, dial ftp.Dialer) (*http.Response, error) {
		conn, err := dial(request.Context(), "tcp", address)
		if err != nil {
			return nil, err
		}
		transport.DialContext = func(context.Context, string, string) (net.Conn, error) { return conn, nil }
		return transport.RoundTrip(request)
	}
}

// bypasses reads no_proxy as Python does: names and their suffixes, but no networks.
func bypasses(noProxy string, u *url.URL) bool {
	for entry := range strings.SplitSeq(strings.ToLower(noProxy), ",") {
		entry = strings.TrimLeft(strings.TrimSpace(entry), ".")
		for _, host := range []string{u.Hostname(), u.Host} {
			if entry != "" && strings.HasSuffix("."+strings.ToLower(host), "."+entry) {
				return true
			}
		}
	}
	return noProxy == "*"
}

// trustStores are where the distributions keep their certificate authorities.
const trustStores = `cat "${SSL_CERT_FILE:-/etc/ssl/cert.pem}" ${SSL_CERT_DIR:+"$SSL_CERT_DIR"/*} /etc/ssl/ca-bundle.pem \
	/etc/ssl/certs/*.crt /etc/ssl/certs/*.pem /etc/pki/tls/certs/*.crt /etc/pki/tls/certs/*.pem`

func (t *Target) tlsConfig(ctx context.Context, r *protocol.HTTPRequest) (*tls.Config, error) {
	read := func(path string) ([]byte, error) {
		result, err := t.must(ctx, Op{Op: protocol.Op{Op: protocol.OpRead, Path: path}})
		return result.Data, err
	}
	config := &tls.Config{InsecureSkipVerify: r.Insecure, RootCAs: x509.NewCertPool()}
	if r.ClientCert != "" {
		cert, certErr := read(r.ClientCert)
		key, keyErr := read(cmp.Or(r.ClientKey, r.ClientCert))
		pair, err := tls.X509KeyPair(cert, key)
		if err := cmp.Or(certErr, keyErr, err); err != nil {
			return nil, err
		}
		config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return &pair, nil }
	}
	switch {
	case r.Insecure:
	case r.CAFile != "":
		authorities, err := read(r.CAFile)
		if err == nil && !config.RootCAs.AppendCertsFromPEM(authorities) {
			err = fmt.Errorf("%s holds no PEM certificate", r.CAFile)
		}
		return config, err
	case t.roots != nil:
		config.RootCAs = t.roots
	default:
		stores, err := t.must(ctx, Op{Op: protocol.Op{Op: protocol.OpExec, Argv: []string{"/bin/sh", "-c", trustStores}, Query: true}})
		if err != nil {
			return nil, err
		}
		// A file need not end in a newline.
		config.RootCAs.AppendCertsFromPEM(bytes.ReplaceAll(stores.Stdout, []byte("----------"), []byte("-----\n-----")))
		t.roots = config.RootCAs
	}
	return config, nil
}
