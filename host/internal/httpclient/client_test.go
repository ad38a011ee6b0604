package httpclient

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"net/http"
	"testing"
	"time"
)

func TestRedirectKeepsSecretsWithTheirOrigin(t *testing.T) {
	first, _ := http.NewRequest(http.MethodGet, "https://site.example/a", nil)
	first.Header = http.Header{"Authorization": {"a"}, "Cookie": {"b"}, "X-Vault-Token": {"c"}, "Accept": {"d"}}
	for address, want := range map[string]int{
		"https://SITE.example:443/b": 4, "http://site.example/b": 1, "http://site.example:443/b": 1,
		"https://site.example:8443/b": 1, "https://cdn.site.example/b": 1,
	} {
		next, _ := http.NewRequest(http.MethodGet, address, nil)
		next.Header = first.Header.Clone()
		if err := CheckRedirect(next, []*http.Request{first}); err != nil || len(next.Header) != want {
			t.Errorf("%s is sent %v, %v", address, next.Header, err)
		}
	}
}

func TestCommonName(t *testing.T) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	sign := func(c x509.Certificate, name string, parent *x509.Certificate) *x509.Certificate {
		c.Subject, c.NotAfter = pkix.Name{CommonName: name}, time.Now().Add(time.Hour)
		if parent == nil {
			c.IsCA, c.BasicConstraintsValid, parent = true, true, &c
		}
		der, err := x509.CreateCertificate(rand.Reader, &c, parent, key.Public(), key)
		if err != nil {
			t.Fatal(err)
		}
		signed, err := x509.ParseCertificate(der)
		if err != nil {
			t.Fatal(err)
		}
		return signed
	}
	var plain x509.Certificate
	trusted, stranger := sign(plain, "trusted", nil), sign(plain, "stranger", nil)
	limited := sign(x509.Certificate{PermittedDNSDomains: []string{"other.example"}}, "limited", nil)
	roots := x509.NewCertPool()
	roots.AddCert(trusted)
	roots.AddCert(limited)
	if err := verify([]*x509.Certificate{sign(plain, "site.example", trusted)}, roots, "site.example"); err != nil {
		t.Error(err)
	}
	for flaw, leaf := range map[string]*x509.Certificate{
		"another common name":          sign(plain, "other.example", trusted),
		"a list of other names":        sign(x509.Certificate{DNSNames: []string{"other.example"}}, "site.example", trusted),
		"an unknown authority":         sign(plain, "site.example", stranger),
		"an authority for other names": sign(plain, "site.example", limited),
	} {
		if verify([]*x509.Certificate{leaf}, roots, "site.example") == nil {
			t.Error("took a certificate with", flaw)
		}
	}
}
