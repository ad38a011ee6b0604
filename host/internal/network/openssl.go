package network

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"

	"github.com/wasible/wasible/host/internal/httpclient"
	"github.com/wasible/wasible/host/internal/operation"
	"github.com/wasible/wasible/internal/origin"
	"github.com/wasible/wasible/sdk/protocol"
)

// openSSL lets the host's openssl speak TLS to a server that has turned down crypto/tls with refusal.
func (t *Task) openSSL(ctx context.Context, c *operation.Call, request *http.Request, proxy *url.URL, refusal error) error {
	unable := fmt.Errorf("%w: %w; for those the host needs the executor, openssl and no proxy", refusal, httpclient.ErrCiphers)
	host, isInside := t.host.(Inside)
	if !isInside || proxy != nil || c.HTTP.Socket != "" {
		return unable
	}
	plain := request.Clone(ctx)
	plain.URL.Scheme = "http"
	return t.exchange(ctx, c, plain, func(ctx context.Context, _ string) (net.Conn, error) {
		conn, err := host.Talk(ctx, clientArgs(c.HTTP, request.URL))
		if failure, is := errors.AsType[*protocol.Error](err); is && failure.Code == protocol.NotFound {
			return nil, unable
		}
		return conn, err
	}, overOneSocket(&http.Transport{}, origin.Address(request.URL)))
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
