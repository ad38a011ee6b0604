package remote

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"

	"github.com/wasible/wasible/host/internal/httpclient"
	"github.com/wasible/wasible/internal/origin"
	"github.com/wasible/wasible/sdk/protocol"
)

// openSSL lets the target's openssl speak TLS to a server that has turned down crypto/tls with refusal.
func (t *Target) openSSL(ctx context.Context, c *call, request *http.Request, proxy *url.URL, refusal error) error {
	unable := fmt.Errorf("%w: %w; for those the host needs curl, or openssl and no proxy", refusal, httpclient.ErrCiphers)
	if proxy != nil || c.HTTP.Socket != "" || !plainHost.MatchString(request.URL.Hostname()) {
		return unable
	}
	script := "_probing=0; _has openssl && " + invoke("_through", clientArgs(c.HTTP, request.URL)...) + "; _m none"
	inside := request.Clone(ctx)
	inside.URL.Scheme = "http" // what goes to openssl is plain
	err := t.exchangeOver(ctx, c, inside, overOneSocket(&http.Transport{}, origin.Address(request.URL)), func(ctx context.Context, address string) (net.Conn, error) {
		return t.relayThrough(ctx, address, script, "openssl")
	})
	if errors.Is(err, errNoRelay) {
		return unable
	}
	return err
}

func clientArgs(r *protocol.HTTPRequest, u *url.URL) []string {
	args := []string{"openssl", "s_client", "-quiet", "-no_ign_eof", "-nocommands", "-verify_quiet", "-connect", origin.Address(u)}
	check := "-verify_ip"
	if net.ParseIP(u.Hostname()) == nil {
		args, check = append(args, "-servername", u.Hostname()), "-verify_hostname"
	}
	if !r.Insecure {
		args = append(args, "-verify", "10", "-verify_return_error", check, u.Hostname())
	}
	for _, file := range [][2]string{{"-CAfile", r.CAFile}, {"-cert", r.ClientCert}, {"-cert_chain", r.ClientCert}, {"-key", r.ClientKey}} {
		if file[1] != "" {
			args = append(args, file[0], file[1])
		}
	}
	return args
}
