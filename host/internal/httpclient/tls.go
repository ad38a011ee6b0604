package httpclient

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"net/url"
	"slices"
)

// ErrCiphers explains a handshake for which LacksCommonGround holds.
var ErrCiphers = errors.New("the server may want a client certificate, or a cipher that wasible lacks, such as ECDHE-RSA-AES256-SHA384 or DHE")

// The alerts handshake_failure, protocol_version and insufficient_security of RFC 8446.
var refusals = []tls.AlertError{40, 70, 71}

// LacksCommonGround reports whether a server has turned down a TLS handshake that OpenSSL might complete.
func LacksCommonGround(err error) bool {
	// crypto/tls keeps the type of a received alert to itself.
	failure, is := errors.AsType[*net.OpError](err)
	return is && failure.Op == "remote error" &&
		slices.ContainsFunc(refusals, func(alert tls.AlertError) bool { return alert.Error() == failure.Err.Error() })
}

// WithCommonNames makes config check certificates as OpenSSL does: one that
// lists no DNS names is for its common name. proxy may be nil.
func WithCommonNames(config *tls.Config, server, proxy *url.URL) *tls.Config {
	if config.InsecureSkipVerify || net.ParseIP(server.Hostname()) != nil {
		return config
	}
	config.InsecureSkipVerify = true // VerifyConnection does all of it
	config.VerifyConnection = func(state tls.ConnectionState) error {
		// A handshake with an IP address has no name in it.
		host := cmp.Or(state.ServerName, cmp.Or(proxy, server).Hostname())
		if err := verify(state.PeerCertificates, config.RootCAs, host); err != nil {
			return &tls.CertificateVerificationError{UnverifiedCertificates: state.PeerCertificates, Err: err}
		}
		return nil
	}
	return config
}

func verify(sent []*x509.Certificate, roots *x509.CertPool, host string) error {
	options := x509.VerifyOptions{Roots: roots, Intermediates: x509.NewCertPool()}
	for _, certificate := range sent[1:] {
		options.Intermediates.AddCert(certificate)
	}
	leaf := *sent[0]
	chains, err := leaf.Verify(options)
	if err != nil {
		return err
	}
	if len(leaf.DNSNames) == 0 && slices.ContainsFunc(chains, vouchesForAnyName) {
		leaf.DNSNames = []string{leaf.Subject.CommonName}
	}
	return leaf.VerifyHostname(host)
}

// vouchesForAnyName is needed because Verify does not hold a common name against an authority's limits.
func vouchesForAnyName(chain []*x509.Certificate) bool {
	return !slices.ContainsFunc(chain, func(c *x509.Certificate) bool { return len(c.PermittedDNSDomains)+len(c.ExcludedDNSDomains) > 0 })
}
