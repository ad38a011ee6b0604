package webclient

import (
	"fmt"
	"strings"
	"testing"

	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/go/plugintest"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

const home = "https://site.example/start"

func init() {
	plugin.Module("get", func(t *plugin.Task) error {
		_, err := Get(t, t.String("address"))
		return err
	})
}

// requests gets an address. Every server asks for a password; home then sets a cookie and redirects to next.
func requests(address, next string, options ...value.Value) (sent []protocol.Op) {
	_, _ = plugintest.Host(func(op protocol.Op) protocol.Result {
		switch op.Op {
		case protocol.OpEnv:
			return protocol.Result{}
		case protocol.OpIdentity:
			return protocol.Result{Identity: &protocol.Identity{Home: "/root"}}
		case protocol.OpRead:
			return protocol.Result{Data: []byte("machine site.example login ann password sesame")}
		}
		sent = append(sent, op)
		answer := &protocol.HTTPResponse{Status: 401, Headers: with(nil, "WWW-Authenticate", "Basic")}
		if op.HTTP.URL == home && find(op.HTTP.Headers, "Authorization") != "" {
			answer.Status, answer.Headers = 302, with(with(nil, "Location", next), "Set-Cookie", "id=sesame; Domain=site.example")
		}
		return protocol.Result{HTTP: answer}
	}).Module("get", value.NewDict(append(options, "address", address)...))
	return sent
}

func holdsSecrets(op protocol.Op) bool {
	return find(op.HTTP.Headers, "Authorization") != "" || strings.Contains(fmt.Sprint(*op.HTTP), "sesame")
}

func TestSecretsStayWithTheirOrigin(t *testing.T) {
	for _, c := range []struct {
		address string
		options []value.Value
	}{
		{home, nil}, // .netrc
		{"https://ann:sesame@site.example/start", nil},
		{home, []value.Value{"url_username", "ann", "url_password", "sesame"}},
		{home, []value.Value{"url_username", "ann", "url_password", "sesame", "force_basic_auth", true}},
		{home, []value.Value{"headers", value.NewDict("Private-Token", "sesame", "cookie", "a=sesame"), "client_cert", "/sesame"}},
	} {
		for next, atHome := range map[string]bool{
			"https://SITE.example:443/next": true, "http://site.example/next": false, "ftp://site.example/next": false,
			"https://site.example:8443/next": false, "https://cdn.site.example/next": false,
		} {
			sent := requests(c.address, next, c.options...)
			if last := sent[len(sent)-1]; last.HTTP.URL != next || holdsSecrets(last) != atHome {
				t.Errorf("%v, then %s: sent %+v", c, next, *last.HTTP)
			}
		}
	}
}

func TestChecksumsElsewhereGetNoSecrets(t *testing.T) {
	sent := requests("https://sums.example/", "", "url", home, "url_username", "ann", "url_password", "sesame",
		"headers", value.NewDict("X-Api-Key", "sesame"))
	if len(sent) != 1 || holdsSecrets(sent[0]) {
		t.Errorf("sent %d requests, the first %+v", len(sent), *sent[0].HTTP)
	}
}

func TestTimeout(t *testing.T) {
	for given, want := range map[value.Value]float64{nil: defaultTimeout, int64(0): 0, int64(3): 3} {
		if got := requests(home, "", "timeout", given)[0].Timeout; got != want {
			t.Errorf("timeout %v became %v", given, got)
		}
	}
}
