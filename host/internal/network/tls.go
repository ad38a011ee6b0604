package network

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/wasible/wasible/sdk/protocol"
)

var (
	// bundles are OpenSSL's default file on one system or another.
	bundles = []string{"/etc/ssl/cert.pem", "/etc/ssl/ca-bundle.pem", "/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/cert.pem"}
	// extraStores are the folders that Ansible adds.
	extraStores = []string{"/etc/pki/ca-trust/extracted/pem", "/etc/pki/tls/certs", "/usr/share/ca-certificates/cacert.org", "/etc/ansible"}
)

// trustStores returns patterns for the files of authorities. As in OpenSSL, each variable
// replaces a default, and of a folder only the names that are hashes count.
func trustStores(env map[string]string) (patterns []string) {
	literal := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`).Replace
	if file := env["SSL_CERT_FILE"]; file != "" {
		patterns = append(patterns, literal(file))
	} else {
		patterns = append(patterns, bundles...)
	}
	for _, folder := range filepath.SplitList(cmp.Or(env["SSL_CERT_DIR"], "/etc/ssl/certs")) {
		if folder != "" {
			patterns = append(patterns, literal(folder)+"/????????.[0-9]")
		}
	}
	for _, folder := range extraStores {
		patterns = append(patterns, folder+"/*.pem", folder+"/*.crt", folder+"/*.cer")
	}
	return patterns
}

const maxPEM = 64 << 20

var errKeyWouldLeave = errors.New("a client certificate needs the executor, which does not run on this host: without it the key would have to leave the host")

// tlsConfig follows the host's settings.
func (t *Task) tlsConfig(ctx context.Context, o protocol.TLS) (*tls.Config, error) {
	config := &tls.Config{InsecureSkipVerify: o.Insecure, RootCAs: x509.NewCertPool()}
	if o.ClientCert != "" {
		if _, isInside := t.host.(Inside); !isInside {
			return nil, errKeyWouldLeave
		}
		cert, certErr := t.read(ctx, o.ClientCert)
		key, keyErr := t.read(ctx, cmp.Or(o.ClientKey, o.ClientCert))
		pair, err := tls.X509KeyPair(cert, key)
		if err := cmp.Or(certErr, keyErr, err); err != nil {
			return nil, err
		}
		config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return &pair, nil }
	}
	switch {
	case o.Insecure:
		return config, nil
	case o.CAFile != "":
		authorities, err := t.read(ctx, o.CAFile)
		if err == nil && !config.RootCAs.AppendCertsFromPEM(authorities) {
			err = fmt.Errorf("%s holds no PEM certificate", o.CAFile)
		}
		return config, err
	}
	var err error
	config.RootCAs, err = t.authorities(ctx)
	return config, err
}

func (t *Task) authorities(ctx context.Context) (*x509.CertPool, error) {
	if t.roots != nil {
		return t.roots, nil
	}
	env, err := t.host.Environment(ctx)
	if err != nil {
		return nil, err
	}
	stores, err := t.host.Gather(ctx, trustStores(env))
	if err != nil {
		return nil, err
	}
	t.roots = x509.NewCertPool()
	// A file need not end in a newline.
	t.roots.AppendCertsFromPEM(bytes.ReplaceAll(stores, []byte("----------"), []byte("-----\n-----")))
	return t.roots, nil
}

func (t *Task) read(ctx context.Context, path string) ([]byte, error) {
	file, _, err := t.host.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return io.ReadAll(io.LimitReader(file, maxPEM))
}
