package network

import (
	"fmt"
	"net/url"
	"testing"

	"github.com/wasible/wasible/sdk/protocol"
)

func TestProxyVariablesAreReadAsPythonDoes(t *testing.T) {
	for _, c := range []struct {
		env  map[string]string
		want string
	}{
		{map[string]string{"http_proxy": "", "HTTP_PROXY": "p:1"}, "<nil>"},
		{map[string]string{"Http_Proxy": "p:1"}, "http://p:1"},
		{map[string]string{"http_proxy": "p:1", "NO_PROXY": "site.test"}, "<nil>"},
		{map[string]string{"http_proxy": "p:1", "NO_PROXY": "site.test", "no_proxy": ""}, "http://p:1"},
		{map[string]string{"http_proxy": `http://dom\u:p^#@x@p:1`}, "http://dom%5Cu:p%5E%23%40x@p:1"},
		{map[string]string{"http_proxy": "http://u:a%40b@p:1/"}, "http://u:a%40b@p:1/"},
	} {
		proxy, err := chooseProxy(c.env, &protocol.HTTPRequest{}, &url.URL{Scheme: "http", Host: "www.site.test"})
		if got := fmt.Sprint(proxy); err != nil || got != c.want {
			t.Errorf("%v gave %s, %v", c.env, got, err)
		}
	}
}
