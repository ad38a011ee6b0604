package certificates

import (
	"bytes"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/wasible/wasible/plugins/internal/pki/certs"
	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// bundles are where one system or another keeps the authorities that it trusts.
var bundles = []string{"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/cert.pem", "/etc/ssl/cert.pem", "/etc/ssl/ca-bundle.pem"}

func getCertificate(t *plugin.Task) error {
	roots, err := authorities(t)
	if err != nil {
		return err
	}
	now := hostTime(t)
	presented, err := handshake(t)
	var verified []*x509.Certificate
	if err == nil {
		verified, err = chainOf(presented, roots, t.Has("ca_cert"), now)
	}
	if err != nil {
		via := ""
		if t.Has("proxy_host") {
			via = " via proxy " + address(t, "proxy_")
		}
		return fmt.Errorf("Failed to get cert%s from %s:%d, error: %w", via, t.String("host"), t.Int("port"), err)
	}
	leaf, err := certs.CertificateFromDER(presented[0].Raw)
	if err != nil {
		return err
	}
	reportPresented(t, leaf, now)
	if t.Bool("get_certificate_chain") {
		t.Set("verified_chain", pems(verified))
		t.Set("unverified_chain", pems(presented))
	}
	return nil
}

// authorities returns those of ca_cert, or else the host's own if a chain is to be traced to one.
func authorities(t *plugin.Task) (roots []*x509.Certificate, err error) {
	var text []byte
	if t.Has("ca_cert") {
		if text, err = t.ReadFile(t.String("ca_cert")); plugin.Code(err) == protocol.NotFound {
			return nil, errors.New("ca_cert file does not exist")
		}
	}
	for i := 0; i < len(bundles) && len(text) == 0 && !t.Has("ca_cert") && t.Bool("get_certificate_chain"); i++ {
		text = program.Ask(t, program.Read(bundles[i])).Data
	}
	for _, data := range certs.Split(text) {
		if root, err := x509.ParseCertificate(data); err == nil {
			roots = append(roots, root)
		}
	}
	return roots, err
}

// chainOf leads from a server's certificate to a root. Unless it must get there, it goes as far as it can.
func chainOf(presented, roots []*x509.Certificate, must bool, now time.Time) ([]*x509.Certificate, error) {
	if must {
		chains, err := presented[0].Verify(x509.VerifyOptions{Roots: poolOf(roots), Intermediates: poolOf(presented[1:]), CurrentTime: now})
		if err != nil {
			return nil, fmt.Errorf("certificate verify failed: %w", err)
		}
		return chains[0], nil
	}
	chain, known := presented[:1:1], slices.Concat(roots, presented)
	for {
		last := chain[len(chain)-1]
		at := slices.IndexFunc(known, func(c *x509.Certificate) bool { return bytes.Equal(c.RawSubject, last.RawIssuer) })
		if at < 0 || bytes.Equal(last.RawSubject, last.RawIssuer) || slices.Contains(chain, known[at]) {
			return chain, nil
		}
		chain = append(chain, known[at])
	}
}

func poolOf(all []*x509.Certificate) *x509.CertPool {
	pool := x509.NewCertPool()
	for _, each := range all {
		pool.AddCert(each)
	}
	return pool
}

func pems(chain []*x509.Certificate) *value.List {
	list := value.NewList()
	for _, each := range chain {
		list.Items = append(list.Items, string(certs.PEM(each.Raw)))
	}
	return list
}

func reportPresented(t *plugin.Task, c *certs.Certificate, now time.Time) {
	extensions := value.NewList()
	for _, each := range c.Extensions {
		data := string(each.Value)
		if t.Bool("asn1_base64") {
			data = base64.StdEncoding.EncodeToString(each.Value)
		}
		extensions.Items = append(extensions.Items, value.NewDict("critical", each.Critical, "asn1_data", data, "name", certs.ShortName(each.OID)))
	}
	t.Result.Update(value.NewDict(
		"cert", string(certs.PEM(c.DER())), "subject", c.Subject.Dict(certs.ShortName), "expired", c.NotAfter.Before(now),
		"extensions", extensions, "issuer", c.Issuer.Dict(certs.ShortName), "not_after", certs.Stamp(c.NotAfter), "not_before", certs.Stamp(c.NotBefore),
		"serial_number", value.Integer(c.Serial), "signature_algorithm", c.Algorithm(), "version", int64(c.Version-1),
	))
}
