package galaxy

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/wasible/wasible/host/internal/httpclient"
	"github.com/wasible/wasible/host/internal/httpclient/origintest"
)

var requirementsByFile = map[string]string{
	"acme.web/meta/main.yml":                       "roles: [acme.web]",
	"ansible_collections/acme/lib/" + manifestFile: "collections: [acme.lib]",
}

// troubledServer answers its first requests with a status, and the others as galaxyServer does.
func troubledServer(t *testing.T, status int, times int64) *Server {
	t.Helper()
	healthy, err := url.Parse(galaxyServer(t).URL)
	must(t, err)
	var requests atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1) > times {
			httputil.NewSingleHostReverseProxy(healthy).ServeHTTP(w, r)
			return
		}
		w.Header().Set("Retry-After", "0")
		w.WriteHeader(status)
	}))
	t.Cleanup(server.Close)
	return &Server{URL: server.URL + "/api/", Token: "key"}
}

func TestServersInTrouble(t *testing.T) {
	const always = 1000
	for file, requirements := range requirementsByFile {
		for name, c := range map[string]struct {
			servers []*Server
			failure string
		}{
			"busy for a while": {servers: []*Server{troubledServer(t, 429, 2)}},
			"busy for good":    {[]*Server{troubledServer(t, 429, always)}, "429"},
			"first is down":    {servers: []*Server{troubledServer(t, 503, always), galaxyServer(t)}},
			"second is down":   {servers: []*Server{galaxyServer(t), troubledServer(t, 503, always)}},
			"all are down":     {[]*Server{troubledServer(t, 503, always), troubledServer(t, 503, always)}, "503"},
		} {
			dir := t.TempDir()
			err := install(t, Installer{Servers: c.servers, NoDeps: true}, dir, requirements)
			if err == nil {
				_, err = os.Stat(filepath.Join(dir, file))
			}
			if (err == nil) != (c.failure == "") || !strings.Contains(fmt.Sprint(err), c.failure) {
				t.Errorf("%s, %s: got %v", requirements, name, err)
			}
		}
	}
}

func TestCredentialsDoNotFollowARedirect(t *testing.T) {
	for _, server := range []Server{{Token: "sesame"}, {Username: "ann", Password: "sesame"}} {
		server.URL = origintest.Redirect(t, archive(t, tree{"meta/main.yml": ""}))
		in := Installer{Client: httpclient.New(httpclient.Options{}), scratch: t.TempDir()}
		_, err := in.download(t.Context(), &server, server.URL, "")
		must(t, err)
	}
}

func TestTokenGoesOnlyToItsServer(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "%q", r.Header.Get("Authorization"))
	}))
	defer other.Close()
	var sent string
	must(t, (&Installer{Client: other.Client()}).getJSON(t.Context(), galaxyServer(t), other.URL, &sent))
	if sent != "" {
		t.Errorf("another server was sent %q", sent)
	}
}
